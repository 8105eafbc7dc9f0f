import { readFileSync, statSync } from 'node:fs';
import { DOCUMENT_LIMIT, type SizeLimit, tooLarge } from './limits.js';
import { messageOf, UserError } from './user-error.js';

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/** Reads a UTF-8 file, less any byte-order mark. */
export function readText(file: string, limit: SizeLimit = DOCUMENT_LIMIT): string {
  try {
    if (statSync(file).size > limit.bytes) throw tooLarge(limit, { file });
    return UTF8.decode(readFileSync(file));
  } catch (cause) {
    if (cause instanceof UserError) throw cause;
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT') throw new UserError('There is no such file.', { file, fix: 'Check the path.', cause });
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') {
      throw new UserError('The file is not UTF-8 text.', { file, fix: 'Save it again as UTF-8.', cause });
    }
    throw new UserError(`The file cannot be read: ${messageOf(cause)}`, { file, cause });
  }
}

export function withLfEndings(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) line += 1;
  return line;
}

/** Reports a merge conflict as what it is, rather than as bad syntax. */
export function refuseConflictMarkers(text: string, file: string | undefined): void {
  const marker = text.includes('<<<<<<<') && /^<{7}(?: |\r?$)/m.exec(text);
  if (!marker) return;
  throw new UserError('The file has git conflict markers.', {
    file,
    line: lineAt(text, marker.index),
    fix: 'Resolve the conflict. For a recording, keep one side of each of its files (git checkout --ours or --theirs), then record it again.',
  });
}
