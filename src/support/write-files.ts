import { mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { messageOf, UserError } from './user-error.js';

const NO_ROOM = { reason: 'the disk is full', fix: 'Free some space, and try again.' };
const NO_RIGHT = { reason: 'it or its folder is read-only', fix: 'Make it writable, and try again.' };
const IN_THE_WAY = { reason: 'a file is where a folder must be, or the reverse', fix: 'Move it, or use another path.' };
const CAUSES = new Map([
  ['ENOSPC', NO_ROOM],
  ['EDQUOT', NO_ROOM],
  ['EFBIG', NO_ROOM],
  ['EACCES', NO_RIGHT],
  ['EPERM', NO_RIGHT],
  ['EROFS', NO_RIGHT],
  ['EEXIST', IN_THE_WAY],
  ['EISDIR', IN_THE_WAY],
  ['ENOTDIR', IN_THE_WAY],
]);

/** Writes each file whole or not at all, in order, creating its folder. */
export function writeFiles(entries: readonly { file: string; content: string | Buffer }[]): void {
  // Loaded here, since a replay writes nothing.
  const writeFileAtomic: typeof import('write-file-atomic') = createRequire(import.meta.url)('write-file-atomic');
  for (const { file, content } of entries) {
    try {
      mkdirSync(dirname(file), { recursive: true });
      // The library makes one write and ignores how much of it fitted, so on a full disk it would keep half a file.
      writeFileAtomic.sync(file, '', { tmpfileCreated: (temporary) => writeFileSync(temporary, content) });
    } catch (cause) {
      throw cannotWrite(file, cause);
    }
  }
}

export function cannotWrite(file: string, cause: unknown): UserError {
  const { reason = messageOf(cause), fix } = CAUSES.get((cause as NodeJS.ErrnoException).code ?? '') ?? {};
  return new UserError(`The file cannot be written: ${reason}.`, { file, fix, cause });
}
