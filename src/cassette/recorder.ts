import { CASSETTE_LIMIT, tooLarge } from '../support/limits.js';
import { messageOf, UserError } from '../support/user-error.js';
import { afterRealDelay, nextTurn } from './ambient/real-time.js';
import type { HttpRequest } from './exchange.js';
import { type Cassette, labelOf, type ScopeLabel, scopeKey } from './format.js';
import { runIntercepted } from './intercept/install.js';
import { loadNodeUndici } from './intercept/undici.js';
import { describeRefusal, isAllowed, isListed, listsUrl } from './matching/hosts.js';
import { summaryOf } from './matching/wording.js';
import { plainRequest } from './messages.js';
import { Assembly, compareLabels } from './record/assemble.js';
import { refuseFragments } from './record/clean-call.js';
import { LiveCall } from './record/live-call.js';
import { RecordEnvironment } from './record/record-environment.js';
import { ScopeRecording } from './record/scope-recording.js';
import type { CassetteSettings } from './rules.js';
import { type Secrets, standInsUsedBy } from './secrets/secrets.js';
import { type Outgoing, outsideSession, type Reply, type Run, type Scope, type Session } from './session.js';

export interface RecordingOptions extends CassetteSettings {
  /** The project root, which is stored as `<root>`. */
  root?: string | undefined;
  known: Secrets;
  /** The stand-ins that the code has been given by replayed calls. */
  handedOut?: ReadonlySet<string> | undefined;
  /** Awaited before each request goes live, with its real URL. It may throw to stop the request. */
  beforeSend?(request: { method: string; url: string } & ScopeLabel): Promise<void> | void;
  /**
   * Refuses the connections and programs that a replay would refuse, and then the recording. Without it they run, for
   * a caller that replays the recording to find them.
   */
  strict?: boolean | undefined;
}

export interface Recorder {
  run: Run;
  /** Copies a step's calls, clocks and stand-ins from an older cassette: one attempt, or all and the transcript. */
  adopt(cassette: Cassette, label: ScopeLabel): void;
  /** The calls that have ended so far, cleaned: all, or one step's. It is not checked for fragments of secrets. */
  snapshot(step?: string): Promise<Cassette>;
  /** Throws a `UserError` if a fragment of a secret is left, or something could not be recorded. */
  finish(): Promise<Cassette>;
  /** After `finish`: the cassette with the order of all overlapping replies, for code that turns out to depend on it. */
  inReplyOrder(): Cassette;
  /** Ends a recording whose code failed with `cause`. Throws if something was refused, which is the likely reason. */
  discard(cause?: unknown): void;
  /** The stand-ins for which requests were not sent. */
  refusedStandIns: { standIn: string; step?: string | undefined }[];
}

/** How long the end of a recording waits for replies that the code did not wait for. */
const STRAGGLER_MS = 2000;

export async function startRecording(options: RecordingOptions): Promise<Recorder> {
  loadNodeUndici();
  const recording = new Recording(options);
  return {
    run: (scope, fn) => runIntercepted(recording.sessionFor(scope), fn),
    adopt: (cassette, label) => recording.assembly.adopt(cassette, label, options.known),
    snapshot: async (step) => outsideSession(() => recording.snapshot(step)),
    finish: () => outsideSession(() => recording.finish()),
    inReplyOrder: () => outsideSession(() => recording.inReplyOrder()),
    discard(cause) {
      recording.close();
      recording.throwFaults(cause);
    },
    refusedStandIns: recording.refusedStandIns,
  };
}

class Recording {
  readonly assembly = new Assembly();
  readonly refusedStandIns: Recorder['refusedStandIns'] = [];
  readonly #options: RecordingOptions;
  readonly #environment: RecordEnvironment;
  readonly #scopes = new Map<string, ScopeRecording>();
  readonly #faults = new Set<string>();
  #isClosed = false;
  #bytes = 0;

  constructor(options: RecordingOptions) {
    this.#options = options;
    this.#environment = new RecordEnvironment(options.known);
  }

  sessionFor(scope: Scope): Session {
    const { allowHosts, ignore, strict } = this.#options;
    const key = `${scope.transcript === true} ${scope.unstored === true} ${scopeKey(scope)}`;
    const recording = this.#scopes.get(key) ?? new ScopeRecording(scope, this.assembly.scopeFor(scope), this.#options);
    this.#scopes.set(key, recording);
    return {
      ambient: () => (this.#isClosed || scope.transcript ? undefined : recording.timeline),
      environment: this.#environment,
      passesThrough: (url) => this.#isClosed || listsUrl(allowHosts, url) || listsUrl(ignore, url),
      answer: (outgoing) => outsideSession(() => this.#send(outgoing, recording)),
      fail: (message) => this.#fault(message),
      runUnstored: (fn) => runIntercepted(this.sessionFor({ ...labelOf(scope), transcript: true, unstored: true }), fn),
      refuse: (attempt) => {
        if (!strict || this.#isClosed || scope.transcript || isAllowed(attempt, this.#options)) return undefined;
        if (attempt.kind === 'connection' && isListed(ignore, attempt)) return undefined;
        return this.#fault(describeRefusal(attempt, scope.step !== undefined));
      },
    };
  }

  snapshot(step?: string): Cassette {
    const { known, root } = this.#options;
    const all = [...this.#scopes.values()].sort((a, b) => compareLabels(a.label, b.label));
    for (const scope of all) scope.learn();
    const scopes = all.filter(({ label }) => step === undefined || label.step === step);
    const calls = scopes.flatMap((scope) => scope.storedCalls());
    return this.assembly.cassetteWith({
      calls,
      scopes: scopes.flatMap(({ label, timeline }) => (label.transcript ? [] : { ...label, ...timeline.stored() })),
      ...this.#environment.stored(calls, root),
      secrets: known.namedStandIns(),
    });
  }

  async finish(): Promise<Cassette> {
    await nextTurn();
    const stragglers = this.#liveCalls().filter((call) => !call.ending && !call.isStreaming);
    await new Promise<void>((resolve) => {
      const cancel = afterRealDelay(STRAGGLER_MS, resolve);
      void Promise.all(stragglers.map((call) => call.ended))
        .then(cancel)
        .then(resolve);
    });
    this.close();
    // Before the slow work of cleaning what will not be saved, and again for what that work finds.
    this.throwFaults();
    const cassette = this.snapshot();
    this.throwFaults();
    refuseFragments(cassette, this.#options.known);
    return cassette;
  }

  inReplyOrder(): Cassette {
    for (const { timeline } of this.#scopes.values()) timeline.keepOrder();
    return this.snapshot();
  }

  close(): void {
    this.#isClosed = true;
    for (const call of this.#liveCalls()) call.abandon();
  }

  throwFaults(cause?: unknown): void {
    for (const { request, fault } of this.#liveCalls()) if (fault) this.#cannotRecord(request, fault);
    if (this.#faults.size > 0)
      throw new UserError(this.#options.known.cleanToShow([...this.#faults].join('\n')), { cause });
  }

  async #send(outgoing: Outgoing, recording: ScopeRecording): Promise<Reply> {
    const { method, url } = outgoing.request;
    let request: HttpRequest;
    try {
      request = plainRequest(outgoing.request);
      this.#countBytes(request.body.length);
    } catch (error) {
      throw this.#cannotRecord(outgoing.request, error);
    }
    this.#refuseStandIns(request, recording.label.step);
    if (this.#options.beforeSend) await this.#options.beforeSend({ method, url, ...labelOf(recording.label) });
    outgoing.signal.throwIfAborted();
    const call = new LiveCall(recording.keptOf(request), recording.timeline, (size) => this.#countBytes(size));
    recording.calls.push(call);
    return call.send(outgoing);
  }

  #countBytes(size: number): void {
    this.#bytes += size;
    if (this.#bytes > CASSETTE_LIMIT.bytes) throw tooLarge(CASSETTE_LIMIT);
  }

  #refuseStandIns(request: HttpRequest, step: string | undefined): void {
    const standIns = standInsUsedBy(request, this.#options.handedOut);
    if (standIns.length === 0) return;
    for (const standIn of standIns) this.refusedStandIns.push({ standIn, ...labelOf({ step }) });
    const message = `A ${request.method} request was not sent, because it holds ${standIns.join(', ')}, which stands in for a secret in a replay.\nRecord the call that obtains the secret too.`;
    throw this.#options.strict ? this.#fault(message) : new UserError(message);
  }

  #cannotRecord(request: HttpRequest, error: unknown): Error {
    const { url } = this.#options.known.maskRequest({ ...request, body: Buffer.alloc(0) });
    return this.#fault(`${summaryOf({ ...request, url })} cannot be recorded. ${messageOf(error)}`);
  }

  /** Notes why the recording must not be saved, since code under test may catch the error that is returned. */
  #fault(message: string): Error {
    this.#faults.add(message);
    return new UserError(this.#options.known.cleanToShow(message));
  }

  #liveCalls(): LiveCall[] {
    return [...this.#scopes.values()].flatMap((scope) => scope.calls);
  }
}
