import type { WorkflowDefinition } from '../workflow/definition.js';
import { type EngineCallOptions, engineCall } from './engine-call.js';
import { errorReply, type Reply, type ResponseEnvelope } from './envelope.js';
import { answerGate, answerRefused, expireDueGate, type GateAnswer } from './gate.js';
import type { RunHandle } from './run-handle.js';
import type { RunStore } from './run-store.js';
import type { GateClaim, SettlementResult } from './settlement/delta.js';

export interface SubmitHumanResponseOptions extends EngineCallOptions, GateAnswer {}

/** Answers a gate. It runs no auto step; `advanceRun` does that. */
export function submitHumanResponse(
  store: RunStore,
  definition: WorkflowDefinition,
  options: SubmitHumanResponseOptions,
): Promise<ResponseEnvelope> {
  return engineCall(store, definition, options, 'submit_human_response', async (handle) => {
    const gate = handle.run.pending_gate;
    const result = await answerGate(handle, options);
    if (result.applied) {
      const data = { ...gate?.preview, choice: options.choice };
      return { status: 'ok', data, answer_recorded: true, ...shownClaim(result.gateClaim) };
    }
    if (result.reason === 'gate_expired_pending') {
      return { ...(await replyToLateAnswer(handle, options)), answer_recorded: false, ...shownClaim(result.gateClaim) };
    }
    const late = result.gateClaim?.cause === 'expired';
    return {
      ...replyToRepeat(options, result),
      ...(late && { answer_recorded: false }),
      ...shownClaim(result.gateClaim),
    };
  });
}

/** Once the expiry is carried out, a late answer is judged like any repeat: it agrees with what happened, or not. */
async function replyToLateAnswer(handle: RunHandle, answer: GateAnswer): Promise<Reply> {
  await expireDueGate(handle);
  handle.warnings.add(`The answer '${answer.choice}' came after the gate had expired, and was not recorded.`);
  return replyToRepeat(answer, await answerGate(handle, answer));
}

function replyToRepeat(answer: GateAnswer, result: SettlementResult): Reply {
  return result.applied || result.reason === 'already_settled'
    ? { status: 'ok' }
    : errorReply(answerRefused(answer, result));
}

function shownClaim(gateClaim: GateClaim | undefined): Pick<Reply, 'gate_claim'> {
  if (!gateClaim) return {};
  const { claim, ...verdict } = gateClaim;
  return { gate_claim: { ...verdict, opened_by: claim?.holder ?? null } };
}
