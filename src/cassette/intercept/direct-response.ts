import { jsonCopy } from '../../support/json-copy.js';
import { chunksOfEvents } from '../bodies/event-chunks.js';
import { bytesOf } from '../bodies/stored-body.js';
import type { DirectMessage, DirectReply } from '../session.js';

type Body = NonNullable<DirectMessage['body']>;
type Signal = AbortSignal | null | undefined;

/** A `Response` as `fetch` would return it for `url`. */
export function responseOf(reply: DirectReply, url: string, signal: Signal): Response {
  return new RecordedResponse(reply, url, signal) as unknown as Response;
}

/**
 * Loading undici for its `Response`, and making a web stream, cost more than all the rest of a small replay. So this
 * answers what it can by itself, and makes a real `Response` only for code that needs one.
 */
class RecordedResponse {
  static readonly name = 'Response';
  readonly #url: string;
  readonly #reply: DirectReply;
  readonly #signal: Signal;
  #headers: Headers | undefined;
  #wasReadAsText = false;
  #withStream: Response | undefined;

  constructor(reply: DirectReply, url: string, signal: Signal) {
    this.#url = url;
    this.#reply = reply;
    this.#signal = signal;
  }

  get [Symbol.toStringTag](): string {
    return 'Response';
  }

  get status(): number {
    return this.#reply.status;
  }

  get statusText(): string {
    return this.#reply.statusText;
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  get url(): string {
    return this.#url;
  }

  get type(): string {
    return 'basic';
  }

  get redirected(): boolean {
    return false;
  }

  get headers(): Headers {
    this.#headers ??= new Headers(this.#reply.message().headers);
    return this.#headers;
  }

  get body(): ReadableStream | null {
    return this.#streamed().body;
  }

  get bodyUsed(): boolean {
    return this.#withStream?.bodyUsed ?? this.#wasReadAsText;
  }

  async text(): Promise<string> {
    const { body } = this.#reply.message();
    if (body === null || Buffer.isBuffer(body) || this.#withStream || this.#wasReadAsText)
      return this.#streamed().text();
    this.#signal?.throwIfAborted();
    this.#wasReadAsText = true;
    const text = typeof body === 'string' ? body : body.join('');
    return text.startsWith('\uFEFF') ? text.slice(1) : text;
  }

  async json(): Promise<unknown> {
    const { json } = this.#reply;
    if (json === undefined || this.#withStream || this.#wasReadAsText) return JSON.parse(await this.text());
    this.#signal?.throwIfAborted();
    this.#wasReadAsText = true;
    return jsonCopy(json);
  }

  arrayBuffer(): Promise<ArrayBuffer> {
    return this.#streamed().arrayBuffer();
  }

  async bytes(): Promise<Uint8Array> {
    return new Uint8Array(await this.arrayBuffer());
  }

  blob(): Promise<Blob> {
    return this.#streamed().blob();
  }

  formData(): Promise<FormData> {
    return this.#streamed().formData();
  }

  clone(): Response {
    // The real method throws the right error for a body that is used or locked.
    if (this.bodyUsed || this.#withStream?.body?.locked) this.#streamed().clone();
    return responseOf(this.#reply, this.url, this.#signal);
  }

  #streamed(): Response {
    if (this.#withStream) return this.#withStream;
    const { body } = this.#reply.message();
    this.#withStream = new Response(body === null ? null : streamOf(body, this.#signal), { headers: this.headers });
    if (this.#wasReadAsText) void this.#withStream.body?.cancel();
    return this.#withStream;
  }
}

// Makes it an `instanceof Response`, with the real class looked up only by code that asks.
Object.setPrototypeOf(RecordedResponse.prototype, new Proxy({}, { getPrototypeOf: () => Response.prototype }));

function streamOf(body: Body, signal: Signal): ReadableStream {
  const pieces = Array.isArray(body) ? chunksOfEvents(body) : (body.length > 0 ? [bytesOf(body)] : []).values();
  return new ReadableStream({
    type: 'bytes',
    pull(controller) {
      signal?.throwIfAborted();
      const { done, value } = pieces.next();
      // A byte stream takes over the memory it is given, which a small Buffer shares with others.
      if (!done) return controller.enqueue(new Uint8Array(value));
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });
}
