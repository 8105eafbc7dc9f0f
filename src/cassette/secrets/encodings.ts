/** A stretch of text, and what is to take its place. */
export interface Span {
  start: number;
  end: number;
  text: string;
}

export type Finder<S extends Span = Span> = (text: string) => S[];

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
const BASE64_START = /[\w+/-]{11}/g;
const BASE64_LINE = /[\w+/-]*/y;
const BASE64_WRAP = /\r?\n(?=[\w+/-])/y;
const WRAP_WIDTHS = new Set([60, 64, 76]);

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

/** Where spans overlap the longest wins, and no part of any is left. */
export function replaceSpans(text: string, spans: Span[]): string {
  let result = '';
  let done = 0;
  for (const span of spans.sort(byPlace)) {
    if (span.end <= done && span.start < done) continue;
    result += text.slice(done, Math.max(done, span.start)) + span.text;
    done = span.end;
  }
  return result + text.slice(done);
}

/** The spans that touch none of `taken`. Both lists are in order of place. */
export function apartFrom<S extends Span>(taken: Span[], spans: S[]): S[] {
  let next = 0;
  return spans.filter((span) => {
    while ((taken[next]?.end ?? Infinity) <= span.start) next += 1;
    return (taken[next]?.start ?? Infinity) >= span.end;
  });
}

export function withoutOverlaps<S extends Span>(spans: S[]): S[] {
  let done = 0;
  return spans.sort(byPlace).filter((span) => {
    if (span.start < done) return false;
    done = span.end;
    return true;
  });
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

export function spanOf(match: RegExpExecArray, text: string): Span {
  return { start: match.index, end: match.index + match[0].length, text };
}

function byPlace(one: Span, other: Span): number {
  return one.start - other.start || other.end - one.end;
}

function unescapeOnce(source: string): Unescaped | undefined {
  const places: number[] = [];
  const savings = [0];
  let saved = 0;
  const text = source.replace(ESCAPE, (sequence: string, at: number) => {
    places.push(at - saved);
    saved += sequence.length - 1;
    savings.push(saved);
    return characterOf(sequence);
  });
  if (saved === 0) return undefined;
  return { text, sourceOf: (offset) => offset + (savings[countBelow(places, offset)] ?? 0) };
}

function characterOf(sequence: string): string {
  const body = sequence[0] === '&' ? sequence.slice(1, -1) : sequence.slice(1);
  const hex = sequence[0] === '%' ? body : /^(?:u|#x)(.+)/.exec(body)?.[1];
  if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
  return body[0] === '#' ? String.fromCharCode(Number(body.slice(1))) : (NAMED_ESCAPES.get(body) ?? body);
}

function countBelow(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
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

/** A run that holds a value is encoded again whole, so that it still decodes. */
function findInBase64(text: string, find: Finder, canonical: boolean): Span[] {
  const spans: Span[] = [];
  for (let run = nextRun(text, 0); run; run = nextRun(text, run.end)) {
    // Letters in front of the base64, as in a path, shift its groups of four.
    for (let start = run.start; start < run.start + 4; start += 1) {
      const written = text.slice(start, run.end);
      const bytes = Buffer.from(written, 'base64').toString('latin1');
      const found = find(bytes);
      if (found.length === 0) continue;
      const changed = replaceSpans(bytes, found);
      if (changed === bytes && !canonical) break;
      const buffer = Buffer.from(changed, 'latin1');
      const isToken = text[run.start - 1] === '.' || text[run.end] === '.';
      spans.push({
        start,
        end: run.end,
        text: canonical ? buffer.toString('base64url') : encodeLike(written, buffer, isToken),
      });
      break;
    }
  }
  return spans;
}

function nextRun(text: string, from: number): { start: number; end: number } | undefined {
  BASE64_START.lastIndex = from;
  const start = BASE64_START.exec(text)?.index;
  if (start === undefined) return undefined;
  let line = start;
  let end = endOf(BASE64_LINE, text, line);
  while (WRAP_WIDTHS.has(end - line) && endOf(BASE64_WRAP, text, end) > end) {
    line = endOf(BASE64_WRAP, text, end);
    end = endOf(BASE64_LINE, text, line);
  }
  return { start, end: endOf(/={1,2}/y, text, end) };
}

function endOf(sticky: RegExp, text: string, from: number): number {
  sticky.lastIndex = from;
  return sticky.test(text) ? sticky.lastIndex : from;
}

function encodeLike(model: string, bytes: Buffer, isToken: boolean): string {
  const wrap = /\r?\n/.exec(model);
  const padded = model.endsWith('=');
  const urlSafe =
    /[_-]/.test(model) || (!padded && !wrap && (isToken || model.length % 4 !== 0) && !/[+/]/.test(model));
  const encoded = bytes.toString(urlSafe ? 'base64url' : 'base64');
  const whole = padded ? encoded.padEnd(Math.ceil(encoded.length / 4) * 4, '=') : encoded;
  return wrap ? whole.replace(new RegExp(`.{${wrap.index}}(?=.)`, 'g'), `$&${wrap[0]}`) : whole;
}
