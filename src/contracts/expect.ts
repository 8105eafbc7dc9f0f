// The checks that laws are written in. Each failure says what was expected, and what the store did.
import { inspect } from 'node:util';
import { compareValues } from '../support/compare-values.js';
import { errorCodeOf } from '../support/error-code.js';
import { messageOf } from '../support/user-error.js';
import { isObject } from '../support/values.js';

const DIFFERENCES_SHOWN = 8;

/** A store broke a law. Test runners draw a diff from `actual` and `expected`. */
export class LawViolation extends Error {
  override name = 'LawViolation';
  declare actual?: unknown;
  declare expected?: unknown;
}

/** The adapter is incomplete, and the store is not at fault. */
export class WiringGap extends Error {
  override name = 'WiringGap';

  constructor(gap: string, fix: string) {
    super(`${gap} — this is a WIRING GAP in the calling test file, not a store defect. ${fix}`);
  }
}

export function violation(expected: string, did: string, cause?: unknown): LawViolation {
  return new LawViolation(`Expected ${expected}, but ${did}.`, cause === undefined ? undefined : { cause });
}

export function expectThat(holds: boolean, expected: string, actual: unknown): asserts holds {
  if (!holds) throw violation(expected, `the store gave ${show(actual)}`);
}

/** Compares as data: key order does not count, and an `undefined` value is an absent one. */
export function expectSame(subject: string, actual: unknown, expected: unknown): void {
  const changes = compareValues(expected, actual);
  if (changes.length === 0) return;
  const lines = changes.slice(0, DIFFERENCES_SHOWN).map(({ path, before, after }) => {
    const place = path ? `${path} in ${subject}` : subject;
    return `Expected ${place} to be ${show(before)}, but the store gave ${show(after)}.`;
  });
  if (changes.length > lines.length) lines.push(`There are ${changes.length - lines.length} more differences.`);
  throw Object.assign(new LawViolation(lines.join('\n')), { actual, expected });
}

/** As `expectSame`, for the named fields only. */
export function expectFields(subject: string, actual: unknown, expected: object): void {
  if (!isObject(actual)) throw violation(`${subject} to have ${show(expected)}`, `the store gave ${show(actual)}`);
  expectSame(subject, Object.fromEntries(Object.keys(expected).map((key) => [key, actual[key]])), expected);
}

/** Resolves to the error. With `code`, it must have that code. */
export async function expectRejection(subject: string, call: Promise<unknown>, code?: string): Promise<unknown> {
  const expected = `${subject} to reject${code ? ` with ${code}` : ''}`;
  const outcome = await outcomeOf(call);
  if (outcome.status === 'fulfilled') throw violation(expected, `it resolved to ${show(outcome.value)}`);
  if (code && errorCodeOf(outcome.reason) !== code) {
    throw violation(expected, `it rejected with ${showError(outcome.reason)}`, outcome.reason);
  }
  return outcome.reason;
}

export async function outcomeOf<T>(call: Promise<T>): Promise<PromiseSettledResult<T>> {
  return (await Promise.allSettled([call]))[0];
}

export function show(value: unknown): string {
  if (value === undefined) return 'nothing';
  return inspect(value, { depth: 2, breakLength: Infinity, compact: true, maxArrayLength: 10, maxStringLength: 200 });
}

export function showError(error: unknown): string {
  const kind = errorCodeOf(error) ?? (error instanceof Error ? error.name : 'a value');
  return `${kind} (${messageOf(error)})`;
}
