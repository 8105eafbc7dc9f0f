import type { HeaderPairs } from './exchange.js';
import type { StoredHeaders } from './format.js';

/** A method, or a header's name. */
export const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** Request headers that describe the connection or a proxy, and not the call. */
const TRANSPORT =
  /^(?:host|connection|keep-alive|content-length|transfer-encoding|accept-encoding|expect|sec-fetch-mode|proxy-.*)$/;

/** What `fetch` adds by itself. Without them a request reads the same whichever way it was caught. */
const FETCH_DEFAULTS = new Map([
  ['accept', '*/*'],
  ['accept-language', '*'],
  ['user-agent', 'node'],
]);

const CHANGING =
  /^(?:date|age|expires|content-length|transfer-encoding|connection|keep-alive|via|alt-svc|nel|report-to|cf-ray|cf-cache-status|x-cache(?:-hits)?|x-served-by|x-timer|x-runtime|x-amz-id-2|x-amz-cf-.*|traceparent|tracestate|server-timing|user-agent|x-stainless-.*)$|(?:request|req|trace|correlation)-?id$|rate-?limit|-(?:time|ms|duration)$/;

export function withoutTransportHeaders(headers: HeaderPairs): HeaderPairs {
  return headers.filter(([name, value]) => !TRANSPORT.test(name) && FETCH_DEFAULTS.get(name) !== value);
}

/** Whether a header changes from call to call without meaning anything, as a date or a request id does. */
export function isNoiseHeader(name: string): boolean {
  return CHANGING.test(name) && name !== 'retry-after-ms';
}

export function headerValue(headers: HeaderPairs, name: string): string | undefined {
  let joined: string | undefined;
  for (const [candidate, value] of headers) {
    if (candidate === name) joined = joined === undefined ? value : `${joined}, ${value}`;
  }
  return joined;
}

/** The content type without its parameters; empty when there is none. */
export function mediaTypeOf(headers: HeaderPairs): string {
  return (headerValue(headers, 'content-type') ?? '').replace(/;.*/s, '').trim().toLowerCase();
}

export function isEventStream(headers: HeaderPairs): boolean {
  return mediaTypeOf(headers) === 'text/event-stream';
}

/** Whether the type is one of those for a stream of JSON values, one to a line. */
export function isLineStream(headers: HeaderPairs): boolean {
  return /(?:ndjson|jsonl|json-?lines|json-seq|stream\+json)$/.test(mediaTypeOf(headers));
}

/** From Node's and undici's raw form, in which names and values alternate. */
export function pairsOfRaw(raw: readonly (string | Buffer)[]): HeaderPairs {
  const pairs: HeaderPairs = [];
  const text = (index: number): string => (raw[index] as Buffer).toString('latin1');
  for (let index = 0; index < raw.length; index += 2) pairs.push([text(index).toLowerCase(), text(index + 1)]);
  return pairs;
}

export function storeHeaders(headers: HeaderPairs): StoredHeaders {
  const byName = new Map<string, string | string[]>();
  for (const [name, value] of headers) {
    const earlier = byName.get(name);
    byName.set(name, earlier === undefined ? value : [earlier, value].flat());
  }
  return Object.fromEntries(byName);
}

export function pairsOf(headers: StoredHeaders): HeaderPairs {
  const pairs: HeaderPairs = [];
  for (const [name, values] of Object.entries(headers)) {
    if (typeof values === 'string') pairs.push([name.toLowerCase(), values]);
    else for (const value of values) pairs.push([name.toLowerCase(), value]);
  }
  return pairs;
}

/** Whether a reply can have a body. One that cannot may still state the length that it would have had. */
export function hasBody(method: string, status: number): boolean {
  return method !== 'HEAD' && status !== 204 && status !== 304;
}
