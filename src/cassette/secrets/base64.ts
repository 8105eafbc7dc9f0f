import { type Finder, replaceSpans, type Span } from './spans.js';

/** What the shortest secret that is searched for takes in base64. */
const SHORTEST_RUN = 11;
const IN_ALPHABET = Array.from({ length: 256 }, (_, code) => /[\w+/-]/.test(String.fromCharCode(code)));
const BASE64_LINE = /[\w+/-]*/y;
const BASE64_WRAP = /\r?\n(?=[\w+/-])/y;
const PADDING = /={1,2}/y;
const WRAP_WIDTHS = new Set([60, 64, 76]);

type Run = Omit<Span, 'text'>;

/** What follows a value in its run is encoded again, so that the run still decodes. */
export function findInBase64(text: string, find: Finder, canonical: boolean): Span[] {
  const spans: Span[] = [];
  const search = (run: Run): Span[] => findInRun(text, run, find, canonical);
  for (let run = nextRun(text, 0); run; run = nextRun(text, run.end)) {
    const inSegments = pathSegmentsOf(text, run).flatMap(search);
    spans.push(...(inSegments.length > 0 ? inSegments : search(run)));
  }
  return spans;
}

/** A run that goes on from a host or a port is a path, whose slashes are no part of any base64. */
function pathSegmentsOf(text: string, { start, end }: Run): Run[] {
  const isPath = /[.:]/.test(text.charAt(start - 1)) && /^[\w-]{0,24}\//.test(text.slice(start, start + 25));
  const segments = isPath ? [...text.slice(start, end).matchAll(/[^/]+/g)] : [];
  return segments.map(({ 0: segment, index }) => ({ start: start + index, end: start + index + segment.length }));
}

function findInRun(text: string, run: Run, find: Finder, canonical: boolean): Span[] {
  // Letters in front of the base64 shift its groups of four.
  for (let start = run.start; start < run.start + 4 && run.end - start >= SHORTEST_RUN; start += 1) {
    const written = text.slice(start, run.end);
    const bytes = Buffer.from(written, 'base64').toString('latin1');
    const found = find(bytes);
    if (found.length === 0) continue;
    const changed = replaceSpans(bytes, found);
    if (changed === bytes && !canonical) return [];
    const buffer = Buffer.from(changed, 'latin1');
    const isToken = /[./]/.test(text.charAt(run.start - 1)) || text[run.end] === '.';
    const encoded = canonical ? buffer.toString('base64url') : encodeLike(written, buffer, isToken);
    const firstChange = found.reduce((first, span) => Math.min(first, span.start), bytes.length);
    const kept = written.includes('\n') ? 0 : Math.floor(firstChange / 3) * 4;
    return [{ start: start + kept, end: run.end, text: encoded.slice(kept) }];
  }
  return [];
}

function nextRun(text: string, from: number): Run | undefined {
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
