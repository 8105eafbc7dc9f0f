import { UserError } from '../../support/user-error.js';
import { type Call, labelOf, type StoredScope } from '../format.js';
import { CallFinder, type Entry, type MaskSecrets } from '../matching/call-finder.js';
import { explain } from '../matching/explain.js';
import { summaryOf } from '../matching/wording.js';
import type { Problem } from '../problem.js';
import { restoreRootInResponse } from '../root.js';
import type { CassetteSettings } from '../rules.js';
import type { DirectReply, Reply, SentRequest, TimeLimit } from '../session.js';
import { Pacing } from './pacing.js';
import { directReply, errorOf, isPlain, wireReply } from './replies.js';

/** What the scopes of one replay have in common. */
export interface ReplayContext {
  settings: CassetteSettings & { root?: string | undefined };
  maySkipWaits: boolean;
  maskSecrets: MaskSecrets;
  hideFragments<T>(value: T): T;
  onProblem(): void;
}

/** A client that gave up on a call while recording gets this long, with nothing else happening, to do so again. */
const UNANSWERED_MS = 30_000;

/** The replay of one attempt of one step, or of all of a plain cassette. */
export class ScopeReplay {
  readonly pacing: Pacing;
  readonly #stored: StoredScope;
  readonly #finder: CallFinder;
  readonly #context: ReplayContext;
  readonly #misses: SentRequest[] = [];
  readonly #problems = new Map<string, Problem>();
  #limit: TimeLimit | undefined;

  constructor(stored: StoredScope, calls: Call[], context: ReplayContext) {
    this.pacing = new Pacing(stored, context.maySkipWaits);
    this.#stored = stored;
    this.#finder = new CallFinder(calls, context.settings, context.maskSecrets);
    this.#context = context;
  }

  /** Waits that replay cuts short still count towards the limit. */
  keepTo(limit: TimeLimit): void {
    this.#limit = limit;
    this.pacing.clock.onMove = (elapsed) => elapsed > limit.timeoutMs && limit.expire();
  }

  answerDirectly(request: SentRequest): DirectReply | Promise<DirectReply> | undefined {
    const entry = this.#finder.find(request);
    if (!entry || !isPlain(entry.call)) return undefined;
    const { call } = entry;
    this.#use(entry, request);
    const response = restoreRootInResponse(call.response, this.#context.settings.root);
    const reply = directReply(request.method, response, this.#finder.ports);
    return this.pacing.beforeReply(call)?.then(() => reply) ?? reply;
  }

  async answer(request: SentRequest, signal: AbortSignal, onUnanswered?: () => void): Promise<Reply> {
    const entry = this.#finder.find(request);
    // Code that has timed out goes on by itself, and the recording ended somewhere along its way.
    if (!entry && this.#limit?.signal.aborted && this.#finder.isUsedUp) return new Promise(() => {});
    if (!entry) throw this.#miss(request);
    const { call } = entry;
    const ordinal = this.#use(entry, request);
    const { pacing } = this;
    const leaveUnanswered = async (): Promise<never> => {
      signal.addEventListener('abort', () => pacing.stir());
      await pacing.hold(() => signal.aborted, UNANSWERED_MS, onUnanswered);
      signal.throwIfAborted();
      const message = `${summaryOf(call.request)} is waited on for longer than it was recorded: the client gave up here.`;
      throw this.report({ kind: 'used_up', message, call });
    };
    if (!call.response && call.abandoned) return leaveUnanswered().finally(() => pacing.beforeReply(call));
    await pacing.beforeReply(call);
    if (!call.response) throw errorOf(call.failure ?? { name: 'Error', message: 'The call has no reply.' });
    const response = restoreRootInResponse(call.response, this.#context.settings.root);
    return wireReply(call, response, { pacing, ports: this.#finder.ports, ordinal, leaveUnanswered });
  }

  /** Notes a problem, since code under test may catch the error that is returned for it. */
  report(problem: Problem): Error {
    this.#problems.set(problem.message, { ...labelOf(this.#stored), ...problem });
    this.#fail();
    return new UserError(problem.message);
  }

  problems(): Problem[] {
    const { settings, maskSecrets, hideFragments } = this.#context;
    const misses = { label: this.#stored, finder: this.#finder, requests: this.#misses };
    const problems = [...this.#problems.values(), ...explain(misses, settings, maskSecrets)];
    return problems.length > 0 ? hideFragments(problems) : problems;
  }

  #use(entry: Entry, request: SentRequest): number {
    this.#finder.use(entry, request);
    return this.pacing.noteRequest();
  }

  #miss(request: SentRequest): Error {
    this.#misses.push(request);
    this.#fail();
    const { maskSecrets, hideFragments } = this.#context;
    return new UserError(hideFragments(`The cassette has no reply for ${summaryOf(maskSecrets(request))}.`));
  }

  #fail(): void {
    this.pacing.noteMiss();
    this.#context.onProblem();
  }
}
