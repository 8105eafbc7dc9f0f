import { refuseLargeBody } from './bodies/body-log.js';
import { decompress } from './bodies/compression.js';
import { bytesOf, contentOf, storeBody } from './bodies/stored-body.js';
import type { Exchange, HttpRequest, HttpResponse } from './exchange.js';
import type { Call, StoredMessage, StoredRequest, StoredResponse } from './format.js';
import { pairsOf, storeHeaders, withoutTransportHeaders } from './headers.js';

/** An exchange in the form that a cassette holds. */
export function storeExchange({ request, response }: Exchange): Pick<Call, 'request' | 'response'> {
  const { method, url } = request;
  const headers = request.headers.toSorted(([a], [b]) => compareText(a, b));
  const stored = { request: { method, url, ...storeMessage({ headers, body: request.body }) } };
  if (!response) return stored;
  const { status, statusText } = response;
  return { ...stored, response: { status, ...(statusText && { statusText }), ...storeMessage(response) } };
}

/** A request as it is stored and compared: decompressed, and without what belongs to its connection. */
export function plainRequest({ method, url, headers, body }: HttpRequest): HttpRequest {
  refuseLargeBody(body.length);
  return { method, url, headers: withoutTransportHeaders(headers), body: decompress(body, headers) };
}

export function exchangeOf({ request, response }: Call): Exchange {
  return { request: requestOf(request), ...(response && { response: responseOf(response) }) };
}

/** The same order in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

function requestOf({ method, url, headers, body }: StoredRequest): HttpRequest {
  return { method, url, headers: pairsOf(headers), body: bytesOf(contentOf(body)) };
}

function responseOf({ status, statusText = '', headers, body }: StoredResponse): HttpResponse {
  return { status, statusText, headers: pairsOf(headers), body: bytesOf(contentOf(body)) };
}

function storeMessage({ headers, body }: Pick<HttpRequest, 'headers' | 'body'>): StoredMessage {
  const stored = storeBody(body, headers);
  return { headers: storeHeaders(headers), ...(stored && { body: stored }) };
}
