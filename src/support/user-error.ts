import { displayPath } from './paths.js';

export interface Place {
  file: string;
  line?: number | undefined;
}

/** A problem that the user can fix. The command line prints its message alone, with no stack trace. */
export class UserError extends Error {
  override name = 'UserError';

  constructor(problem: string, details: Partial<Place> & { fix?: string | undefined; cause?: unknown } = {}) {
    const { file, line, fix, cause } = details;
    const place = file === undefined ? '' : `${describePlace({ file, line })}: `;
    super(`${place}${problem}${fix ? `\n${fix}` : ''}`, cause === undefined ? undefined : { cause });
  }
}

/** A file that a later release wrote. Unlike a broken one, it must not be replaced. */
export class LaterFormatError extends UserError {}

export function messageOf(error: unknown): string {
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === 'string' ? message : String(error);
}

function describePlace({ file, line }: Place): string {
  return line === undefined ? displayPath(file) : `${displayPath(file)}:${line}`;
}
