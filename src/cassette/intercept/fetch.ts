import type { Content } from '../bodies/stored-body.js';
import type { HeaderPairs } from '../exchange.js';
import { headerValue } from '../headers.js';
import { currentSession, type DirectReply, inSession, type SentRequest } from '../session.js';
import { responseOf } from './direct-response.js';
import { interceptDispatcher, interceptGlobalDispatcher, loadNodeUndici } from './undici.js';

/** `fetch` puts these in upper case, but sends `patch` as it is. */
const STANDARD_METHOD = /^(?:delete|get|head|options|post|put)$/i;

let ownFetch: typeof fetch | undefined;

/**
 * Answers plain `fetch` calls straight from the cassette. All else, such as a redirect, a failure or an upload, goes
 * through the real `fetch` and is met at its dispatcher, so that it behaves exactly as it does live.
 *
 * A `fetch` that another tool has replaced is left in place: the user's own mocks come first, and what they pass on
 * reaches the dispatcher too.
 */
export function interceptFetch(): void {
  const realFetch = globalThis.fetch;
  if (realFetch === ownFetch || !String(realFetch).includes('internal/deps/undici')) return;
  ownFetch = function fetch(input, init) {
    const session = currentSession();
    if (!session) return realFetch(input, init);
    const sendAsUsual = (): Promise<Response> => {
      loadNodeUndici();
      interceptGlobalDispatcher();
      interceptDispatcher(init?.dispatcher);
      // `fetch` reads the clock for its own statistics, which must not count as the code's doing so. A streamed
      // upload runs the code's own functions, though.
      const isStreamed = Symbol.asyncIterator in Object(init?.body);
      return inSession(isStreamed ? session : { ...session, ambient: () => undefined, whole: session }, () =>
        realFetch(input, init),
      );
    };
    const request = session.answerDirectly && simpleRequest(input, init ?? {});
    const reply = request && session.answerDirectly?.(request);
    return reply ? respond(reply, request.url, init?.signal) : sendAsUsual();
  };
  globalThis.fetch = ownFetch;
}

async function respond(
  pending: DirectReply | Promise<DirectReply>,
  url: string,
  signal: AbortSignal | null | undefined,
): Promise<Response> {
  const reply = await pending;
  signal?.throwIfAborted();
  return responseOf(reply, url, signal);
}

/** `undefined` unless the call is simple enough to be read without building a `Request`. */
function simpleRequest(input: unknown, init: RequestInit): SentRequest | undefined {
  if (typeof input !== 'string' && !(input instanceof URL)) return undefined;
  const { method = 'GET', body, signal, integrity } = init;
  const content = contentOfBody(body);
  const headers = headersOf(init.headers);
  const url = URL.parse(String(input));
  if (content === undefined || !headers || !url || url.username || url.password) return undefined;
  if (signal?.aborted || integrity || typeof method !== 'string') return undefined;
  if (typeof body === 'string' && headerValue(headers, 'content-type') === undefined) {
    headers.push(['content-type', 'text/plain;charset=UTF-8']);
  }
  if (url.hash) url.hash = '';
  return {
    method: STANDARD_METHOD.test(method) ? method.toUpperCase() : method,
    url: url.href,
    headers,
    body: content,
  };
}

function contentOfBody(body: unknown): Content | undefined {
  if (body === undefined || body === null) return '';
  if (typeof body === 'string') return body;
  return body instanceof Uint8Array ? Buffer.from(body.buffer, body.byteOffset, body.byteLength) : undefined;
}

function headersOf(headers: RequestInit['headers']): HeaderPairs | undefined {
  if (headers === undefined) return [];
  if (headers === null || Object.getPrototypeOf(headers) !== Object.prototype) {
    return headers instanceof Headers ? [...headers] : undefined;
  }
  return Object.entries(headers).map(([name, value]) => [name.toLowerCase(), String(value).trim()]);
}
