import { bytesOf, contentOf, storeBody } from './bodies/stored-body.js';
import type { Exchange, HttpRequest, HttpResponse } from './exchange.js';
import type { Call, StoredMessage, StoredRequest, StoredResponse } from './format.js';
import { pairsOf, storeHeaders } from './headers.js';

/** An exchange in the form that a cassette holds. */
export function storeExchange({ request, response }: Exchange): Pick<Call, 'request' | 'response'> {
  const { method, url } = request;
  const headers = request.headers.toSorted(([a], [b]) => compareText(a, b));
  const stored = { request: { method, url, ...storeMessage({ headers, body: request.body }) } };
  if (!response) return stored;
  const { status, statusText } = response;
  return { ...stored, response: { status, ...(statusText && { statusText }), ...storeMessage(response) } };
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
