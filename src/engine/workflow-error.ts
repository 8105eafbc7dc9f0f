import { isObject, type JsonObject } from '../support/values.js';
import { InvalidWorkflowError } from '../workflow/invalid-workflow-error.js';
import { OWN_RELEASE_LINE, RELEASE_LINE_KEY } from './release-mark.js';

export type ErrorCategory = 'NETWORK' | 'SERVICE' | 'STATE' | 'VALIDATION' | 'ENGINE' | 'RESOURCE';
export type AgentAction =
  | 'report_to_user'
  | 'provide_input'
  | 'resolve_precondition'
  | 'stop'
  | 'wait_for_human'
  | 'wait_and_proceed'
  | 'wait_for_service'
  | 'await';

export interface WorkflowErrorOptions {
  code: string;
  category: ErrorCategory;
  agentAction: AgentAction;
  retryable: boolean;
  details?: JsonObject;
  stepId?: string;
  attempt?: number;
  /** Seconds to wait before the next attempt. */
  retry_after?: number;
}

export class WorkflowError extends Error {
  override name = 'WorkflowError';
  readonly code: string;
  readonly category: ErrorCategory;
  readonly agentAction: AgentAction;
  readonly retryable: boolean;
  readonly details: JsonObject;
  readonly stepId: string | undefined;
  readonly attempt: number;
  readonly retry_after: number | undefined;
  readonly timestamp: string = new Date().toISOString();

  constructor(message: string, options: WorkflowErrorOptions) {
    super(message);
    this.code = options.code;
    this.category = options.category;
    this.agentAction = options.agentAction;
    this.retryable = options.retryable;
    this.details = options.details ?? {};
    this.stepId = options.stepId;
    this.attempt = options.attempt ?? 1;
    this.retry_after = options.retry_after;
  }

  /** A workflow that does not load counts too. Its error extends `UserError`, so that commands print it plainly. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: a subclass must match only its own instances
    return super[Symbol.hasInstance](value) || (this === WorkflowError && value instanceof InvalidWorkflowError);
  }
}

Object.defineProperty(WorkflowError.prototype, RELEASE_LINE_KEY, { value: OWN_RELEASE_LINE });

/** One of the engine's own errors: its category follows from its code, and it is not retryable unless `options` says so. */
export function workflowError(
  code: string,
  message: string,
  options: Partial<WorkflowErrorOptions> = {},
): WorkflowError {
  const category = (['STATE', 'VALIDATION'] as const).find((prefix) => code.startsWith(`${prefix}_`)) ?? 'ENGINE';
  return new WorkflowError(message, { code, category, agentAction: 'report_to_user', retryable: false, ...options });
}

/** Goes by shape, so that an error from the user's own copy of Realm keeps its `code` and `retryable`. */
export function isWorkflowError(error: unknown): error is WorkflowError {
  if (error instanceof WorkflowError) return true;
  if (!isObject(error) || typeof error.code !== 'string' || typeof error.message !== 'string') return false;
  return error.name === 'WorkflowError' || (typeof error.retryable === 'boolean' && typeof error.category === 'string');
}
