import { errorCodeOf } from '../support/error-code.js';
import { messageOf } from '../support/user-error.js';

/** A file that exists and could not be read. It is no `WorkflowError`, so that nobody takes it for a refusal. */
export class FsIoError extends Error {
  override name = 'FsIoError';
  readonly path: string;
  /** The errno code, such as `EACCES`. */
  readonly code: string;

  constructor(path: string, cause: unknown) {
    super(`Could not read ${path}: ${messageOf(cause)}`, { cause });
    this.path = path;
    this.code = errorCodeOf(cause) ?? 'UNKNOWN';
  }
}
