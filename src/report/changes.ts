import { piecesOf } from './diff-rows.js';
import { compareImportance, type Difference, type FixtureReport } from './model.js';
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
    for (const difference of differencesOf(fixture)) {
      const key = changeKey(fixture, difference);
      const change = changes.get(key) ?? { difference, fixtures: [] };
      // Each attempt of a step may repeat a change.
      if (change.fixtures.at(-1) !== fixture) change.fixtures.push(fixture);
      changes.set(key, change);
    }
  }
  return [...changes.values()].sort((a, b) => compareImportance(a.difference, b.difference));
}

/** A fixture's own error, then its differences, the most important first. */
export function differencesOf(fixture: FixtureReport): Difference[] {
  const message = ownError(fixture);
  const error: Difference[] = message === undefined ? [] : [{ kind: 'error', message }];
  return [...error, ...fixture.differences.toSorted(compareImportance)];
}

/**
 * Names a change by its place and by the words that it removes and adds. The words around them are left out: one edit
 * to a prompt template is one change, whatever each fixture fills in. So is a value that is gone, whatever it was.
 */
export function changeKey({ workflow }: FixtureReport, difference: Difference): string {
  const { kind, step, path, message, actual } = difference;
  const pieces = actual === undefined ? [] : piecesOf(difference);
  const edits = pieces.filter((piece) => piece.kind !== 'same').map((piece) => piece.kind[0] + piece.text);
  return JSON.stringify([workflow, kind, step, path, message, edits]);
}
