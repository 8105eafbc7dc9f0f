import { AsyncLocalStorage } from 'node:async_hooks';
import type { Ambient } from './ambient/ambient.js';
import type { Content } from './bodies/stored-body.js';
import type { HeaderPairs, HttpRequest } from './exchange.js';
import type { ScopeLabel } from './format.js';
import type { Secrets } from './secrets/secrets.js';

/** One stretch of code under test. */
export interface Scope extends ScopeLabel {
  /** For model SDKs and tool servers: the real clock, programs allowed, and calls that replay never expects. */
  transcript?: boolean | undefined;
  /** With `transcript`: secrets are learnt from the calls, which are then dropped. */
  unstored?: boolean | undefined;
  limit?: TimeLimit | undefined;
  /** Called in replay when a client is left waiting on a call that it gave up on while recording. */
  onUnanswered?: (() => void) | undefined;
}

/** How long a scope's code may take. It is not stopped then, so it may go on making calls. */
export interface TimeLimit {
  timeoutMs: number;
  /** Aborted when the time is up. */
  signal: AbortSignal;
  /** Ends the time now, for a replay whose clock has passed the limit sooner than the real one. */
  expire(): void;
}

export type Run = <T>(scope: Scope, fn: () => T) => T;

/** How a test runner's cassette stands among others. */
export interface Placement {
  /** It has no file while no call is made. */
  isOptional?: boolean;
  /** Cassettes that are open around it, whose code may pass it a token. */
  within?: OpenCassette[];
}

/** A cassette that is being recorded or replayed. */
export interface OpenCassette {
  file: string;
  mode: 'record' | 'replay';
  /** Runs `fn` as code under test, and returns what it returns. It may be called many times. */
  run<T>(fn: () => T): T;
  /** While recording: the secrets of the calls so far. */
  secrets?(): Promise<Secrets>;
  /** Resolves as soon as a replay is certain to fail, so that nobody need wait out a client's retries. */
  failed: Promise<void>;
  /**
   * Saves a recording if the code succeeded. Throws a `CassetteError` if a replay differed, with `cause` as its cause.
   * After a failure, calls that were never reached are not held against it.
   */
  close(success: boolean, cause?: unknown): Promise<void>;
}

export interface ReplyHead {
  status: number;
  statusText: string;
  headers: HeaderPairs;
}

/** A reply as it travels: the body is still compressed, and throws where the connection failed. */
export interface Reply extends ReplyHead {
  body: AsyncIterable<Buffer> | Iterable<Buffer>;
}

/** What an ignored host answers in replay. */
export const EMPTY_REPLY: Reply = { status: 204, statusText: 'No Content', headers: [], body: [] };

/** A request as a client sent it, with the means to send it on. */
export interface Outgoing {
  request: HttpRequest;
  /** Aborted when the client gives up. */
  signal: AbortSignal;
  sendLive(stop: AbortSignal): Promise<Reply>;
}

/** A request whose body may still be text. */
export type SentRequest = Omit<HttpRequest, 'body'> & { body: Content };

/** A recorded reply that needs no network machinery: decompressed, and whole or event by event. */
export interface DirectReply extends Omit<ReplyHead, 'headers'> {
  /** The cassette's own copy of a body that is JSON. */
  json: unknown;
  /** Made on demand, since most code wants only the JSON. */
  message(): DirectMessage;
}

export interface DirectMessage {
  headers: HeaderPairs;
  body: Content | string[] | null;
}

/** Something that a cassette cannot hold. */
export type Escape =
  | { kind: 'connection'; what: string; host: string; port?: number | undefined }
  | { kind: 'program'; what: string; names: string[] };

/** A recording or a replay, as one scope's code sees it. Every way of intercepting is an adapter over this. */
export interface Session {
  /** The time, chance and timers of the scope; absent where they are the real ones. */
  ambient(): Ambient | undefined;
  /** Whether requests to this URL go to the network untouched. */
  passesThrough(url: string): boolean;
  /** Answers a request, from the network or the cassette. */
  answer(outgoing: Outgoing): Promise<Reply>;
  /** A short cut in replay. Where it gives nothing, nothing has been used up, and `answer` decides. */
  answerDirectly?(request: SentRequest): DirectReply | Promise<DirectReply> | undefined;
  /** The error to fail with, unless the escape is allowed. */
  refuse(attempt: Escape): Error | undefined;
  /** Fails the recording or replay, even if code under test catches the error that is returned. */
  fail(message: string): Error;
  /** Only while recording: runs code that a replay leaves out, with the real clock and an open network. */
  runUnstored?<T>(fn: () => T): T;
  environment: SessionEnvironment;
  /** Set on the view, without `ambient`, that a client's own machinery runs under. */
  whole?: Session;
}

/** A session's say in what code reads from `process.env`. */
export interface SessionEnvironment {
  read(name: string, real: string | undefined): string | undefined;
  /** The code is listing the variables, of which `real` are set. Gives the names to add. */
  list(real: string[]): string[];
  /** The code has set or deleted a variable itself. */
  noteChange(name: string): void;
}

/** `null` is for code that has left its session on purpose. */
const sessions = sharedByCopies('sessions', () => new AsyncLocalStorage<Session | null>());

/** The session of the code that is running, if it is code under test. */
export function currentSession(): Session | undefined {
  return sessions.getStore() ?? undefined;
}

/** Whether the code that is running was started neither in a session nor by this package. */
export function isStray(): boolean {
  return sessions.getStore() === undefined;
}

export function inSession<T>(session: Session, fn: () => T): T {
  return sessions.run(session, fn);
}

/** Runs our own code, and live traffic, with the real clock and an open network. */
export function outsideSession<T>(fn: () => T): T {
  return sessions.run(null, fn);
}

/** One value for the process, even where a test runner evaluates this package more than once. */
export function sharedByCopies<T>(name: string, create: () => T): T {
  const slots = globalThis as unknown as Record<symbol, T>;
  const key = Symbol.for(`realm-replay.${name}`);
  if (!(key in slots)) Object.defineProperty(globalThis, key, { value: create() });
  return slots[key] as T;
}
