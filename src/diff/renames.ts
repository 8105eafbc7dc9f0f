import { dirname } from 'node:path';
import type { TestFixture } from '../fixture/format.js';
import type { Pair, Version } from './versions.js';

type Likeness = (fixture: TestFixture, file: string) => unknown;

/** What makes a removed fixture and an added one the same, the surest first. */
const LIKENESSES: Likeness[] = [
  ({ name, workflow, cassette, ...run }) => run,
  ({ name }, file) => [name, dirname(file)],
  ({ format, params, gate_responses, expected }, file) =>
    format === undefined ? undefined : [dirname(file), params, gate_responses, expected.final_state],
];

/**
 * Joins each removed fixture to the added one that it became. Git's own detection would miss a file that is not yet
 * added, and would take any two recordings of one workflow for a rename, since most of their lines are alike.
 */
export function joinRenamed(pairs: Pair[]): Pair[] {
  return LIKENESSES.reduce(joinAlike, pairs);
}

function joinAlike(pairs: Pair[], likeness: Likeness): Pair[] {
  const keyOf = (version: Version | undefined): string | undefined =>
    version?.fixture && JSON.stringify(likeness(version.fixture, version.file));
  const removed = new Map<string | undefined, Pair>();
  for (const pair of pairs) if (!pair.after) removed.set(keyOf(pair.before), pair);
  removed.delete(undefined);
  if (removed.size === 0) return pairs;

  const joined = new Set<Pair>();
  const result = pairs.map((pair) => {
    const source = pair.before ? undefined : removed.get(keyOf(pair.after));
    if (!source || joined.has(source)) return pair;
    joined.add(source);
    return { before: source.before, after: pair.after };
  });
  return result.filter((pair) => !joined.has(pair));
}
