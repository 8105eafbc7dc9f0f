import { createDefaultRegistry } from '../adapters/built-in.js';
import type { EngineCallOptions } from '../engine/engine-call.js';
import type { ResponseEnvelope } from '../engine/envelope.js';
import * as engine from '../engine/execute.js';
import type { RunStore } from '../engine/run-store.js';
import type { WorkflowDefinition } from '../workflow/definition.js';

type EngineCall<Options> = (
  store: RunStore,
  definition: WorkflowDefinition,
  options: Options,
) => Promise<ResponseEnvelope>;

/** Runs one step. */
export const executeStep = withDefaultRegistry(engine.executeStep);

/** Runs one step, then the auto steps that are ready, until a reply is not `ok`. */
export const executeChain = withDefaultRegistry(engine.executeChain);

/** Does all that needs no agent and no person: a due expiry, guards, auto steps and pending finalizers. */
export const advanceRun = withDefaultRegistry(engine.advanceRun);

/** The engine knows no adapters, but a caller that gives no registry still expects the built-in `filesystem`. */
function withDefaultRegistry<Options extends EngineCallOptions>(call: EngineCall<Options>): EngineCall<Options> {
  return (store, definition, options) =>
    call(store, definition, { ...options, registry: options.registry ?? createDefaultRegistry() });
}
