import type { Exchange, HttpRequest } from '../exchange.js';
import { type Call, labelOf, type StoredScope } from '../format.js';
import { asSent, keyOf, meaningOf } from '../matching/meaning.js';
import { compareText } from '../messages.js';
import type { CassetteSettings } from '../rules.js';
import type { Secrets } from '../secrets/secrets.js';
import type { Scope } from '../session.js';
import { cleanCall } from './clean-call.js';
import type { LiveCall } from './live-call.js';
import { Timeline } from './timeline.js';
import { TranscriptRequests } from './transcript-requests.js';

type Settings = CassetteSettings & { known: Secrets; root?: string | undefined };

/** The live calls of one attempt of one step, or of its transcript. */
export class ScopeRecording {
  readonly timeline: Timeline;
  readonly label: Pick<Call, 'step' | 'attempt' | 'transcript'>;
  readonly calls: LiveCall[] = [];
  readonly #settings: Settings;
  readonly #isStored: boolean;
  readonly #transcript = new TranscriptRequests();
  readonly #learnt = new Map<LiveCall, Exchange>();
  /** Cleaned calls stay good until another secret becomes known. */
  readonly #cleaned = new Map<LiveCall, Pick<Call, 'request' | 'response'>>();
  #secretsWhenCleaned = 0;

  constructor(scope: Scope, earlier: StoredScope | undefined, settings: Settings) {
    this.timeline = new Timeline(earlier, scope.limit);
    this.label = { ...labelOf(scope), ...(scope.transcript && { transcript: true }) };
    this.#settings = settings;
    this.#isStored = !scope.unstored;
  }

  /** What to store of a request that is about to be sent. */
  keptOf(request: HttpRequest): HttpRequest {
    return this.label.transcript ? this.#transcript.shorten(request) : request;
  }

  /** Learns secrets from the calls that have ended. Every scope must do this before any gives its calls. */
  learn(): void {
    for (const call of this.calls) {
      if (!call.ending || this.#learnt.has(call)) continue;
      let exchange: Exchange = { request: call.request };
      try {
        exchange = call.exchange();
      } catch (error) {
        call.fault ??= error;
      }
      this.#settings.known.learnExchange(exchange, this.label.step);
      this.#learnt.set(call, exchange);
    }
  }

  /** The calls in the order in which they were made, unless timing had a say in that: then they are sorted. */
  storedCalls(): Call[] {
    if (!this.#isStored) return [];
    const { known } = this.#settings;
    if (known.count !== this.#secretsWhenCleaned) this.#cleaned.clear();
    this.#secretsWhenCleaned = known.count;
    const calls = this.calls.flatMap((call) => this.#store(call) ?? []);
    if (!this.timeline.hasOverlap || this.label.transcript) return calls;
    // The sort is stable, so identical requests keep their replies in order.
    return calls
      .map((call) => ({ call, key: keyOf(meaningOf(asSent(call.request), this.#settings)) }))
      .sort((a, b) => compareText(a.key, b.key))
      .map(({ call }) => call);
  }

  #store(call: LiveCall): Call | undefined {
    const { known, root } = this.#settings;
    const exchange = this.#learnt.get(call);
    if (!exchange || call.fault) return undefined;
    try {
      const cleaned = this.#cleaned.get(call) ?? cleanCall(exchange, known, root);
      this.#cleaned.set(call, cleaned);
      const { failure, abandoned } = call.ending ?? {};
      return {
        ...this.label,
        ...cleaned,
        ...(call.isRawDeflate && cleaned.response && { response: { ...cleaned.response, rawDeflate: true } }),
        ...(failure && { failure: { ...failure, message: known.cleanText(failure.message) } }),
        ...(abandoned && { abandoned }),
        ...(!this.label.transcript && call.timing()),
      };
    } catch (error) {
      call.fault = error;
      return undefined;
    }
  }
}
