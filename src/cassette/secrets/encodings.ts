import { findInBase64 } from './base64.js';
import { layersUnder, type Unescaped } from './escapes.js';
import { apartFrom, byPlace, type Finder, type Span, withoutOverlaps } from './spans.js';

const DEEPEST_BASE64 = 2;

/** Finds values under any mix of JSON, percent and HTML escaping, and inside base64 at any alignment. */
export function findEncoded(text: string, find: Finder, base64: 'as-written' | 'canonical' = 'as-written'): Span[] {
  const search = (layer: string, under: Unescaped[], wrapping: number): Span[] => {
    const [inner] = under;
    if (inner) return find(layer).concat(search(inner.text, under.slice(1), wrapping).map(liftTo(layer, inner)));
    if (wrapping === DEEPEST_BASE64) return find(layer);
    const searchDecoded: Finder = (bytes) => search(bytes, layersUnder(bytes), wrapping + 1);
    return find(layer).concat(findInBase64(layer, searchDecoded, base64 === 'canonical'));
  };
  return search(text, layersUnder(text), 0);
}

/**
 * Finds syntax, such as `"password": "…"`, in text and in what is quoted or percent-encoded inside it. The outermost
 * reading wins, since unescaping turns a value's own quotes and ampersands into delimiters.
 */
export function findNested<S extends Span>(text: string, find: Finder<S>, under = layersUnder(text)): S[] {
  const outer = withoutOverlaps(find(text));
  const [inner] = under;
  if (!inner) return outer;
  const deeper = findNested(inner.text, find, under.slice(1)).map(liftTo(text, inner));
  return outer.concat(apartFrom(outer, deeper)).sort(byPlace);
}

/** The forms that a value takes while the text around it is unescaped, as characters and as UTF-8 bytes. */
export function spellingsOf(value: string): Set<string> {
  const spellings = new Set([value, Buffer.from(value).toString('latin1')]);
  for (const spelling of spellings) {
    spellings.add(spelling.replaceAll(' ', '+'));
    for (const { text } of layersUnder(spelling)) spellings.add(text);
  }
  return spellings;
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
