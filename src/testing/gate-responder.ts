import type { ResponseEnvelope } from '../engine/envelope.js';
import type { ExtensionRegistry } from '../engine/registry.js';
import type { RunStore } from '../engine/run-store.js';
import { submitHumanResponse } from '../engine/submit-human-response.js';
import { own } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';

/** Answers the run's open gate with its step's choice, or `approve`. Finalizers take their handlers from `registry`. */
export async function createGateResponder(
  store: RunStore,
  definition: WorkflowDefinition,
  runId: string,
  gateResponses: Record<string, string>,
  registry?: ExtensionRegistry,
): Promise<ResponseEnvelope> {
  const { pending_gate: gate } = await store.get(runId);
  if (!gate) throw new Error('createGateResponder: run has no pending gate');
  const choice = own(gateResponses, gate.step_name) ?? 'approve';
  return submitHumanResponse(store, definition, { runId, gateId: gate.gate_id, choice, registry });
}
