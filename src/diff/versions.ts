import { basename, dirname, join, resolve } from 'node:path';
import { checkFixture } from '../fixture/check-fixture.js';
import type { TestFixture } from '../fixture/format.js';
import { parseFixture } from '../fixture/read-fixture.js';
import { isProjectRoot } from '../project/root.js';
import { DOCUMENT_LIMIT } from '../support/limits.js';
import { isInside } from '../support/paths.js';
import { UserError } from '../support/user-error.js';
import { workflowFileIn } from '../workflow/load-workflow.js';
import type { Checkout, End } from './checkout.js';

/** A fixture file at one end of the comparison. It has either a `fixture` or a `problem`. */
export interface Version {
  file: string;
  fixture?: TestFixture;
  problem?: UserError;
}

export type Pair = Partial<Record<End, Version>>;

/** Both ends of each fixture that changed, or whose cassette did. */
export function changedFixtures(checkout: Checkout): Pair[] {
  const changed = checkout.changedFiles();
  const pairs = new Map<string, Pair>();
  const unclaimed = new Set(changed.filter((file) => file.endsWith('.json')));
  const add = (files: string[]) => {
    for (const file of files.filter((name) => !pairs.has(name))) {
      const pair = { before: readVersion(checkout, file, 'before'), after: readVersion(checkout, file, 'after') };
      const cassettes = [pair.before, pair.after].flatMap((version) => cassetteOf(version, checkout) ?? []);
      if (![file, ...cassettes].some((name) => checkout.isChanged(name)) || !isFixture(file, pair)) continue;
      pairs.set(file, pair);
      for (const cassette of cassettes) unclaimed.delete(cassette);
    }
  };
  add(changed.filter((file) => !file.endsWith('.json')));
  add([...unclaimed].map(usualFixtureOf));
  add(checkout.fixturesMentioning([...unclaimed].map((file) => `${basename(dirname(file))}/${basename(file)}`)));
  return [...pairs.keys()].sort().map((file) => pairs.get(file) as Pair);
}

/** The path of a fixture's cassette. One outside the project is not read: a report may be posted in public. */
export function cassetteOf(version: Version | undefined, { root }: Checkout): string | undefined {
  const name = version?.fixture?.cassette?.file;
  const file = version && name !== undefined ? resolve(dirname(version.file), name) : undefined;
  return file !== undefined && isInside(root, file) ? file : undefined;
}

/** The workflow file of a flow whose own `fixtures/` folder holds this file. */
export function workflowBeside(file: string): string | undefined {
  if (basename(dirname(file)) !== 'fixtures') return undefined;
  return workflowFileIn(resolve(file, '../..'));
}

function readVersion(checkout: Checkout, file: string, end: End): Version | undefined {
  try {
    const text = checkout.read(file, end, DOCUMENT_LIMIT);
    if (text === undefined) return undefined;
    const parsed = parseFixture(text, file);
    checkFixture({ file, ...parsed });
    return { file, fixture: parsed.fixture };
  } catch (problem) {
    if (problem instanceof UserError) return { file, problem };
    throw problem;
  }
}

/** Other tools have `fixtures` folders too. A file counts if it reads as one of ours, or lies where ours do. */
function isFixture(file: string, { before, after }: Pair): boolean {
  if (!before && !after) return false;
  if (before?.fixture || after?.fixture || workflowBeside(file)) return true;
  return basename(resolve(file, '../..')) === 'fixtures' && isProjectRoot(resolve(file, '../../..'));
}

function usualFixtureOf(cassette: string): string {
  return join(cassette, '../../../fixtures', basename(dirname(cassette)), `${basename(cassette, '.json')}.yaml`);
}
