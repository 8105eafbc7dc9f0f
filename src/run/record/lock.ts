import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { UserError } from '../../support/user-error.js';
import { cannotWrite } from '../../support/write-files.js';
import type { Flow } from '../flow.js';
import { isRunning, prepareWorkFolder } from '../work-folder.js';
import type { Target } from './existing.js';
import { journalFile } from './journal.js';

/** Keeps two recordings of one fixture from running at once. Returns the function that lets go. */
export function lockTarget(flow: Flow, target: Target): () => void {
  prepareWorkFolder(flow.root);
  const lock = journalFile(flow, target).replace(/jsonl$/, 'lock');
  while (!create(lock)) {
    // The holder may have let go meanwhile, and `a+` reads a missing file as empty.
    const holder = Number(readFileSync(lock, { encoding: 'utf8', flag: 'a+' }));
    if (isRunning(holder)) {
      throw new UserError(`'${target.name}' is already being recorded, by process ${holder}.`, {
        file: lock,
        fix: 'Wait for it to end. If no recording is running, delete this file.',
      });
    }
    rmSync(lock, { force: true });
  }
  return () => rmSync(lock, { force: true });
}

function create(lock: string): boolean {
  try {
    mkdirSync(dirname(lock), { recursive: true });
    writeFileSync(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (cause) {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    if (code === 'EEXIST' && syscall === 'open') return false;
    throw cannotWrite(lock, cause);
  }
}
