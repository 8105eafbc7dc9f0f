import { isUtf8 } from 'node:buffer';
import { tooDeep } from '../../support/limits.js';
import { tryParseJson } from '../../support/try-parse-json.js';
import type { HeaderPairs } from '../exchange.js';
import type { StoredBody } from '../format.js';
import { isEventStream } from '../headers.js';
import { isTooDeep, layoutOf, printJson } from './json.js';

/** Text where the bytes are UTF-8, which saves encoding what is about to be decoded. */
export type Content = string | Buffer;

const EVENT_END = /\r\n\r\n|\n\n|\r\r/g;
const LINE_END = /\n/g;

export function storeBody(body: Buffer, headers: HeaderPairs): StoredBody | undefined {
  if (body.length === 0) return undefined;
  if (!isUtf8(body)) return { base64: body.toString('base64') };
  const text = body.toString();
  if (isEventStream(headers)) return { events: splitAfter(text, EVENT_END) };
  const json = tryParseJson(text);
  if (isTooDeep(json)) throw tooDeep();
  const layout = json === undefined ? undefined : layoutOf(json, text);
  if (layout) return { json, ...layout };
  const lines = splitAfter(text, LINE_END);
  return { text: lines.length === 1 ? text : lines };
}

export function contentOf(body: StoredBody | undefined): Content {
  if (body === undefined) return '';
  if ('json' in body) return printJson(body.json, body);
  if ('base64' in body) return Buffer.from(body.base64, 'base64');
  const text = 'events' in body ? body.events : body.text;
  return typeof text === 'string' ? text : text.join('');
}

export function bytesOf(content: Content): Buffer {
  return typeof content === 'string' ? Buffer.from(content) : content;
}

/** `undefined` for bytes that are not UTF-8. */
export function textOf(content: Content): string | undefined {
  if (typeof content === 'string') return content;
  return isUtf8(content) ? content.toString() : undefined;
}

/** How many whole events, or else lines, a stream's text holds. */
export function countEvents(text: string, headers: HeaderPairs): number {
  return text.match(isEventStream(headers) ? EVENT_END : LINE_END)?.length ?? 0;
}

/** Each piece keeps its ending, so that joining them gives the text back. */
function splitAfter(text: string, ending: RegExp): string[] {
  const pieces: string[] = [];
  let start = 0;
  for (const match of text.matchAll(ending)) {
    const end = match.index + match[0].length;
    pieces.push(text.slice(start, end));
    start = end;
  }
  if (start < text.length) pieces.push(text.slice(start));
  return pieces;
}
