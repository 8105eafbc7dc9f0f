import { countBelow } from '../../support/count-below.js';
import { findInBase64 } from './base64.js';
import { apartFrom, byPlace, type Finder, type Span, withoutOverlaps } from './spans.js';

interface Unescaped {
  text: string;
  /** The offset in the escaped text of an offset in `text`. */
  sourceOf(offset: number): number;
}

const DEEPEST_ESCAPING = 5;
const DEEPEST_BASE64 = 2;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|["'\\/bfnrt])|%[\da-fA-F]{2}|&(?:amp|lt|gt|quot|apos|#\d{2,3}|#x[\da-fA-F]{2});/g;
const NAMED_ESCAPES = new Map(
  Object.entries({ b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" }),
);

/** Finds values under any mix of JSON, percent and HTML escaping, and inside base64 at any alignment. */
export function findEncoded(text: string, find: Finder, base64: 'as-written' | 'canonical' = 'as-written'): Span[] {
  const search = (layer: string, escaping: number, wrapping: number): Span[] => {
    const inner = escaping < DEEPEST_ESCAPING ? unescapeOnce(layer) : undefined;
    if (inner) return find(layer).concat(search(inner.text, escaping + 1, wrapping).map(liftTo(layer, inner)));
    if (wrapping === DEEPEST_BASE64) return find(layer);
    return find(layer).concat(findInBase64(layer, (bytes) => search(bytes, 0, wrapping + 1), base64 === 'canonical'));
  };
  return search(text, 0, 0);
}

/**
 * Finds syntax, such as `"password": "…"`, in text and in what is quoted or percent-encoded inside it. The outermost
 * reading wins, since unescaping turns a value's own quotes and ampersands into delimiters.
 */
export function findNested<S extends Span>(text: string, find: Finder<S>, depth = 0): S[] {
  const outer = withoutOverlaps(find(text));
  const inner = depth < DEEPEST_ESCAPING ? unescapeOnce(text) : undefined;
  if (!inner) return outer;
  const deeper = findNested(inner.text, find, depth + 1).map(liftTo(text, inner));
  return outer.concat(apartFrom(outer, deeper)).sort(byPlace);
}

/** The forms that a value takes while the text around it is unescaped, as characters and as UTF-8 bytes. */
export function spellingsOf(value: string): Set<string> {
  const spellings = new Set([value, Buffer.from(value).toString('latin1')]);
  for (const spelling of spellings) {
    spellings.add(spelling.replaceAll(' ', '+'));
    spellings.add(unescapeOnce(spelling)?.text ?? spelling);
  }
  return spellings;
}

/** Each text is searched for positions and then for values, so the last one is kept for the second search. */
let lastUnescaped: { source: string; inner: Unescaped } | undefined;

function unescapeOnce(source: string): Unescaped | undefined {
  if (lastUnescaped?.source === source) return lastUnescaped.inner;
  const text = source.replace(ESCAPE, characterOf);
  if (text.length === source.length) return undefined;
  // Offsets are wanted only where something was found, which is seldom.
  let offsets: Unescaped['sourceOf'] | undefined;
  const sourceOf = (offset: number): number => {
    offsets ??= offsetsIn(source);
    return offsets(offset);
  };
  lastUnescaped = { source, inner: { text, sourceOf } };
  return lastUnescaped.inner;
}

function offsetsIn(source: string): Unescaped['sourceOf'] {
  const places: number[] = [];
  const savings = [0];
  let saved = 0;
  for (const { 0: sequence, index } of source.matchAll(ESCAPE)) {
    places.push(index - saved);
    saved += sequence.length - 1;
    savings.push(saved);
  }
  return (offset) => offset + (savings[countBelow(places, offset)] ?? 0);
}

function characterOf(sequence: string): string {
  if (sequence.length === 2) return NAMED_ESCAPES.get(sequence.charAt(1)) ?? sequence.charAt(1);
  const body = sequence[0] === '&' ? sequence.slice(1, -1) : sequence.slice(1);
  const hex = sequence[0] === '%' ? body : /^(?:u|#x)(.+)/.exec(body)?.[1];
  if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
  return body[0] === '#' ? String.fromCharCode(Number(body.slice(1))) : (NAMED_ESCAPES.get(body) ?? body);
}

/** Moves a span out to the escaped text, spelling each symbol of its replacement as the replaced text spelt it. */
function liftTo(source: string, inner: Unescaped): <S extends Span>(span: S) => S {
  return (span) => {
    const replaced = inner.text.slice(span.start, span.end);
    const text = span.text.replace(/[^\w.-]/g, (symbol) => {
      const at = replaced.indexOf(symbol);
      return at === -1 ? symbol : source.slice(inner.sourceOf(span.start + at), inner.sourceOf(span.start + at + 1));
    });
    return { ...span, start: inner.sourceOf(span.start), end: inner.sourceOf(span.end), text };
  };
}
