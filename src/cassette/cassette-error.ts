import { displayPath } from '../support/paths.js';
import { UserError } from '../support/user-error.js';
import type { Problem } from './problem.js';

const MOST_PROBLEMS_SHOWN = 10;

export const HOW_TO_RECORD = "run the test with REALM_REPLAY_MODE=record, or pass { mode: 'record' }";

/** A replay differed from its cassette. Test runners draw a diff from `actual` and `expected`. */
export class CassetteError extends UserError {
  override name = 'CassetteError';
  readonly actual: unknown;
  readonly expected: unknown;
  declare readonly problems: Problem[];

  constructor(file: string, problems: Problem[], cause?: unknown) {
    const lines = problems.slice(0, MOST_PROBLEMS_SHOWN).map(({ message }) => message);
    if (problems.length > lines.length) lines.push(`There are ${problems.length - lines.length} more.`);
    const needsRecording = problems.some(({ kind }) => kind !== 'connection' && kind !== 'program');
    super([`The calls do not match ${displayPath(file)} (mode: replay).`, ...lines].join('\n'), {
      fix: needsRecording ? `If the change is intended, ${HOW_TO_RECORD}.` : undefined,
      cause,
    });
    const [first] = problems;
    const compared = problems.find(({ kind, expected }) => kind !== 'unused' && expected !== undefined);
    const unused = problems.filter(({ kind }) => kind === 'unused').map(({ expected }) => expected);
    this.actual = compared?.actual ?? (first?.kind === 'unused' ? [] : [first?.actual ?? first?.message]);
    this.expected = compared?.expected ?? unused;
    // Left out of what a runner prints, since it repeats the message at length.
    Object.defineProperty(this, 'problems', { value: problems });
  }
}
