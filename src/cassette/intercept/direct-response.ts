import { chunksOfEvents } from '../bodies/event-chunks.js';
import { bytesOf } from '../bodies/stored-body.js';
import type { DirectReply, ReplyHead } from '../session.js';

type Body = NonNullable<DirectReply['body']>;
type Signal = AbortSignal | null | undefined;

let RecordedResponse: ReturnType<typeof defineRecordedResponse> | undefined;

/** A `Response` as `fetch` would return it for `url`. */
export function responseOf(reply: DirectReply, url: string, signal: Signal): Response {
  RecordedResponse ??= defineRecordedResponse();
  return new RecordedResponse(reply, url, signal) as unknown as Response;
}

/** Defined late, because the first use of `Response` loads undici. */
function defineRecordedResponse() {
  const Bodiless = globalThis.Response as new (body: null, head: ReplyHead) => Pick<Response, 'headers'>;

  /** A web stream costs more than all the rest of a replay, so one is made only for code that needs it. */
  return class extends Bodiless {
    static override readonly name = 'Response';
    readonly #reply: DirectReply;
    readonly #url: string;
    readonly #signal: Signal;
    #wasReadAsText = false;
    #withStream: Response | undefined;

    constructor(reply: DirectReply, url: string, signal: Signal) {
      super(null, reply);
      this.#reply = reply;
      this.#url = url;
      this.#signal = signal;
    }

    get url(): string {
      return this.#url;
    }

    get type(): string {
      return 'basic';
    }

    get body(): ReadableStream | null {
      return this.#streamed().body;
    }

    get bodyUsed(): boolean {
      return this.#withStream?.bodyUsed ?? this.#wasReadAsText;
    }

    async text(): Promise<string> {
      const { body } = this.#reply;
      if (body === null || Buffer.isBuffer(body) || this.#withStream || this.#wasReadAsText)
        return this.#streamed().text();
      this.#signal?.throwIfAborted();
      this.#wasReadAsText = true;
      const text = typeof body === 'string' ? body : body.join('');
      return text.startsWith('\uFEFF') ? text.slice(1) : text;
    }

    async json(): Promise<unknown> {
      return JSON.parse(await this.text());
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
      return responseOf(this.#reply, this.#url, this.#signal);
    }

    #streamed(): Response {
      if (this.#withStream) return this.#withStream;
      const { body } = this.#reply;
      this.#withStream = new Response(body === null ? null : streamOf(body, this.#signal), { headers: this.headers });
      if (this.#wasReadAsText) void this.#withStream.body?.cancel();
      return this.#withStream;
    }
  };
}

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
