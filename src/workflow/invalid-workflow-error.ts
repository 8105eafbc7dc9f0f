import { UserError } from '../support/user-error.js';

/** A workflow that does not load. It has the shape of a `WorkflowError`, for host code that looks at `code`. */
export class InvalidWorkflowError extends UserError {
  readonly code = 'VALIDATION_WORKFLOW_SCHEMA';
  readonly category = 'VALIDATION';
  readonly agentAction = 'report_to_user';
  readonly retryable = false;
  readonly details: { errors: string[] };

  constructor(problem: string, errors: string[], place: ConstructorParameters<typeof UserError>[1] = {}) {
    super(problem, place);
    this.details = { errors };
  }
}
