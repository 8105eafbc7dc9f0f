import { compareValues, type ValueChange } from '../../support/compare-values.js';
import { type Call, isWrite, labelOf, type ScopeLabel } from '../format.js';
import type { Problem } from '../problem.js';
import type { CassetteSettings } from '../rules.js';
import type { SentRequest } from '../session.js';
import type { CallFinder, Entry, MaskSecrets } from './call-finder.js';
import { loopbackPortOf } from './loopback.js';
import { asSent, keyOf, type Meaning, meaningOf, showMeaning } from './meaning.js';
import { describeChanges, summaryOf, times } from './wording.js';

export interface Misses {
  label: ScopeLabel;
  finder: CallFinder;
  /** The requests that found no call, in the order in which they were made. */
  requests: SentRequest[];
}

/** Comparing is the slow part, so each miss is compared with only this many of the likeliest calls. */
const MOST_CANDIDATES = 50;
/** Once this many misses are explained, more would tell the reader nothing. */
const MOST_EXPLAINED = 100;

/** What went wrong in one scope. A miss and the unused call that is nearest to it make one problem. */
export function explain({ label, finder, requests }: Misses, settings: CassetteSettings, mask: MaskSecrets): Problem[] {
  const unused = new Set(finder.entries.filter((entry) => !entry.isUsed));
  const meaningOfCall = (call: Call): Meaning => meaningOf(mask(asSent(call.request)), settings);
  const problems = groupRepeats(requests, finder, settings, mask).map(({ request, meaning, count }, index): Problem => {
    const summary = summaryOf(mask(request));
    const base = { ...labelOf(label), write: isWrite(request.method), actual: showMeaning(meaning) };
    const recorded = finder.findAll(request);
    if (recorded[0]) {
      const message = `${summary} was recorded ${times(recorded.length)}, asked ${times(recorded.length + count)}: its replies are used up.`;
      const [expected, actual] = [0, count].map((more) => ({ call: summary, times: recorded.length + more }));
      return { ...base, kind: 'used_up', message, call: recorded[0].call, actual, expected };
    }
    const miss = `${summary} was never recorded.`;
    const candidates = index < MOST_EXPLAINED ? candidatesFor(request, unused, finder.entries) : [];
    const [nearest] = candidates
      .map((entry) => compareWith(entry, meaningOfCall(entry.call), meaning, request))
      .sort((a, b) => a.distance - b.distance);
    if (!nearest) return { ...base, kind: 'miss', message: miss };
    const { entry, changes, expected } = nearest;
    unused.delete(entry);
    const detail = entry.call.request.missingBody
      ? 'was imported without its request body. Record it again, or fill in its "body" and remove "missingBody".'
      : `differs at:\n${describeChanges(changes)}`;
    const message = `${miss}\nThe nearest recorded call, ${summaryOf(entry.call.request)}, ${detail}`;
    return { ...base, kind: 'miss', message, changes, call: entry.call, expected };
  });
  return problems.concat([...unused].flatMap(({ call }) => (call.late ? [] : describeUnused(call))));
}

/** A client that retries makes the same miss several times. */
function groupRepeats(requests: SentRequest[], finder: CallFinder, settings: CassetteSettings, mask: MaskSecrets) {
  const groups = new Map<string, { request: SentRequest; meaning: Meaning; count: number }>();
  // Masking learns from the recorded calls first.
  if (requests[0]) finder.findAll(requests[0]);
  for (const request of requests) {
    const meaning = meaningOf(mask(request), settings);
    const key = `${loopbackPortOf(request.url)} ${JSON.stringify(meaning.headers)} ${keyOf(meaning)}`;
    const group = groups.get(key) ?? { request, meaning, count: 0 };
    group.count += 1;
    groups.set(key, group);
  }
  return [...groups.values()];
}

function candidatesFor({ method, url }: SentRequest, unused: Set<Entry>, all: Entry[]): Entry[] {
  const path = pathOf(url);
  const hasPath = ({ call }: Entry): boolean => pathOf(call.request.url) === path;
  const hasMethod = ({ call }: Entry): boolean => call.request.method === method;
  const left = [...unused];
  const likeliestFirst = [
    () => left.filter((entry) => hasMethod(entry) && hasPath(entry)),
    () => left.filter((entry) => hasMethod(entry) || hasPath(entry)),
    () => (left.length === 1 ? left : all.filter(hasPath)),
  ];
  for (const pick of likeliestFirst) {
    const found = pick();
    if (found.length > 0) return found.slice(0, MOST_CANDIDATES);
  }
  return [];
}

function compareWith(entry: Entry, recorded: Meaning, sent: Meaning, request: SentRequest) {
  const headers = entry.call.request.partialHeaders ? { ...sent.headers, ...recorded.headers } : recorded.headers;
  const expected = showMeaning({ ...recorded, headers });
  const changes = compareValues(expected, showMeaning(sent));
  if (changes.length === 0 && recorded.body.kind !== sent.body.kind) {
    changes.push({ path: 'body (kind)', before: recorded.body.kind, after: sent.body.kind });
  } else if (changes.length === 0) {
    changes.push({ path: 'local server (port)', before: entry.port, after: loopbackPortOf(request.url) });
  }
  return { entry, expected, changes, distance: changes.reduce((sum, change) => sum + sizeOf(change), 0) };
}

/** Between 1 and 2, and less for texts that start alike. */
function sizeOf({ before, after }: ValueChange): number {
  if (typeof before !== 'string' || typeof after !== 'string') return 2;
  let shared = 0;
  while (shared < before.length && before[shared] === after[shared]) shared += 1;
  return 2 - shared / Math.max(before.length, after.length);
}

function describeUnused(call: Call): Problem {
  const summary = summaryOf(call.request);
  const message = `${summary} was recorded, but is no longer made.`;
  return { kind: 'unused', ...labelOf(call), message, write: isWrite(call.request.method), call, expected: summary };
}

function pathOf(url: string): string {
  return url.replace(/^\w+:\/\/[^/]*/, '').replace(/\?.*/s, '');
}
