import { messageOf } from '../support/user-error.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { bareEnvelope, envelope, errorReply, type Reply, type ResponseEnvelope } from './envelope.js';
import { ExtensionRegistry } from './registry.js';
import { registryWorker } from './registry-worker.js';
import { assertReleaseLine } from './release-line.js';
import { RunHandle } from './run-handle.js';
import type { Attributed } from './run-record.js';
import type { RunStore } from './run-store.js';
import { systemRuntime } from './runtime.js';
import { isWorkflowError, workflowError } from './workflow-error.js';

export interface EngineCallOptions {
  runId: string;
  registry?: ExtensionRegistry | undefined;
  /** Stands in for the present, in evidence and when a gate's expiry is judged. */
  now?: Date | undefined;
  /** The calling program, which becomes the `holder` of claims and the `driven_by` of evidence. */
  driver?: Attributed | undefined;
}

/** The frame of every call on a run. Only a store of the wrong release line throws; all else comes back as a reply. */
export async function engineCall(
  store: RunStore,
  definition: WorkflowDefinition,
  { runId, registry = new ExtensionRegistry(), now, driver }: EngineCallOptions,
  command: string,
  act: (handle: RunHandle) => Promise<Reply>,
): Promise<ResponseEnvelope> {
  assertReleaseLine(store);
  const setting = { runtime: systemRuntime, worker: registryWorker(definition, registry), now, claimant: driver };
  try {
    const handle = await RunHandle.open(store, definition, runId, setting);
    const knownEvidence = handle.run.evidence.length;
    return envelope(handle, command, knownEvidence, await act(handle).catch(failure));
  } catch (thrown) {
    return bareEnvelope(command, runId, failure(thrown));
  }
}

function failure(thrown: unknown): Reply {
  return errorReply(isWorkflowError(thrown) ? thrown : workflowError('ENGINE_INTERNAL', messageOf(thrown)));
}
