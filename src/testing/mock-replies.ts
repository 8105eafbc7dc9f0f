import type { ServiceResponse } from '../engine/extensions.js';
import { WorkflowError } from '../engine/workflow-error.js';

/** A failure in place of a reply. With a `code` it is thrown as a `WorkflowError`, else as a plain error. */
export interface MockError {
  error: string | { message: string; code?: string; retryable?: boolean; retry_after?: number };
}

/** `reused` marks a reply kept from an earlier recording, such as that to a write which was not sent again. */
export type MockReply = (ServiceResponse | MockError) & { reused?: boolean };

/** Replies by operation: one for every call, or a list with one for each call in turn. */
export type MockOperations = Record<string, MockReply | MockReply[]>;

/** A list answers calls in turn; a single reply answers them all. */
export function replyInTurn<T>(replies: T | T[] | undefined, turn: number): T | undefined {
  return Array.isArray(replies) ? replies[turn] : replies;
}

/** What an adapter or handler throws to fail as the mock says. */
export function errorOfMock({ error }: MockError): Error {
  const { message, code, retryable = false, retry_after } = typeof error === 'string' ? { message: error } : error;
  if (code === undefined && !retryable) return new Error(message);
  const options = { category: 'SERVICE', agentAction: 'report_to_user', retryable, retry_after } as const;
  return new WorkflowError(message, { code: code ?? 'SERVICE_ERROR', ...options });
}
