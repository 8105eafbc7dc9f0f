import { compareValues, type ValueChange } from '../support/compare-values.js';
import { mapStrings } from '../support/values.js';
import { readableBody } from './bodies/readable-body.js';
import { type Call, type Cassette, isWrite, type StoredHeaders, scopeKey } from './format.js';
import { isNoiseHeader } from './headers.js';
import { maskLoopbackPorts } from './matching/loopback.js';
import { asSent, keyOf, type Meaning, meaningOf, showMeaning } from './matching/meaning.js';
import { summaryOf } from './matching/wording.js';
import type { CassetteSettings } from './rules.js';
import { maskVolatile } from './volatile.js';

export { readableBody } from './bodies/readable-body.js';

export interface CallChange {
  step?: string | undefined;
  write: boolean;
  transcript: boolean;
  part: 'request' | 'response' | 'added' | 'removed';
  /** Such as `POST https://example.com/orders`. */
  summary: string;
  /** For a call that was added or removed, one change holds its whole request. */
  changes: ValueChange[];
}

interface Side {
  call: Call;
  meaning: Meaning;
  scope: string;
  other?: Side;
}

/** From the surest sign that two calls are the same one, to the weakest. */
const LIKENESSES: ((side: Side) => string)[] = [
  ({ scope, meaning }) => `${scope} ${keyOf(meaning)}`,
  ({ scope, meaning }) => `${scope} ${meaning.method} ${meaning.url}`,
  ({ scope, meaning }) => `${scope} ${meaning.method} ${/^\w+:\/*[^/]*/.exec(meaning.url)}`,
];

/** How the calls differ in meaning. Dates, request ids, local ports, clocks, seeds and order do not count. */
export function compareCassettes(before: Cassette, after: Cassette, settings: CassetteSettings = {}): CallChange[] {
  const sidesOf = ({ calls }: Cassette): Side[] =>
    calls.map((call) => ({
      call,
      meaning: meaningOf(asSent(call.request), settings),
      scope: `${call.transcript} ${scopeKey(call)}`,
    }));
  const [old, fresh] = [sidesOf(before), sidesOf(after)];
  for (const likeness of LIKENESSES) pairUp(old, fresh, likeness);
  const changed = fresh.flatMap(({ call, meaning, other }): CallChange[] => {
    if (!other) return [describe(call, 'added', [{ path: '', before: undefined, after: showMeaning(meaning) }])];
    return [
      describe(call, 'request', compareValues(showMeaning(other.meaning), showMeaning(meaning))),
      describe(call, 'response', compareValues(outcomeOf(other.call, settings), outcomeOf(call, settings))),
    ].filter(({ changes }) => changes.length > 0);
  });
  const removed = old
    .filter(({ other }) => !other)
    .map(({ call, meaning }) =>
      describe(call, 'removed', [{ path: '', before: showMeaning(meaning), after: undefined }]),
    );
  return [...changed, ...removed];
}

/**
 * Whether two cassettes are the same, byte for byte, but for headers that mean nothing and for local ports. A time or
 * seed that changed no call means nothing either, as when an SDK only times itself.
 */
export function differOnlyInNoise(before: Cassette, after: Cassette): boolean {
  const essence = ({ calls, scopes, ...rest }: Cassette): string => {
    const quiet = calls.map(({ request, response, ...call }) => ({
      ...call,
      clock: call.clock === undefined ? undefined : 0,
      request: { ...request, headers: withoutNoise(request.headers) },
      response: response && { ...response, headers: withoutNoise(response.headers) },
    }));
    const used = scopes?.map((scope) => ({ ...scope, time: 'time' in scope, seed: 'seed' in scope }));
    return maskLoopbackPorts(JSON.stringify([rest.env, rest.plainEnv, rest.secrets, used, quiet]));
  };
  const serversOf = ({ calls }: Cassette): string => {
    const numbers = new Map<string, number>();
    const origins = calls.map(({ request }) => new URL(request.url).host);
    return origins.map((origin) => numbers.get(origin) ?? numbers.set(origin, numbers.size).size - 1).join();
  };
  return serversOf(before) === serversOf(after) && essence(before) === essence(after);
}

function pairUp(old: Side[], fresh: Side[], likeness: (side: Side) => string): void {
  const waiting = new Map<string, Side[]>();
  for (const side of old.filter(({ other }) => !other).reverse()) {
    const key = likeness(side);
    const alike = waiting.get(key) ?? [];
    alike.push(side);
    waiting.set(key, alike);
  }
  for (const side of fresh.filter(({ other }) => !other)) {
    const other = waiting.get(likeness(side))?.pop();
    if (other) [side.other, other.other] = [other, side];
  }
}

function outcomeOf({ response, failure, abandoned }: Call, { volatile }: CassetteSettings): unknown {
  const outcome = {
    status: response?.status,
    headers: response && maskVolatile(withoutNoise(response.headers), volatile),
    body: maskVolatile(readableBody(response), volatile),
    failure: failure && (failure.code ?? failure.message),
    abandoned,
  };
  return mapStrings(outcome, maskLoopbackPorts);
}

function withoutNoise(headers: StoredHeaders): StoredHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !isNoiseHeader(name)));
}

function describe({ step, transcript, request }: Call, part: CallChange['part'], changes: ValueChange[]): CallChange {
  const write = isWrite(request.method) && !transcript;
  return {
    ...(step !== undefined && { step }),
    write,
    transcript: transcript === true,
    part,
    summary: summaryOf(request),
    changes,
  };
}
