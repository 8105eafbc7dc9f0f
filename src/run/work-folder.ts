import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/write-files.js';

/** Holds unfinished work, and is never committed. */
export function workFolder(root: string): string {
  return join(root, '.realm-replay');
}

/** Makes the folder, which keeps itself out of git whether or not the project lists it. */
export function prepareWorkFolder(root: string): string {
  const ignoreFile = join(workFolder(root), '.gitignore');
  if (!existsSync(ignoreFile)) writeFiles([{ file: ignoreFile, content: '*\n' }]);
  return workFolder(root);
}

/** Whether the process that left a file in the folder is still at work. */
export function isRunning(pid: number): boolean {
  try {
    // Signal 0 is never delivered: it only asks whether the process exists.
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
