import { nearestName } from '../../support/suggest.js';
import { messageOf, type Place, UserError } from '../../support/user-error.js';

/** Places an error at the innermost line of its stack that is in one of the project's `files`. */
export function failedModule(cause: unknown, entry: string, files: readonly string[]): UserError {
  if (cause instanceof UserError) return cause;
  const places = String((cause as Error | undefined)?.stack)
    .split('\n')
    .flatMap((frame) => {
      const line = /:(\d+):\d+\)?$/.exec(frame)?.[1];
      const file = line && files.find((known) => frame.includes(`${known}:`));
      return file ? { file, line: Number(line) } : [];
    });
  return new UserError(`The module failed to load: ${messageOf(cause)}`, { file: entry, ...places[0], cause });
}

export function failedImport(specifier: string, cause: unknown, place: Place): UserError {
  const isAbsent = (cause as NodeJS.ErrnoException | undefined)?.code === 'ERR_MODULE_NOT_FOUND';
  const fix = specifier.startsWith('.') ? 'Check the path.' : "Install the project's packages.";
  const problem = `'${specifier}' cannot be imported: ${messageOf(cause)}`;
  return new UserError(problem, { ...place, fix: isAbsent ? fix : undefined, cause });
}

export function absentExport(specifier: string, name: string, exports: object, place: Place): UserError {
  const nearest = nearestName(name, Object.keys(exports));
  const fix = nearest && `Did you mean '${nearest}'?`;
  return new UserError(`'${specifier}' has no export named '${name}'.`, { ...place, fix });
}
