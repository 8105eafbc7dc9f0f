import { isUtf8 } from 'node:buffer';
import { isObject, mapValues } from '../../support/values.js';
import type { HeaderPairs, HttpRequest, HttpResponse } from '../exchange.js';

/** Changes one text of a request or reply. A header's value comes with its name, and a body with its bytes. */
export type TextChange = (text: string, header?: string, body?: Buffer) => string;

const UTF16_LITTLE_ENDIAN = /^(?:\xff\xfe|[\s -~]\0)(?:[\s -~]\0){3}/;
const UTF16_BIG_ENDIAN = /^(?:\xfe\xff|\0[\s -~])(?:\0[\s -~]){3}/;

/** Headers and body with every text changed, and a length that is still true. */
export function changeMessage<M extends HttpRequest | HttpResponse>(message: M, change: TextChange): M {
  const body = changeBytes(message.body, change);
  const headers: HeaderPairs = message.headers.map(([name, value]) => {
    if (name !== 'content-length') return [name, change(value, name)];
    return [name, body === message.body ? value : String(body.length)];
  });
  return { ...message, headers, body };
}

export function changeRequest(request: HttpRequest, change: TextChange): HttpRequest {
  const changed = changeMessage(request, change);
  const url = change(request.url);
  if (url === request.url || !URL.canParse(url)) return { ...changed, url };
  const { href, host } = new URL(url);
  const headers: HeaderPairs = changed.headers.map(([name, value]) => [name, name === 'host' ? host : value]);
  return { ...changed, url: href, headers };
}

/** Bytes that are neither UTF-8 nor UTF-16 are read one to a character, which writes back exactly. */
function changeBytes(bytes: Buffer, change: TextChange): Buffer {
  if (bytes.length === 0) return bytes;
  const start = bytes.length % 2 === 0 ? bytes.toString('latin1', 0, 8) : '';
  if (UTF16_BIG_ENDIAN.test(start)) return changeAs('utf16le', Buffer.from(bytes).swap16(), change).swap16();
  if (UTF16_LITTLE_ENDIAN.test(start)) return changeAs('utf16le', bytes, change);
  return changeAs(isUtf8(bytes) ? 'utf8' : 'latin1', bytes, change);
}

function changeAs(encoding: BufferEncoding, bytes: Buffer, change: TextChange): Buffer {
  const text = bytes.toString(encoding);
  const changed = change(text, undefined, bytes);
  return changed === text ? bytes : Buffer.from(changed, encoding);
}

/** A copy of plain data with each string, number and key changed. A place in a list has the key `''`. */
export function changeData(
  data: unknown,
  change: (leaf: string | number, keys: readonly string[]) => string | number,
  keys: readonly string[] = [],
): unknown {
  if (typeof data === 'string' || typeof data === 'number') return change(data, keys);
  if (Array.isArray(data)) return data.map((item) => changeData(item, change, [...keys, '']));
  if (!isObject(data) || typeof data.toJSON === 'function') return data;
  const changed = mapValues(data, (item, key) => changeData(item, change, [...keys, key]));
  return Object.fromEntries(Object.entries(changed).map(([key, item]) => [change(key, []), item]));
}
