import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const ROOT_MARKS = ['package.json', '.git'];

/** The nearest folder at or above this one that holds package.json or .git, or else the folder itself. */
export function findProjectRoot(folder: string): string {
  return foldersUpFrom(folder).find(isProjectRoot) ?? resolve(folder);
}

export function isProjectRoot(folder: string): boolean {
  return ROOT_MARKS.some((mark) => existsSync(join(folder, mark)));
}

/** The folder and all those above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  const here = resolve(folder);
  return dirname(here) === here ? [here] : [here, ...foldersUpFrom(dirname(here))];
}
