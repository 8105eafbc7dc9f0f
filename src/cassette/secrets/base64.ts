import { countBelow } from '../../support/count-below.js';
import { endOf, Runs } from './runs.js';
import { type Finder, replaceSpans, type Span } from './spans.js';

/** What the shortest secret that is searched for takes in base64. */
const SHORTEST_RUN = 11;
const BASE64 = new Runs(/[\w+/-]/, SHORTEST_RUN);
/** A line break before `--` belongs to an upload's boundary. */
const LINE_END = /\r?\n(?!--)/y;
const BASE64_WRAP = new RegExp(`${LINE_END.source}(?=[\\w+/-])`, 'y');
const PADDING = /={1,2}/y;
const WRAP_WIDTHS = new Set([60, 64, 76]);

/** Runs up to this length are first searched together, this many at a time. */
const LONGEST_SCREENED = 1000;
const BATCH = 4000;
/** Parts what is decoded from one run from the next. It is in no secret, token or escape. */
const DIVIDER = 1;

type Run = Omit<Span, 'text'>;

/** What follows a value in its run is encoded again, so that the run still decodes. */
export function findInBase64(text: string, find: Finder, canonical: boolean): Span[] {
  const spans: Span[] = [];
  const search = (run: Run): Span[] => findInRun(text, run, find, canonical);
  for (let runs = nextRuns(text, 0); runs.length > 0; runs = nextRuns(text, (runs.at(-1) as Run).end)) {
    for (const run of worthSearching(text, runs, find)) {
      const inSegments = pathSegmentsOf(text, run).flatMap(search);
      spans.push(...(inSegments.length > 0 ? inSegments : search(run)));
    }
  }
  return spans;
}

/**
 * Every long key, id and URL in a service's reply is a run, and hardly any hides a value. One search of all that they
 * decode to tells which do, at a fraction of the cost of a search for each.
 */
function worthSearching(text: string, runs: Run[], find: Finder): Run[] {
  // The character before a run decides whether it is a path.
  const keyOf = ({ start, end }: Run): string => text.slice(Math.max(start - 1, 0), end);
  const isShort = ({ start, end }: Run): boolean => end - start <= LONGEST_SCREENED;
  const distinct = [...new Map(runs.filter(isShort).map((run) => [keyOf(run), run])).values()];
  // A run and its segments are each decoded four times, to three bytes for four characters.
  const bytes = Buffer.allocUnsafe(distinct.reduce((room, { start, end }) => room + 7 * (end - start), 0));
  let size = 0;
  const offsets = distinct.map((run) => {
    const offset = size;
    for (const part of [run, ...pathSegmentsOf(text, run)]) {
      for (const start of alignmentsOf(part)) {
        size += bytes.write(text.slice(start, part.end), size, 'base64');
        size = bytes.writeUInt8(DIVIDER, size);
      }
    }
    return offset;
  });
  const found = size === 0 ? [] : find(bytes.toString('latin1', 0, size));
  const hits = new Set(found.map(({ start }) => keyOf(distinct[countBelow(offsets, start + 1) - 1] as Run)));
  return runs.filter((run) => !isShort(run) || (hits.size > 0 && hits.has(keyOf(run))));
}

/** Letters in front of the base64 shift its groups of four. */
function alignmentsOf({ start, end }: Run): number[] {
  return [start, start + 1, start + 2, start + 3].filter((shifted) => end - shifted >= SHORTEST_RUN);
}

/** A run that goes on from a host or a port is a path, whose slashes are no part of any base64. */
function pathSegmentsOf(text: string, { start, end }: Run): Run[] {
  const isPath = /[.:]/.test(text.charAt(start - 1)) && /^[\w-]{0,24}\//.test(text.slice(start, start + 25));
  const segments = isPath ? [...text.slice(start, end).matchAll(/[^/]+/g)] : [];
  return segments.map(({ 0: segment, index }) => ({ start: start + index, end: start + index + segment.length }));
}

function findInRun(text: string, run: Run, find: Finder, canonical: boolean): Span[] {
  for (const start of alignmentsOf(run)) {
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
    // Some encoders end a full last line, and a stand-in need not fill it as its secret did.
    const end = canonical ? endOf(LINE_END, text, run.end) : run.end;
    return [{ start: start + kept, end, text: encoded.slice(kept) }];
  }
  return [];
}

function nextRuns(text: string, from: number): Run[] {
  const runs: Run[] = [];
  for (let run = nextRun(text, from); run && runs.push(run) < BATCH; ) run = nextRun(text, run.end);
  return runs;
}

function nextRun(text: string, from: number): Run | undefined {
  const start = BASE64.nextStart(text, from);
  if (start === undefined) return undefined;
  let line = start;
  let end = BASE64.endFrom(text, line);
  while (WRAP_WIDTHS.has(end - line) && endOf(BASE64_WRAP, text, end) > end) {
    line = endOf(BASE64_WRAP, text, end);
    end = BASE64.endFrom(text, line);
  }
  return { start, end: endOf(PADDING, text, end) };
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
