import { type CallChange, compareCassettes } from '../cassette/compare-cassettes.js';
import type { Cassette, StoredScope } from '../cassette/format.js';
import type { CassetteSettings } from '../cassette/rules.js';
import type { ValueChange } from '../support/compare-values.js';
import { groupBy } from '../support/group-by.js';
import type { Difference } from './model.js';

const UUID = /\b[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}\b/g;
const MOMENT = /\b(?:\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,3})?Z|\d{13}|\d{10})\b/g;
const LONGEST_STEP_MS = 10 * 60_000;

/**
 * How the requests of two recordings differ, where `shown`, the differences of their fixtures, does not say so already.
 * Replies are left out: one that matters reaches the evidence or a later request. So are calls to models, whose prompts
 * and answers are in the fixture.
 */
export function cassetteDifferences(
  before: Cassette,
  after: Cassette,
  shown: Difference[],
  settings: CassetteSettings,
): Difference[] {
  const shownByStep = groupBy(shown, ({ step }) => step);
  const [earlier, later] = [scopesByStep(before), scopesByStep(after)];

  // By their text, since each attempt of a step repeats the change.
  const differences = new Map<string, Difference>();
  for (const call of compareCassettes(before, after, settings)) {
    if (call.transcript || call.part === 'response') continue;
    const isShown = shownIn(shownByStep.get(call.step) ?? [], call);
    for (const change of call.changes) {
      if (isShown(change)) continue;
      if (steady(change.before, earlier.get(call.step)) === steady(change.after, later.get(call.step))) continue;
      const difference = describe(call, change);
      differences.set(JSON.stringify(difference), difference);
    }
  }
  return [...differences.values()];
}

function describe({ step, write, part, summary }: CallChange, { path, before, after }: ValueChange): Difference {
  const what = part === 'request' ? 'changed' : part === 'added' ? 'is new' : 'is no longer sent';
  return {
    kind: write ? 'write' : 'request',
    step,
    message: `The request ${summary} ${what}.`,
    path: path ? `request.${path}` : 'request',
    expected: before,
    actual: after,
  };
}

function shownIn(differences: Difference[], { part, write }: CallChange): (change: ValueChange) => boolean {
  const calls = differences.filter(({ kind }) => kind === 'request' || kind === 'write');
  if (part !== 'request') {
    // A step that starts or stops running takes its reads with it. Its writes are named, if its `call` does not.
    const rerouted = differences.some(({ kind, path }) => kind === 'path' && (!path || path === 'attempts'));
    const named = calls.some(({ path }) => path === 'call');
    return () => named || (rerouted && !write);
  }
  const edits = new Set(calls.map(({ expected, actual }) => `${asText(expected)}\0${asText(actual)}`));
  const isIn = (url: unknown, value: unknown) =>
    [asText(value), encodeURIComponent(Buffer.from(asText(value)).toString())].some((text) =>
      asText(url).includes(text),
    );
  return ({ path, before, after }) =>
    edits.has(`${asText(before)}\0${asText(after)}`) ||
    (path === 'url' && calls.some(({ expected, actual }) => isIn(before, expected) && isIn(after, actual)));
}

/** A value's text without the ids that its step drew and the time that it read, which each recording has afresh. */
function steady(value: unknown, scope: StoredScope | undefined): string | undefined {
  const text = JSON.stringify(value) as string | undefined;
  const started = Date.parse(scope?.time ?? '');
  return (scope?.seed === undefined ? text : text?.replace(UUID, '<uuid>'))?.replace(MOMENT, (moment) => {
    const time = moment.includes('T') ? Date.parse(moment) : Number(moment.padEnd(13, '0'));
    return Math.abs(time - started) < LONGEST_STEP_MS ? '<now>' : moment;
  });
}

function scopesByStep({ scopes = [] }: Cassette): Map<string | undefined, StoredScope> {
  return new Map(scopes.map((scope) => [scope.step, scope]));
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}
