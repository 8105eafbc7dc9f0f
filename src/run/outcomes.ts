import type { StepCall } from '../engine/driver.js';
import { isWorkflowError } from '../engine/workflow-error.js';
import type { MockHandlerResult } from '../fixture/format.js';
import { jsonCopy } from '../support/json-copy.js';
import { messageOf } from '../support/user-error.js';
import type { MockError, MockReply } from '../testing/mock-replies.js';
import { errorOfMock } from '../testing/mock-replies.js';

export type Outcome = MockReply | MockHandlerResult;

/** An attempt that the engine cut short. */
export const TIMED_OUT = { error: { message: 'The step timed out.', code: 'STEP_TIMEOUT' } } as const;

/** The attempts that were answered with a reply marked `reused`. An error has no other place to carry the mark. */
const answeredWithReused = new WeakSet<StepCall>();

export function withReusedMark(call: StepCall, outcome: Outcome): Outcome {
  return answeredWithReused.has(call) ? { ...outcome, reused: true } : outcome;
}

/** What an adapter or handler returned, as a fixture shows it. */
export function outcomeOfResult(call: StepCall, result: unknown): Outcome {
  const { status, data, warn, abort } = (result ?? {}) as Record<string, unknown>;
  return jsonCopy(call.kind === 'service' ? { status, data } : { data, warn, abort }) as Outcome;
}

export function outcomeOfError(error: unknown): MockError {
  if (!isWorkflowError(error)) return { error: messageOf(error) };
  const { message, code, retryable, retry_after } = error;
  return { error: jsonCopy({ message, code, retryable: retryable || undefined, retry_after }) };
}

/** Does again what an outcome shows: returns, throws or times out. */
export async function enact(outcome: Outcome, call: StepCall): Promise<unknown> {
  if ('reused' in outcome && outcome.reused) answeredWithReused.add(call);
  if (!('error' in outcome)) return call.kind === 'service' ? { status: 200, ...outcome } : outcome;
  if (typeof outcome.error !== 'object' || outcome.error.code !== TIMED_OUT.error.code) throw errorOfMock(outcome);
  call.expire();
  return new Promise(() => {});
}
