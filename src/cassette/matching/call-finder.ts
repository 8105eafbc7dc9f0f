import { bytesOf, type Content } from '../bodies/stored-body.js';
import type { Call } from '../format.js';
import type { CassetteSettings } from '../rules.js';
import type { SentRequest } from '../session.js';
import { loopbackPortOf, PortPairs } from './loopback.js';
import { asSent, type ComparedHeaders, comparedHeaders, headersAgree, keyOf, meaningOf } from './meaning.js';

export interface Entry {
  call: Call;
  port: string | undefined;
  isUsed: boolean;
}

/** Puts one mask in place of every credential. */
export type MaskSecrets = (request: SentRequest) => SentRequest;

interface Queue {
  members: { entry: Entry; headers: ComparedHeaders }[];
  firstUnused: number;
}
type Index = Map<string, Queue>;

/**
 * Finds the recorded call for a request among those of one scope. It tries the cheapest test first: the exact text of
 * the next call, then the meaning, then the meaning with credentials masked. Each index is built when first needed.
 */
export class CallFinder {
  readonly entries: Entry[];
  readonly ports: PortPairs;
  readonly #settings: CassetteSettings;
  readonly #maskSecrets: MaskSecrets;
  readonly #hasPartial: boolean;
  #firstUnused = 0;
  #plain: Index | undefined;
  #masked: Index | undefined;

  constructor(calls: Call[], settings: CassetteSettings, maskSecrets: MaskSecrets) {
    this.entries = calls.map((call) => ({ call, port: loopbackPortOf(call.request.url), isUsed: false }));
    this.ports = new PortPairs(this.entries.map(({ port }) => port));
    this.#settings = settings;
    this.#maskSecrets = maskSecrets;
    this.#hasPartial = calls.some(({ request }) => request.partialHeaders);
  }

  get isUsedUp(): boolean {
    return this.#firstUnused === this.entries.length;
  }

  /** The earliest unused call that matches. */
  find(request: SentRequest): Entry | undefined {
    const next = this.entries[this.#firstUnused];
    if (!next || this.#isExactly(next.call, request)) return next;
    this.#plain ??= this.#index((recorded) => recorded);
    const [plain] = this.#matches(this.#plain, request, false);
    if (plain) return plain;
    const [masked] = this.#matches(this.#maskedIndex(), this.#maskSecrets(request), false);
    return masked;
  }

  use(entry: Entry, request: SentRequest): void {
    entry.isUsed = true;
    if (entry.port) this.ports.pair(entry.port, loopbackPortOf(request.url));
    while (this.entries[this.#firstUnused]?.isUsed) this.#firstUnused += 1;
  }

  /** Every call that matches, used or not. */
  findAll(request: SentRequest): Entry[] {
    return [...this.#matches(this.#maskedIndex(), this.#maskSecrets(request), true)];
  }

  #isExactly({ request: stored }: Call, request: SentRequest): boolean {
    if (stored.url !== request.url || stored.method !== request.method || stored.missingBody) return false;
    const recorded = asSent(stored);
    const settings = this.#settings;
    return (
      isSameContent(recorded.body, request.body) &&
      headersAgree(comparedHeaders(recorded.headers, settings), comparedHeaders(request.headers, settings))
    );
  }

  *#matches(index: Index, request: SentRequest, withUsed: boolean): Generator<Entry> {
    const meaning = meaningOf(request, this.#settings);
    const keys = new Set([keyOf(meaning)]);
    // An imported call that lacks its content type had its body read without one.
    if (this.#hasPartial) keys.add(keyOf(meaningOf({ ...request, headers: [] }, this.#settings)));
    const port = loopbackPortOf(request.url);
    for (const key of keys) {
      const queue = index.get(key);
      if (!queue) continue;
      while (queue.members[queue.firstUnused]?.entry.isUsed) queue.firstUnused += 1;
      for (let at = withUsed ? 0 : queue.firstUnused; at < queue.members.length; at += 1) {
        const { entry, headers } = queue.members[at] as Queue['members'][number];
        if ((entry.isUsed && !withUsed) || !this.ports.canPair(entry.port, port)) continue;
        if (headersAgree(headers, meaning.headers, entry.call.request.partialHeaders)) yield entry;
      }
    }
  }

  #maskedIndex(): Index {
    if (this.#masked) return this.#masked;
    // Masking learns where credentials stand, so every request must have been seen before any is indexed.
    for (const { call } of this.entries) this.#maskSecrets(asSent(call.request));
    this.#masked = this.#index(this.#maskSecrets);
    return this.#masked;
  }

  #index(prepare: MaskSecrets): Index {
    const index: Index = new Map();
    for (const entry of this.entries) {
      if (entry.call.request.missingBody) continue;
      const meaning = meaningOf(prepare(asSent(entry.call.request)), this.#settings);
      const key = keyOf(meaning);
      const queue = index.get(key) ?? { members: [], firstUnused: 0 };
      queue.members.push({ entry, headers: meaning.headers });
      index.set(key, queue);
    }
    return index;
  }
}

function isSameContent(a: Content, b: Content): boolean {
  return typeof a === 'string' && typeof b === 'string' ? a === b : bytesOf(a).equals(bytesOf(b));
}
