import { countBelow } from '../../support/count-below.js';
import { endOf } from './runs.js';

/** A text with one layer of JSON, percent and HTML escaping taken off. */
export interface Unescaped {
  text: string;
  /** The offset in the escaped text of an offset in `text`. */
  sourceOf(offset: number): number;
}

const DEEPEST_ESCAPING = 5;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|["'\\/bfnrt])|%[\da-fA-F]{2}|&(?:amp|lt|gt|quot|apos|#\d{2,3}|#x[\da-fA-F]{2});/y;
const NAMED_ESCAPES = new Map(
  Object.entries({ b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }),
);
/** In UTF-16. */
const UNIT_BYTES = 2;

/** Each text is searched for positions and then for values, so the last one is kept for the second search. */
let last: { source: string; layers: Unescaped[] } | undefined;

/** The readings of a text under its escaping, each unescaped from the one before. */
export function layersUnder(source: string): Unescaped[] {
  if (last?.source === source) return last.layers;
  const layers: Unescaped[] = [];
  for (let layer = unescapeOnce(source); layer && layers.push(layer) < DEEPEST_ESCAPING; ) {
    layer = unescapeOnce(layer.text);
  }
  if (layers.length > 0) last = { source, layers };
  return layers;
}

/** JSON text has an escape every few words, so the work is done in place, without a string for each. */
function unescapeOnce(source: string): Unescaped | undefined {
  let units: Buffer | undefined;
  let [size, copied] = [0, 0];
  const copyUpTo = (end: number): void => {
    units?.copyWithin(size, copied * UNIT_BYTES, end * UNIT_BYTES);
    size += (end - copied) * UNIT_BYTES;
  };
  forEachEscape(source, (start, end) => {
    units ??= Buffer.from(source, 'utf16le');
    copyUpTo(start);
    size = units.writeUInt16LE(codeOf(source, start, end), size);
    copied = end;
  });
  if (!units) return undefined;
  copyUpTo(source.length);
  return { text: units.toString('utf16le', 0, size), sourceOf: offsetsIn(source) };
}

/** Offsets are wanted only where something was found, which is seldom. */
function offsetsIn(source: string): Unescaped['sourceOf'] {
  const places: number[] = [];
  const savings = [0];
  const note = (start: number, end: number): void => {
    const saved = savings.at(-1) as number;
    places.push(start - saved);
    savings.push(saved + end - start - 1);
  };
  return (offset) => {
    if (places.length === 0) forEachEscape(source, note);
    return offset + (savings[countBelow(places, offset)] as number);
  };
}

function forEachEscape(source: string, found: (start: number, end: number) => void): void {
  const next = (symbol: string, from: number): number => {
    const at = source.indexOf(symbol, from);
    return at === -1 ? source.length : at;
  };
  let [backslash, percent, ampersand] = [-1, -1, -1];
  for (let from = 0; ; ) {
    if (backslash < from) backslash = next('\\', from);
    if (percent < from) percent = next('%', from);
    if (ampersand < from) ampersand = next('&', from);
    const start = Math.min(backslash, percent, ampersand);
    if (start === source.length) return;
    const end = endOf(ESCAPE, source, start);
    if (end > start) found(start, end);
    from = Math.max(end, start + 1);
  }
}

function codeOf(source: string, start: number, end: number): number {
  const symbol = source[start];
  const body = source.slice(start + 1, symbol === '&' ? end - 1 : end);
  if (body.length === 1) return (NAMED_ESCAPES.get(body) ?? body).charCodeAt(0);
  const hex = symbol === '%' ? body : /^(?:u|#x)(.+)/.exec(body)?.[1];
  if (hex) return Number.parseInt(hex, 16);
  return body[0] === '#' ? Number(body.slice(1)) : (NAMED_ESCAPES.get(body) as string).charCodeAt(0);
}
