import { messageOf } from '../../support/user-error.js';
import { nextTurn } from '../ambient/real-time.js';
import { BodyLog, refuseLargeBody } from '../bodies/body-log.js';
import { createBodyMeter, decompress, isCompressed, isRawDeflate } from '../bodies/compression.js';
import { countEvents } from '../bodies/stored-body.js';
import type { Exchange, HttpRequest } from '../exchange.js';
import type { Call, Failure } from '../format.js';
import { hasBody, headerValue, isEventStream, isLineStream } from '../headers.js';
import type { Outgoing, Reply, ReplyHead } from '../session.js';
import type { Moment, Timeline } from './timeline.js';

type Meter = ReturnType<typeof createBodyMeter>;
type Ending = Pick<Call, 'failure' | 'abandoned'>;

/** One call on its way to a service and back. The client gets each chunk as it arrives, and a copy is kept. */
export class LiveCall {
  readonly request: HttpRequest;
  readonly ended: Promise<void>;
  ending: Ending | undefined;
  /** Why the call cannot be stored. */
  fault: unknown;
  isRawDeflate = false;
  readonly #timeline: Timeline;
  readonly #moment: Moment;
  #head: ReplyHead | undefined;
  #chunks: Buffer[] = [];
  #size = 0;
  #decodedSize = 0;
  readonly #countBytes: (size: number) => void;
  readonly #pauses: NonNullable<Call['pauses']> = [];
  #onEnd = (): void => {};

  /** `countBytes` hears of all that is kept, and throws when the recording has grown too large. */
  constructor(request: HttpRequest, timeline: Timeline, countBytes: (size: number) => void) {
    this.#countBytes = countBytes;
    this.request = request;
    this.#timeline = timeline;
    this.#moment = timeline.noteRequest();
    this.ended = new Promise((resolve) => {
      this.#onEnd = resolve;
    });
  }

  get isStreaming(): boolean {
    const headers = this.#head?.headers ?? [];
    return isEventStream(headers) || isLineStream(headers);
  }

  async send({ signal, sendLive }: Outgoing): Promise<Reply> {
    // Not a field: its listeners would keep the client's whole request in memory until the recording ends.
    const stop = new AbortController();
    signal.addEventListener('abort', () => void this.#giveUp(stop));
    let reply: Reply;
    try {
      reply = await sendLive(stop.signal);
      stop.signal.throwIfAborted();
    } catch (error) {
      this.#end({ failure: failureOf(error) });
      throw error;
    }
    if (this.ending) return reply;
    const { body, ...head } = reply;
    this.#head = head;
    this.#timeline.noteReply(this.#moment);
    const forClient = new BodyLog();
    void this.#copy(body, createBodyMeter(head.headers), forClient, stop);
    return { ...reply, body: forClient };
  }

  /** Stops recording the call. What is still to come goes to the client alone. */
  abandon(): void {
    this.#end(this.#hasWholeBody() ? {} : { abandoned: true });
  }

  /** Hands over what was kept, once. Throws if the reply cannot be read. */
  exchange(): Exchange {
    if (!this.#head) return { request: this.request };
    const { status, statusText, headers } = this.#head;
    const isWhole = !this.ending?.failure && !this.ending?.abandoned;
    const received = Buffer.concat(this.#chunks.splice(0));
    this.isRawDeflate = isRawDeflate(received, headers);
    const body = decompress(received, headers, isWhole);
    return { request: this.request, response: { status, statusText, headers, body } };
  }

  /** The ways in which the call depended on time, and on the other calls of its scope. */
  timing(): Partial<Call> {
    const wasAnswered = this.#head !== undefined || !this.ending?.abandoned;
    return {
      ...this.#timeline.timingOf(this.#moment, wasAnswered),
      ...(this.#pauses.length > 0 && { pauses: this.#pauses }),
    };
  }

  async #giveUp(stop: AbortController): Promise<void> {
    if (this.ending) return;
    this.#timeline.noteGivingUp();
    // A client may let go of a reply whose end has arrived, and is about to be seen.
    if (this.#head) await nextTurn();
    if (this.ending) return;
    this.abandon();
    stop.abort();
  }

  async #copy(body: Reply['body'], measure: Meter, forClient: BodyLog, stop: AbortController): Promise<void> {
    const notePause = this.#pauseWatcher();
    const noteEnd = this.isStreaming ? undefined : this.#timeline.noteBodyArriving(this.#moment);
    try {
      for await (const chunk of body) {
        if (!this.ending) {
          notePause?.();
          await this.#keep(chunk, measure);
        }
        forClient.push(chunk);
      }
      noteEnd?.(!this.ending);
      this.#end({});
      forClient.end();
    } catch (error) {
      noteEnd?.(!this.ending);
      this.#end({ failure: failureOf(error) });
      forClient.fail(error);
      stop.abort();
    }
  }

  async #keep(chunk: Buffer, measure: Meter): Promise<void> {
    // A copy, since the chunk is the client's to change, and may be a slice that holds on to a far larger buffer.
    this.#chunks.push(Buffer.from(chunk));
    this.#size += chunk.length;
    try {
      const decoded = await measure(chunk);
      this.#decodedSize += decoded;
      refuseLargeBody(Math.max(this.#size, this.#decodedSize));
      this.#countBytes(decoded);
    } catch (error) {
      this.fault = error;
      this.#chunks = [];
      throw error;
    }
  }

  /** An event that follows another request may be the answer to it, and must not come before it in replay. */
  #pauseWatcher(): (() => void) | undefined {
    const headers = this.#head?.headers ?? [];
    if (!this.isStreaming || isCompressed(headers)) return undefined;
    let seen = this.#timeline.requests;
    let [counted, event] = [0, 0];
    return () => {
      if (this.#timeline.requests === seen) return;
      seen = this.#timeline.requests;
      event += countEvents(Buffer.concat(this.#chunks.slice(counted)).toString('latin1'), headers);
      counted = this.#chunks.length;
      this.#pauses.push({ event, requests: seen - this.#moment.ordinal });
    };
  }

  #hasWholeBody(): boolean {
    if (!this.#head) return false;
    const { status, headers } = this.#head;
    return !hasBody(this.request.method, status) || headerValue(headers, 'content-length') === String(this.#size);
  }

  #end(ending: Ending): void {
    if (this.ending) return;
    this.ending = ending;
    if (!this.#head) this.#timeline.noteReply(this.#moment);
    this.#onEnd();
  }
}

function failureOf(error: unknown): Failure {
  const { name, code, syscall } = Object(error);
  return {
    name: typeof name === 'string' ? name : 'Error',
    message: messageOf(error),
    ...(typeof code === 'string' && { code }),
    ...(typeof syscall === 'string' && { syscall }),
  };
}
