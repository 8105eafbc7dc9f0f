import { type BodyMeaning, bodyMeaning, fieldsOf } from '../bodies/body-meaning.js';
import { contentOf, textOf } from '../bodies/stored-body.js';
import type { HeaderPairs } from '../exchange.js';
import type { StoredRequest } from '../format.js';
import { headerValue, mediaTypeOf, pairsOf } from '../headers.js';
import type { CassetteSettings } from '../rules.js';
import { confidenceIn } from '../secrets/names.js';
import type { SentRequest } from '../session.js';
import { maskVolatile } from '../volatile.js';
import { maskLoopbackPorts } from './loopback.js';

/** The headers that count: the media type, whether there is a credential, and those that the user chose. */
export type ComparedHeaders = Record<string, string>;

/** All that counts in a request. Two requests match when their meanings are equal. */
export interface Meaning {
  method: string;
  url: string;
  query: Record<string, unknown>;
  headers: ComparedHeaders;
  body: BodyMeaning;
}

/** V8 hashes a longer string by its length alone, which makes a map of them slow. */
const LONGEST_KEY = 4000;
const credentialNames = new Map<string, boolean>();
let stableStringify: ((value: unknown) => string | undefined) | undefined;

export function meaningOf(request: SentRequest, settings: CassetteSettings): Meaning {
  const { volatile } = settings;
  const [address = '', ...search] = maskLoopbackPorts(request.url).split('?');
  const text = textOf(request.body);
  const body = bodyMeaning(text === undefined ? request.body : maskLoopbackPorts(text), request.headers);
  return {
    method: request.method,
    url: maskVolatile(withPlainEscapes(address), volatile),
    query: maskVolatile(fieldsOf(maskVolatile(search.join('?'), volatile)), volatile),
    headers: comparedHeaders(request.headers, settings),
    // A pattern must not reach the hash that stands for the bytes.
    body: body.kind === 'bytes' ? body : { kind: body.kind, value: maskVolatile(body.value, volatile) },
  };
}

/** Equal for requests that mean the same but for their headers. */
export function keyOf({ method, url, query, body }: Meaning): string {
  // The bundler inlines a `require` too, but runs it only here, which a replay of exact matches never reaches.
  stableStringify ??= require('json-stable-stringify') as (value: unknown) => string | undefined;
  const content = `${stableStringify(query)} ${body.kind} ${stableStringify(body.value)}`;
  if (content.length <= LONGEST_KEY) return `${method} ${url} ${content}`;
  return `${method} ${url} ${process.getBuiltinModule('node:crypto').hash('sha256', content)}`;
}

export function comparedHeaders(headers: HeaderPairs, { matchHeaders, volatile }: CassetteSettings): ComparedHeaders {
  const compared: ComparedHeaders = Object.create(null);
  const mediaType = mediaTypeOf(headers);
  if (mediaType) compared['content-type'] = mediaType;
  if (headers.some(([name]) => isCredentialHeader(name))) compared['(credential)'] = 'present';
  for (const name of matchHeaders ?? []) {
    const value = headerValue(headers, name.toLowerCase())?.replace(/boundary=.*/, '');
    if (value !== undefined) compared[name.toLowerCase()] = maskLoopbackPorts(value);
  }
  return maskVolatile(compared, volatile);
}

/** An imported request is compared only on the headers that it has. */
export function headersAgree(recorded: ComparedHeaders, sent: ComparedHeaders, isPartial = false): boolean {
  const names = Object.keys(recorded);
  return (
    (isPartial || names.length === Object.keys(sent).length) && names.every((name) => recorded[name] === sent[name])
  );
}

export function asSent({ method, url, headers, body }: StoredRequest): SentRequest {
  return { method, url, headers: pairsOf(headers), body: contentOf(body) };
}

/** A meaning as people read it, and as it is compared for them. */
export function showMeaning({ method, url, query, headers, body }: Meaning): Record<string, unknown> {
  return { method, url, query, headers: { ...headers }, body: body.value };
}

export function isCredentialHeader(name: string): boolean {
  const isCredential = credentialNames.get(name) ?? confidenceIn(name, 'header') === 'certain';
  credentialNames.set(name, isCredential);
  return isCredential;
}

/** `%7e` is `~`, and `%2f` is `%2F`, but neither of those is `/`. */
function withPlainEscapes(address: string): string {
  return address.replaceAll(/%([\da-f]{2})/gi, (written, hex) => {
    const character = String.fromCharCode(Number.parseInt(hex, 16));
    return /[\w.~-]/.test(character) ? character : written.toUpperCase();
  });
}
