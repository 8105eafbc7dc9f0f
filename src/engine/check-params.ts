import type { JsonObject } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { type SchemaError, schemaErrors } from '../workflow/schemas.js';
import { workflowError } from './workflow-error.js';

/** Throws unless the params fit the workflow's `params_schema`. */
export function checkParams(definition: WorkflowDefinition, params: JsonObject): void {
  const errors = definition.params_schema ? schemaErrors(definition.params_schema, params) : [];
  if (errors.length === 0) return;
  const message = `Invalid params for workflow '${definition.id}': ${describeSchemaErrors(errors)}`;
  throw workflowError('VALIDATION_INPUT_SCHEMA', message, { agentAction: 'provide_input', details: { errors } });
}

export function describeSchemaErrors(errors: SchemaError[]): string {
  return errors.map(({ path, message }) => `${path || '(root)'} ${message}`).join('; ');
}
