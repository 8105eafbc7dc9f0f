import { nextTurn } from '../ambient/real-time.js';
import { compress, isCompressed } from '../bodies/compression.js';
import { chunksOfEvents } from '../bodies/event-chunks.js';
import { bytesOf, type Content, contentOf } from '../bodies/stored-body.js';
import type { HeaderPairs } from '../exchange.js';
import type { Call, Failure, StoredResponse } from '../format.js';
import { hasBody, pairsOf } from '../headers.js';
import type { PortPairs } from '../matching/loopback.js';
import type { DirectReply, Reply } from '../session.js';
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
  const { response, failure, abandoned, pauses } = call;
  if (!response || failure || abandoned || pauses) return false;
  const { status, statusText = '' } = response;
  // `fetch` treats these three statuses in its own ways, and `Response` refuses an unusual status text.
  const isOrdinary = (status >= 200 && status < 300) || (status >= 400 && status < 600);
  return isOrdinary && status !== 407 && status !== 421 && status !== 205 && !/[^ -~]/.test(statusText);
}

export function directReply(method: string, response: StoredResponse, ports: PortPairs): DirectReply {
  const { status, statusText = '', body } = response;
  const headers = headersOf(response, ports);
  if (!hasBody(method, status)) return { status, statusText, headers, body: null };
  const isStream = body !== undefined && 'events' in body;
  const content = isStream && !('content-length' in response.headers) ? '' : contentOf(body);
  // As `fetch` does live, this gives a compressed reply decoded, under the headers that it was sent with.
  const agreeing = isCompressed(headers) ? headers : withLength(headers, content);
  return { status, statusText, headers: agreeing, body: isStream ? body.events : content };
}

/** The reply as it came over the network, down to its compression and the way it ended. */
export function wireReply(call: Call, response: StoredResponse, delivery: Delivery): Reply {
  const { status, statusText = '', body } = response;
  let headers = headersOf(response, delivery.ports);
  if (!hasBody(call.request.method, status)) return { status, statusText, headers, body: [] };
  const isWhole = !call.failure && !call.abandoned;
  const plain = bytesOf(contentOf(body));
  const packed =
    isCompressed(headers) && response.headers['content-length'] !== '0' ? compress(plain, headers, isWhole) : plain;
  if (!packed) headers = headers.filter(([name]) => name !== 'content-encoding');
  const bytes = packed ?? plain;
  // A reply that was cut short must promise more than it gives.
  headers = withLength(headers, bytes, isWhole ? 0 : 1);
  const isEvents = body !== undefined && bytes === plain && 'events' in body;
  const pieces = isEvents ? chunksOfEvents(body.events, call.pauses?.at(-1)?.event) : undefined;
  if (isWhole && !pieces) return { status, statusText, headers, body: [bytes] };
  return { status, statusText, headers, body: deliver(pieces ?? [bytes], call, delivery) };
}

export function errorOf({ name, message, code }: Failure): Error {
  return Object.assign(new Error(message), { name }, code === undefined ? {} : { code });
}

async function* deliver(pieces: Iterable<Buffer>, call: Call, delivery: Delivery): AsyncGenerator<Buffer> {
  const { pacing, ordinal } = delivery;
  const pauses = (call.pauses ?? []).toReversed();
  let events = 0;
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
