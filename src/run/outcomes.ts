import type { StepCall } from '../engine/driver.js';
import { isWorkflowError, WorkflowError } from '../engine/workflow-error.js';
import type { MockError, MockHandlerResult, MockReply } from '../fixture/format.js';
import { messageOf } from '../support/user-error.js';
import { jsonCopy } from '../support/values.js';

type Outcome = MockReply | MockHandlerResult;

/** An attempt that the engine cut short. */
export const TIMED_OUT = { error: { message: 'The step timed out.', code: 'STEP_TIMEOUT' } } as const;

/** What an adapter or handler returned, as a fixture shows it. */
export function outcomeOfResult(call: StepCall, result: unknown): Outcome {
  const { status, data, reused, warn, abort } = (result ?? {}) as Record<string, unknown>;
  return jsonCopy(call.kind === 'service' ? { status, data, reused } : { data, warn, abort }) as Outcome;
}

export function outcomeOfError(error: unknown): MockError {
  if (!isWorkflowError(error)) return { error: messageOf(error) };
  const { message, code, retryable, retry_after } = error;
  return { error: jsonCopy({ message, code, retryable: retryable || undefined, retry_after }) };
}

/** Does again what an outcome shows: returns, throws or times out. */
export async function enact(outcome: Outcome, call: StepCall): Promise<unknown> {
  if (!('error' in outcome)) return call.kind === 'service' ? { status: 200, ...outcome } : outcome;
  const {
    message,
    code,
    retryable = false,
    retry_after,
  } = typeof outcome.error === 'string' ? { message: outcome.error } : outcome.error;
  if (code === TIMED_OUT.error.code) {
    call.expire();
    return new Promise(() => {});
  }
  if (code === undefined && !retryable) throw new Error(message);
  throw new WorkflowError(message, {
    code: code ?? 'SERVICE_ERROR',
    category: 'SERVICE',
    agentAction: 'report_to_user',
    retryable,
    retry_after,
  });
}
