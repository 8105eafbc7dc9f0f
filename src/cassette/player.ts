import { displayPath } from '../support/paths.js';
import { messageOf, UserError } from '../support/user-error.js';
import { nextTurn } from './ambient/real-time.js';
import { type Call, type Cassette, labelOf, type ScopeLabel, type StoredScope, scopeKey } from './format.js';
import { runIntercepted } from './intercept/install.js';
import { refuseStrays } from './intercept/strays.js';
import { describeRefusal, isAllowed, isListed, isLoopback, listsUrl } from './matching/hosts.js';
import { plainRequest } from './messages.js';
import type { Problem } from './problem.js';
import { replayEnvironment } from './replay/replay-environment.js';
import { ReplaySecrets, type SecretSources } from './replay/replay-secrets.js';
import { type ReplayContext, ScopeReplay } from './replay/scope-replay.js';
import { hideRootInRequest } from './root.js';
import { EMPTY_REPLY, outsideSession, type Run, type Scope, type SentRequest, type Session } from './session.js';

export type { Problem } from './problem.js';

export interface ReplayOptions extends SecretSources {
  /** The project root, which the cassette holds as `<root>`. */
  root?: string | undefined;
  /** The cassette's file, for messages. */
  file?: string | undefined;
  /** For code that has no recording: it may reach local servers, and has the real clock. */
  allowLoopback?: boolean | undefined;
  /** Called as soon as the replay is certain to fail. */
  onProblem?: (() => void) | undefined;
}

export interface Player {
  run: Run;
  secrets: ReplaySecrets;
  /** Ends the replay. Requests that come later are refused. */
  finish(): Promise<Problem[]>;
}

export async function startReplay(cassette: Cassette, options: ReplayOptions = {}): Promise<Player> {
  const replay = new Replay(cassette, options);
  const allowStrays = refuseStrays(options);
  return {
    run: (scope, fn) => runIntercepted(replay.sessionFor(scope), fn),
    secrets: replay.secrets,
    finish: () => outsideSession(() => replay.finish().finally(allowStrays)),
  };
}

class Replay {
  readonly secrets: ReplaySecrets;
  readonly #options: ReplayOptions;
  readonly #context: ReplayContext;
  readonly #environment: Session['environment'];
  readonly #scopes = new Map<string, ScopeReplay>();
  #isFinished = false;

  constructor(cassette: Cassette, options: ReplayOptions) {
    const { allowHosts, allowPrograms } = options;
    this.#options = options;
    this.secrets = new ReplaySecrets(options);
    this.#environment = replayEnvironment(cassette, this.secrets, options.root);
    this.#context = {
      settings: options,
      maySkipWaits: !allowHosts?.length && !allowPrograms?.length,
      maskSecrets: (request) => this.secrets.mask(request),
      hideFragments: (value) => this.secrets.known.withoutFragments(value),
      onProblem: () => options.onProblem?.(),
    };
    for (const [key, { stored, calls }] of groupByScope(cassette)) {
      this.#scopes.set(key, new ScopeReplay(stored, calls, this.#context));
    }
  }

  sessionFor(scope: Scope): Session {
    const { allowHosts, allowLoopback, ignore } = this.#options;
    const replay = this.#scope(scope);
    if (scope.limit) replay.keepTo(scope.limit);
    const passesThrough = (url: string): boolean =>
      listsUrl(allowHosts, url) || Boolean(allowLoopback && listsUrl(['localhost'], url));
    const hasRealTime = scope.transcript || allowLoopback;
    return {
      ambient: () => (this.#isFinished || hasRealTime ? undefined : replay.pacing),
      environment: this.#environment,
      passesThrough,
      answerDirectly: (request) => {
        const { url, headers } = request;
        if (this.#isFinished || passesThrough(url) || listsUrl(ignore, url)) return undefined;
        if (headers.some(([name]) => name === 'content-encoding')) return undefined;
        return replay.answerDirectly(this.#prepare(request));
      },
      answer: async ({ request, signal }) => {
        if (listsUrl(ignore, request.url)) return EMPTY_REPLY;
        if (this.#isFinished) throw this.#tooLate();
        let plain: SentRequest;
        try {
          plain = plainRequest(request);
        } catch (error) {
          throw replay.report({ kind: 'miss', message: `A request cannot be compared. ${messageOf(error)}` });
        }
        return replay.answer(this.#prepare(plain), signal, scope.onUnanswered);
      },
      fail: (message) => replay.report({ kind: 'miss', message: this.secrets.known.cleanToShow(message) }),
      refuse: (attempt) => {
        const isConnection = attempt.kind === 'connection';
        if (isAllowed(attempt, this.#options)) return undefined;
        if (isConnection && allowLoopback && isLoopback(attempt.host)) return undefined;
        if (isConnection && isListed(ignore, attempt)) return new Error('An ignored host is not reached in replay.');
        const message = this.secrets.known.cleanToShow(describeRefusal(attempt, scope.step !== undefined));
        return replay.report({ kind: attempt.kind, message });
      },
    };
  }

  async finish(): Promise<Problem[]> {
    // A request that the code made and did not wait for may still be on its way here.
    await nextTurn();
    this.#isFinished = true;
    const scopes = [...this.#scopes.values()];
    for (const scope of scopes) scope.pacing.close();
    return scopes.flatMap((scope) => scope.problems());
  }

  #scope(label: ScopeLabel): ScopeReplay {
    const key = scopeKey(label);
    const replay = this.#scopes.get(key) ?? new ScopeReplay(labelOf(label), [], this.#context);
    this.#scopes.set(key, replay);
    return replay;
  }

  #prepare(request: SentRequest): SentRequest {
    this.secrets.noteHeaders(request.headers);
    return hideRootInRequest(request, this.#options.root);
  }

  #tooLate(): Error {
    const { file } = this.#options;
    return new UserError(`A request was made after the replay${file ? ` of ${displayPath(file)}` : ''} had ended.`, {
      fix: 'Wait for the work that makes it before the test ends.',
    });
  }
}

function groupByScope({ calls, scopes = [] }: Cassette): Map<string, { stored: StoredScope; calls: Call[] }> {
  const groups = new Map(scopes.map((stored) => [scopeKey(stored), { stored, calls: [] as Call[] }]));
  for (const call of calls) {
    if (call.transcript) continue;
    const key = scopeKey(call);
    const group = groups.get(key) ?? { stored: labelOf(call), calls: [] as Call[] };
    group.calls.push(call);
    groups.set(key, group);
  }
  return groups;
}
