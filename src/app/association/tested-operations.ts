import { basename, dirname, join, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { isFolder, isInside } from '../../support/paths.js';
import { readText } from '../../support/read-text.js';
import { UserError } from '../../support/user-error.js';
import type { Feature } from '../define/feature.js';
import { type Reference, readSource } from './read-source.js';

interface Definition {
  readonly id: string;
  readonly name: string | undefined;
  readonly file: string;
}

const SOURCES = '**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}';
const NOT_SOURCES = ['**/node_modules/**', '**/dist/**', '**/*.d.{ts,mts,cts}'];
const TEST_FILE = /\.(test|spec)\.\w+$/;

/** The ids of the operations that a test file under `root` is associated with. */
export async function testedOperations(features: readonly Feature[], root: string): Promise<Set<string>> {
  if (!isFolder(root)) {
    throw new UserError('There is no such folder.', {
      file: root,
      fix: "Set 'root' to the folder of your code and tests.",
    });
  }
  const files = (await glob(SOURCES, { cwd: root, ignore: NOT_SOURCES }))
    .sort()
    .map((name) => factsOf(join(root, name)));
  const definitions = files.flatMap(({ file, features }) => features.map((found) => ({ ...found, file })));
  const tested = new Set<string>();
  for (const { file, markers, asksForUntested } of files.filter(({ file }) => TEST_FILE.test(file))) {
    for (const marker of markers) {
      const featureId = featureIdOf(marker, file, definitions, features);
      if (featureId === undefined) throw unreadableMarker(file, marker.line());
      tested.add(`${featureId}.${marker.path.at(-1)}`);
    }
    // The test that asks what is untested does not count, or it could never fail.
    if (markers.length > 0 || asksForUntested) continue;
    const owners = definitions.filter((definition) => belongsTo(file, definition)).map(({ id }) => id);
    for (const { operations } of features.filter(({ id }) => owners.includes(id))) {
      for (const operation of Object.values(operations)) tested.add(operation.id);
    }
  }
  return tested;
}

function factsOf(file: string) {
  const text = readText(file);
  const facts = /feature|OperationTest/.test(text)
    ? readSource(text, file.endsWith('x'))
    : { features: [], markers: [] };
  return { file, ...facts, asksForUntested: text.includes('findUntestedOperations(') };
}

function featureIdOf(
  { path, from }: Reference,
  testFile: string,
  definitions: readonly Definition[],
  features: readonly Feature[],
): string | undefined {
  if (path.at(-2) !== 'operations') return undefined;
  const name = path.at(-3);
  const named = definitions.filter((definition) => definition.name === name);
  const source = moduleOf(from === undefined ? testFile : resolve(dirname(testFile), from));
  const imported = named.find(({ file }) => moduleOf(file) === source);
  if (imported) return imported.id;
  // It came through a path alias, a package or a file that exports it again.
  const ids = new Set(named.map(({ id }) => id));
  if (ids.size > 0) return ids.size === 1 ? named[0]?.id : undefined;
  return features.find(({ id }) => id === name)?.id;
}

/** The same for `notes.js`, `notes.ts` and `notes/index.ts`, as it is for an import. */
function moduleOf(path: string): string {
  return path.replace(/\.[cm]?[jt]sx?$/, '').replace(/[\\/]index$/, '');
}

/** `notes.ts` owns `notes.*.test.ts` and `notes/` beside it, and its whole folder if that is the feature's own. */
function belongsTo(testFile: string, { id, file }: Definition): boolean {
  if (TEST_FILE.test(file)) return false;
  const folder = dirname(file);
  const stem = basename(file).replace(/\..*/, '');
  const hasOwnFolder = [id, stem].includes(basename(folder)) || basename(dirname(folder)) === 'features';
  if (hasOwnFolder) return isInside(folder, testFile);
  return isInside(join(folder, stem), testFile) || testFile.startsWith(join(folder, `${stem}.`));
}

function unreadableMarker(file: string, line: number): UserError {
  return new UserError('It cannot be told from the source which operation this marker names.', {
    file,
    line,
    fix: 'Write it out, as in notes.operations.create, and import the feature from the file that defines it.',
  });
}
