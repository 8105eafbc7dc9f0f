import { type Finder, replaceSpans, type Span } from './spans.js';

/** What the shortest secret that is searched for takes in base64. */
const SHORTEST_RUN = 11;
const IN_ALPHABET = Array.from({ length: 256 }, (_, code) => /[\w+/-]/.test(String.fromCharCode(code)));
const BASE64_LINE = /[\w+/-]*/y;
const BASE64_WRAP = /\r?\n(?=[\w+/-])/y;
const PADDING = /={1,2}/y;
const WRAP_WIDTHS = new Set([60, 64, 76]);

/** A run that holds a value is encoded again whole, so that it still decodes. */
export function findInBase64(text: string, find: Finder, canonical: boolean): Span[] {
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
  const start = startOfRun(text, from);
  if (start === undefined) return undefined;
  let line = start;
  let end = endOf(BASE64_LINE, text, line);
  while (WRAP_WIDTHS.has(end - line) && endOf(BASE64_WRAP, text, end) > end) {
    line = endOf(BASE64_WRAP, text, end);
    end = endOf(BASE64_LINE, text, line);
  }
  return { start, end: endOf(PADDING, text, end) };
}

/** Tests each stretch from its far end, so that most of a text's characters are never read. */
function startOfRun(text: string, from: number): number | undefined {
  for (let start = from; start + SHORTEST_RUN <= text.length; ) {
    let at = start + SHORTEST_RUN - 1;
    while (at >= start && IN_ALPHABET[text.charCodeAt(at)]) at -= 1;
    if (at < start) return start;
    start = at + 1;
  }
  return undefined;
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
