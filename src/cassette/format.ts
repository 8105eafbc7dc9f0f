import type { JsonObject } from '../support/values.js';

export const CASSETTE_FORMAT = 1;

/** A repeated header has a list of values. */
export type StoredHeaders = Record<string, string | string[]>;

/** How a JSON body was laid out, where that was not the compact way. */
export interface JsonLayout {
  indent?: string;
  /** A space after each comma and colon, as Python writes. */
  spaced?: true;
  /** White space after the value. */
  end?: string;
}

/** A decompressed body, in the most readable form that gives back its exact bytes. */
export type StoredBody =
  ({ json: unknown } & JsonLayout) | { events: string[] } | { text: string | string[] } | { base64: string };

export interface StoredMessage {
  headers: StoredHeaders;
  body?: StoredBody;
}

export interface StoredRequest extends StoredMessage {
  method: string;
  url: string;
  /** Imported from a file that may lack some headers: only those that it has are compared. */
  partialHeaders?: true;
  /** Imported from a file that lacks the body: no request matches until one is filled in. */
  missingBody?: true;
}

export interface StoredResponse extends StoredMessage {
  status: number;
  statusText?: string;
  /** `<root>` in this reply stands for the project root. */
  hasRoot?: true;
  /** Its `deflate` came without the zlib wrapper, which a client that inflates for itself must know. */
  rawDeflate?: true;
}

/** A network error, before the reply or part of the way through its body. */
export interface Failure {
  name: string;
  message: string;
  code?: string;
  syscall?: string;
}

/** Which part of a run something belongs to. A plain cassette has one part, with neither field. */
export interface ScopeLabel {
  step?: string | undefined;
  attempt?: number | undefined;
}

export interface Call extends ScopeLabel {
  /** A call to a model or a tool server: shown in reports, never expected in replay. */
  transcript?: true;
  request: StoredRequest;
  response?: StoredResponse;
  failure?: Failure;
  /** The client gave up before the reply was complete. */
  abandoned?: true;
  /** It was made after its step had timed out, so a replay may end without it. */
  late?: true;
  /** Where the reply moved the clock to, in milliseconds from the scope's `time`. */
  clock?: number;
  /** How many of the scope's replies came before this one. Stored where the code may depend on it. */
  turn?: number;
  /** How many of the scope's `waits` had run out by the reply. Stored where one did so during this call. */
  afterWaits?: number;
  /** The same for the end of its body, where one ran out while that arrived. */
  endsAfterWaits?: number;
  /** The stream's events from this index on came only once the client had made this many further `requests`. */
  pauses?: { event: number; requests: number }[];
}

/** The time and chance that one scope saw. Each field is there only if the code used it. */
export interface StoredScope extends ScopeLabel {
  time?: string;
  seed?: string;
  /** Timers that only waited for a service, which replay cuts short. */
  waits?: Wait[];
}

/** A timer of `ms` that ran out once the scope had made this many `requests`. */
export interface Wait {
  ms: number;
  requests: number;
}

export interface Cassette {
  format: typeof CASSETTE_FORMAT;
  /** Belongs to whoever recorded a workflow; this layer only keeps it. */
  run?: JsonObject;
  /** Stand-ins of the secret environment variables that the recording used. */
  env?: Record<string, string>;
  /** Other variables that it read and whose values are in its requests, such as a base URL. */
  plainEnv?: Record<string, string>;
  /** Stand-ins of secrets that were given by name. */
  secrets?: Record<string, string>;
  scopes?: StoredScope[];
  calls: Call[];
}

export function scopeKey({ step, attempt = 1 }: ScopeLabel): string {
  return `${attempt} ${step ?? ''}`;
}

/** Only the fields that are set, ready to be stored. */
export function labelOf({ step, attempt }: ScopeLabel): ScopeLabel {
  return { ...(step !== undefined && { step }), ...(attempt !== undefined && { attempt }) };
}

export function isWrite(method: string): boolean {
  return method !== 'GET' && method !== 'HEAD';
}
