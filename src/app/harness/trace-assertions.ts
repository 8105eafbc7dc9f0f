import { inspect, isDeepStrictEqual } from 'node:util';
import { compareValues } from '../../support/compare-values.js';
import { demand } from '../define/checks.js';
import type { Trace } from '../dispatch/result.js';

/** Carries `actual` and `expected`, so that a test runner draws its own diff. */
export class TraceAssertionError extends Error {
  override name = 'TraceAssertionError';

  constructor(
    message: string,
    readonly actual?: unknown,
    readonly expected?: unknown,
  ) {
    super(message);
  }
}

/** The trace has exactly these effects, faulted ones included, in this order. */
export function assertEffectSequence(trace: Trace, effectIds: readonly string[]): void {
  assertSequence('effect', trace, effectIds);
}

/** The trace has exactly these events, in this order. */
export function assertEventSequence(trace: Trace, eventIds: readonly string[]): void {
  assertSequence('event', trace, eventIds);
}

export function assertNoEffects(trace: Trace): void {
  assertSequence('effect', trace, []);
}

export function assertNoEvents(trace: Trace): void {
  assertSequence('event', trace, []);
}

/** The traces are deeply and strictly equal. */
export function assertTraceEquals(actual: Trace, expected: Trace): void {
  demandTrace(actual);
  if (isDeepStrictEqual(actual, expected)) return;
  throw new TraceAssertionError(
    `The trace is not as expected:\n${describeChanges(expected, actual)}`,
    actual,
    expected,
  );
}

function assertSequence(type: 'effect' | 'event', trace: Trace, expected: readonly string[]): void {
  demandTrace(trace);
  const found = trace
    .filter((entry) => entry.type === type)
    .map((entry) => (entry.type === 'effect' ? entry.effectId : entry.eventId));
  if (isDeepStrictEqual(found, expected)) return;
  const list = (ids: readonly string[]) => (ids.length > 0 ? `the ${type}s [${ids.join(', ')}]` : `no ${type}s`);
  throw new TraceAssertionError(`Expected ${list(expected)}, but found ${list(found)}.`, found, expected);
}

function demandTrace(trace: Trace): void {
  demand(Array.isArray(trace), 'The trace', 'that of a dispatch with `trace: true`', trace);
}

function describeChanges(expected: Trace, actual: Trace): string {
  const show = (value: unknown) => inspect(value, { depth: 6, breakLength: 120 });
  const changes = changesInPlainData(expected, actual);
  if (changes.length === 0) return `expected ${show(expected)}\nfound ${show(actual)}`;
  return changes.map(({ path, before, after }) => `${path}: expected ${show(before)}, found ${show(after)}`).join('\n');
}

/** The shared comparison is for plain data: it finds no change inside a Date or a Map, and no end in a cycle. */
function changesInPlainData(expected: Trace, actual: Trace) {
  try {
    return compareValues(expected, actual, 'trace');
  } catch {
    return [];
  }
}
