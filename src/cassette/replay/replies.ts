import { nextTurn } from '../ambient/real-time.js';
import { compress, isCompressed, unwrapDeflate } from '../bodies/compression.js';
import { chunksOfEvents } from '../bodies/event-chunks.js';
import { bytesOf, type Content, contentOf } from '../bodies/stored-body.js';
import type { HeaderPairs } from '../exchange.js';
import type { Call, Failure, StoredResponse } from '../format.js';
import { hasBody, headerValue, isLineStream, pairsOf } from '../headers.js';
import type { PortPairs } from '../matching/loopback.js';
import type { DirectMessage, DirectReply, Reply } from '../session.js';
import type { Pacing } from './pacing.js';

/** What a reply needs from the replay that it is part of. */
export interface Delivery {
  pacing: Pacing;
  ports: PortPairs;
  /** The request's place among those of its scope. */
  ordinal: number;
  /** Resolves never: it waits for the client to give up, as it did while recording. */
  leaveUnanswered(): Promise<never>;
}

/** Whether the reply is one that a plain `Response` can give, with no redirect, failure or pause to act out. */
export function isPlain(call: Call): call is Call & { response: StoredResponse } {
  const { response, failure, abandoned, pauses, endsAfterWaits } = call;
  if (!response || failure || abandoned || pauses || endsAfterWaits) return false;
  const { status, statusText = '' } = response;
  // `fetch` treats these three statuses in its own ways, and `Response` refuses an unusual status text.
  const isOrdinary = (status >= 200 && status < 300) || (status >= 400 && status < 600);
  return isOrdinary && status !== 407 && status !== 421 && status !== 205 && !/[^ -~]/.test(statusText);
}

export function directReply(method: string, response: StoredResponse, ports: PortPairs): DirectReply {
  const { status, statusText = '', body } = response;
  const json = body && 'json' in body && hasBody(method, status) ? body.json : undefined;
  let message: DirectMessage | undefined;
  return { status, statusText, json, message: () => (message ??= directMessage(method, response, ports)) };
}

function directMessage(method: string, response: StoredResponse, ports: PortPairs): DirectMessage {
  const headers = headersOf(response, ports);
  if (!hasBody(method, response.status)) return { headers, body: null };
  const events = eventsOf(response, headers);
  const content = events && !('content-length' in response.headers) ? '' : contentOf(response.body);
  // As `fetch` does live, this gives a compressed reply decoded, under the headers that it was sent with.
  return { headers: isCompressed(headers) ? headers : withLength(headers, content), body: events ?? content };
}

/** The reply as it came over the network, down to its compression and the way it ended. */
export function wireReply(call: Call, response: StoredResponse, delivery: Delivery): Reply {
  const { status, statusText = '' } = response;
  const headers = headersOf(response, delivery.ports);
  if (!hasBody(call.request.method, status)) return { status, statusText, headers, body: [] };
  const isWhole = !call.failure && !call.abandoned;
  const events = eventsOf(response, headers, isWhole);
  const pieces = events && chunksOfEvents(events, call.pauses?.at(-1)?.event);
  // Gzip members may follow one another, so a stream can still come event by event.
  if (pieces && response.headers['content-encoding'] === 'gzip' && !('content-length' in response.headers)) {
    const members = Array.from(pieces, (piece) => compress(piece, headers) ?? piece);
    return { status, statusText, headers, body: deliver(members, call, delivery) };
  }
  const whole = wholeBody(response, headers, isWhole);
  const head = { status, statusText, headers: whole.headers };
  if (pieces && !isCompressed(whole.headers)) return { ...head, body: deliver(pieces, call, delivery) };
  const isAtOnce = isWhole && call.endsAfterWaits === undefined;
  return { ...head, body: isAtOnce ? [whole.bytes] : deliver([whole.bytes], call, delivery) };
}

export function errorOf({ message, ...details }: Failure): Error {
  return Object.assign(new Error(message), details);
}

/** The events or lines of a reply that was a stream. Watches and logs are often one under a plain media type. */
function eventsOf({ body }: StoredResponse, headers: HeaderPairs, isWhole = true): string[] | undefined {
  if (body && 'events' in body) return body.events;
  if (!body || !('text' in body) || typeof body.text === 'string') return undefined;
  const isJsonLines = /^\{.*\}\r?\n$/.test(body.text[0] ?? '') && headerValue(headers, 'content-length') === undefined;
  return !isWhole || isJsonLines || isLineStream(headers) ? body.text : undefined;
}

/** The body, compressed again if this Node can, and the headers that agree with it. */
function wholeBody(response: StoredResponse, headers: HeaderPairs, isWhole: boolean) {
  const plain = bytesOf(contentOf(response.body));
  const packed = response.headers['content-length'] === '0' ? plain : compress(plain, headers, isWhole);
  const bytes = packed && response.rawDeflate ? unwrapDeflate(packed, isWhole) : (packed ?? plain);
  const kept = packed ? headers : headers.filter(([name]) => name !== 'content-encoding');
  // A reply that was cut short must promise more than it gives.
  return { bytes, headers: withLength(kept, bytes, isWhole ? 0 : 1) };
}

async function* deliver(pieces: Iterable<Buffer>, call: Call, delivery: Delivery): AsyncGenerator<Buffer> {
  const { pacing, ordinal } = delivery;
  const pauses = (call.pauses ?? []).toReversed();
  let events = 0;
  const { endsAfterWaits = 0 } = call;
  // With a stated length, the last byte is the end.
  if (call.response?.headers['content-length']) await pacing.afterWaits(endsAfterWaits);
  for (const piece of pieces) {
    while ((pauses.at(-1)?.event ?? Number.POSITIVE_INFINITY) <= events) {
      const { requests = 0 } = pauses.pop() ?? {};
      await pacing.hold(() => pacing.requests >= ordinal + requests);
    }
    await nextTurn();
    pacing.stir();
    events += 1;
    if (piece.length > 0) yield piece;
  }
  await nextTurn();
  await pacing.afterWaits(endsAfterWaits);
  if (call.failure) throw errorOf(call.failure);
  if (call.abandoned) await delivery.leaveUnanswered();
}

function headersOf({ headers }: StoredResponse, ports: PortPairs): HeaderPairs {
  const pairs = pairsOf(headers);
  for (const pair of pairs) {
    if (pair[0] === 'location' || pair[0] === 'link') pair[1] = ports.toLive(pair[1]);
    // Clients hold a header's bytes one to a character, but an import or a person may have written it as text.
    if (/[\u0100-\uffff]/.test(pair[1])) pair[1] = Buffer.from(pair[1]).toString('latin1');
  }
  return pairs;
}

/** A body's length changes when a secret is removed from it, or a person edits it. */
function withLength(headers: HeaderPairs, content: Content, missing = 0): HeaderPairs {
  return headers.map(([name, value]) => {
    if (name !== 'content-length') return [name, value];
    const length = Buffer.byteLength(content) + missing;
    return [name, String(missing ? Math.max(length, Number(value) || 0) : length)];
  });
}
