import { isObject } from './values.js';

/** The `code` of a system error or a `WorkflowError`. */
export function errorCodeOf(error: unknown): string | undefined {
  return isObject(error) && typeof error.code === 'string' ? error.code : undefined;
}
