import { type ErrorCategory, WorkflowError } from '../engine/workflow-error.js';
import type { JsonObject } from '../support/values.js';

const CATEGORIES = {
  ADAPTER_OP_UNSUPPORTED: 'ENGINE',
  ADAPTER_REQUEST_FAILED: 'NETWORK',
  ADAPTER_VALIDATION_FAILED: 'VALIDATION',
  ENGINE_ADAPTER_FAILED: 'ENGINE',
  NETWORK_UNREACHABLE: 'NETWORK',
  RESOURCE_FETCH_FAILED: 'RESOURCE',
  SERVICE_HTTP_4XX: 'SERVICE',
  SERVICE_HTTP_5XX: 'SERVICE',
  STEP_ABORTED: 'ENGINE',
  VALIDATION_EMPTY_VALUE: 'VALIDATION',
  VALIDATION_INPUT_SCHEMA: 'VALIDATION',
} satisfies Record<string, ErrorCategory>;

/** The error of a built-in adapter. Only a lost connection and a server's own fault are worth a retry. */
export function adapterError(code: keyof typeof CATEGORIES, message: string, details?: JsonObject): WorkflowError {
  const retryable = code === 'NETWORK_UNREACHABLE' || code === 'SERVICE_HTTP_5XX';
  const agentAction = retryable ? 'wait_for_human' : 'report_to_user';
  return new WorkflowError(message, { code, category: CATEGORIES[code], agentAction, retryable, details });
}

export function throwIfAborted(signal: AbortSignal | null | undefined): void {
  if (signal?.aborted) throw adapterError('STEP_ABORTED', 'Adapter request aborted');
}

/** Config comes from YAML, so its type promises nothing. */
export function requiredSetting(adapter: string, key: string, value: unknown): string {
  if (typeof value === 'string' && value.trim() !== '') return value;
  throw adapterError('ADAPTER_VALIDATION_FAILED', `${adapter}: config.${key} is required, as text`);
}
