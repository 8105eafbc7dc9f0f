import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { RunnerTask, RunnerTestFile, RunnerTestSuite } from 'vitest';
import { fileNameFor } from '../support/file-name.js';

const FOLDER = '__cassettes__';

const pathsByFile = new WeakMap<RunnerTestFile, Map<RunnerTask, string>>();

/** The cassette of a test, or of the `beforeAll` and `afterAll` hooks of a suite. */
export function cassettePathOf(task: RunnerTask): string {
  return pathsOf(task.file).get(task) as string;
}

/** The cassettes that no test of the file is named for, and the folders of test files beside it that are gone. */
export function obsoleteCassettes(file: RunnerTestFile): string[] {
  const folder = folderOf(file);
  const root = dirname(folder);
  const claimed = new Set(pathsOf(file).values());
  const unclaimed = entriesOf(folder).filter((path) => path.endsWith('.json') && !claimed.has(path));
  const folders = entriesOf(root).filter((path) => /\.[cm]?[jt]sx?$/.test(path));
  const hasTestFile = (path: string): boolean => existsSync(join(dirname(root), basename(path)));
  // One test file speaks for its neighbours, so that each is listed once.
  const speaksForAll = (folders.find(hasTestFile) ?? folder) === folder;
  return unclaimed.concat(speaksForAll ? folders.filter((path) => !hasTestFile(path)) : []);
}

export function suitesIn(suite: RunnerTestSuite): RunnerTestSuite[] {
  return [suite, ...suite.tasks.flatMap((task) => (task.type === 'suite' ? suitesIn(task) : []))];
}

/** From the file down to the task itself. */
export function lineageOf(task: RunnerTask): RunnerTask[] {
  return task === task.file ? [task] : [...lineageOf(task.suite ?? task.file), task];
}

/** Skipped and filtered tests count too, so that a test has the same cassette in every run. */
function pathsOf(file: RunnerTestFile): Map<RunnerTask, string> {
  const known = pathsByFile.get(file);
  if (known) return known;
  const paths = new Map<RunnerTask, string>();
  const uses = new Map<string, number>();
  const visit = (task: RunnerTask, titles: string[]): void => {
    const name = [...titles, ...(task.type === 'suite' ? ['(hooks)'] : [])].join(' > ');
    const use = (uses.get(name) ?? 0) + 1;
    uses.set(name, use);
    paths.set(task, join(folderOf(file), `${fileNameFor(name)}${use === 1 ? '' : `~${use}`}.json`));
    if (task.type === 'suite') for (const child of task.tasks) visit(child, [...titles, child.name]);
  };
  visit(file, []);
  pathsByFile.set(file, paths);
  return paths;
}

function folderOf({ filepath }: RunnerTestFile): string {
  return join(dirname(filepath), FOLDER, basename(filepath));
}

function entriesOf(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.sort().map((name) => join(folder, name));
}
