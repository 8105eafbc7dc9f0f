import { blocksOf } from './diff-rows.js';
import { DIFFERENCE_KINDS, type Difference, type FixtureReport } from './model.js';
import { ownError } from './wording.js';

/** One change, and every fixture that has it. The difference is that of the first. */
export interface Change {
  difference: Difference;
  fixtures: FixtureReport[];
}

/** Every change once, the most important first. A fixture's own error counts as a change. */
export function groupChanges(fixtures: FixtureReport[]): Change[] {
  const changes = new Map<string, Change>();
  for (const fixture of fixtures) {
    const keyOf = changeKeys(fixture);
    for (const difference of differencesOf(fixture)) {
      const key = keyOf(difference);
      const change = changes.get(key) ?? { difference, fixtures: [] };
      change.fixtures.push(fixture);
      changes.set(key, change);
    }
  }
  return [...changes.values()].sort((a, b) => byImportance(a.difference, b.difference));
}

/** A fixture's own error, then its differences, the most important first. */
export function differencesOf(fixture: FixtureReport): Difference[] {
  const message = ownError(fixture);
  const error: Difference[] = message === undefined ? [] : [{ kind: 'error', message }];
  return [...error, ...fixture.differences.toSorted(byImportance)];
}

/**
 * Names each difference of a fixture by its place and by the words that it removes and adds. The words around them
 * are left out: one edit to a prompt template is one change, whatever each fixture fills in.
 */
export function changeKeys({ workflow }: FixtureReport): (difference: Difference) => string {
  const repeats = new Map<string, number>();
  return (difference) => {
    const { kind, step, path, message } = difference;
    const edits = blocksOf(difference).flatMap((block) =>
      'pieces' in block ? block.pieces.filter((piece) => piece.kind !== 'same') : [],
    );
    const key = JSON.stringify([workflow, kind, step, path, message, edits.map((edit) => edit.kind[0] + edit.text)]);
    // The same edit twice in one fixture, as in two attempts of a step, is two changes.
    const repeat = repeats.get(key) ?? 0;
    repeats.set(key, repeat + 1);
    return `${repeat}${key}`;
  };
}

function byImportance(a: Difference, b: Difference): number {
  return DIFFERENCE_KINDS.indexOf(a.kind) - DIFFERENCE_KINDS.indexOf(b.kind);
}
