import { spellOut } from '../support/terminal-text.js';
import type { Difference } from './model.js';
import { type Block, diffText, type Piece, replaced } from './word-diff.js';
import { count, wholeCharacter } from './wording.js';

/** A part of a diff as it is shown: text, with no final newline, or a note of what was left out. */
export type Row = { pieces: Piece[] } | { note: string };

/** How much of a diff a reporter shows. */
export interface Room {
  /** Unchanged lines on each side of a change. */
  lines: number;
  /** Unchanged characters on each side of a change within a line. */
  margin: number;
  /** Characters in all. */
  size: number;
}

const ONE_LINE = 72;
const INVISIBLE = /^[\s\p{Cf}]+$/u;
const SYMBOLS: Record<string, string> = { ' ': '·', '\t': '→', '\n': '↵\n' };
const diffs = new WeakMap<Difference, Block[]>();

/** The whole diff of a difference's values, worked out once for all reporters. */
function blocksOf(difference: Difference): Block[] {
  const blocks = diffs.get(difference) ?? diffValues(difference.expected, difference.actual);
  diffs.set(difference, blocks);
  return blocks;
}

/** The pieces of every line that changed. */
export function piecesOf(difference: Difference): Piece[] {
  return blocksOf(difference).flatMap((block) => ('pieces' in block ? block.pieces : []));
}

/** The diff of a difference's values, trimmed to what surrounds each change. */
export function rowsOf(difference: Difference, room: Room): Row[] {
  const blocks = blocksOf(difference);
  if (blocks.every((block) => 'lines' in block)) return [];
  const rows: Row[] = [];
  let left = room.size;
  for (const [index, block] of blocks.entries()) {
    if (left <= 0 && 'pieces' in block) {
      const rest = blocks.slice(index).filter((later) => 'pieces' in later);
      return [...rows, { note: `${count(rest.length, 'more change')} not shown` }];
    }
    const [first, last] = [index === 0, index === blocks.length - 1];
    for (const row of 'lines' in block ? context(block.lines, first, last, room) : change(block.pieces, room)) {
      rows.push(row);
      left -= 'pieces' in row ? row.pieces.reduce((sum, { text }) => sum + text.length, 10) : 0;
    }
  }
  return rows;
}

export function isChanged(pieces: Piece[]): boolean {
  return pieces.some(({ kind }) => kind !== 'same');
}

/** The pieces of one side of a row; none where that side has no such lines. */
export function sideOf(pieces: Piece[], side: 'removed' | 'added'): Piece[] {
  return pieces.filter(({ kind }) => kind === 'same' || kind === side);
}

function diffValues(before: unknown, after: unknown): Block[] {
  const texts = asTexts(before, after);
  // A number, a flag or a value that changed its type has no parts worth comparing.
  const whole = typeof before !== typeof after || (typeof before !== 'string' && typeof before !== 'object');
  return whole && texts[0] !== texts[1] ? [{ pieces: replaced(...texts) }] : diffText(...texts);
}

/** Text is shown as it is only beside other text, so that `"1"` against `1`, or an empty string, can be seen. */
function asTexts(before: unknown, after: unknown): [string, string] {
  const both = (show: (value: unknown) => string): [string, string] => [
    before === undefined ? '' : show(before),
    after === undefined ? '' : show(after),
  ];
  const isText = (value: unknown) => value === undefined || (typeof value === 'string' && value !== '');
  if (isText(before) && isText(after)) return both(String);
  const compact = both((value) => JSON.stringify(value));
  return compact.every((text) => text.length <= ONE_LINE) ? compact : both((value) => JSON.stringify(value, null, 2));
}

function context(lines: string[], first: boolean, last: boolean, room: Room): Row[] {
  const row = (line: string): Row => ({
    pieces: [{ kind: 'same', text: clip(line.replace(/\r?\n$/, ''), room.margin * 2, 0) }],
  });
  const [head, tail] = [first ? 0 : room.lines, last ? 0 : room.lines];
  const hidden = lines.length - head - tail;
  if (hidden <= 1) return lines.map(row);
  const note = { note: count(hidden, 'unchanged line') };
  return [...lines.slice(0, head).map(row), note, ...lines.slice(lines.length - tail).map(row)];
}

function change(pieces: Piece[], room: Room): Row[] {
  const shown: Piece[] = [];
  let left = room.size;
  for (const [index, { kind, text }] of pieces.entries()) {
    const [first, last] = [index === 0, index === pieces.length - 1];
    if (kind !== 'same') {
      shown.push({ kind, text: clip(reveal(text), room.size / 4, room.margin) });
    } else if (left <= 0 && !last) {
      const rest = pieces.slice(index).filter((later) => later.kind === 'same');
      return [{ pieces: shown }, { note: `about ${count(rest.length, 'more change')} in these lines not shown` }];
    } else {
      shown.push({ kind, text: clip(text, first ? 0 : room.margin, last ? 0 : room.margin) });
    }
    left -= shown.at(-1)?.text.length ?? 0;
  }
  return [{ pieces: withoutFinalNewline(shown) }];
}

/** A row ends its own line. Where only one side has the final newline, that is the change, and it is marked. */
function withoutFinalNewline(pieces: Piece[]): Piece[] {
  const ends = [sideOf(pieces, 'removed').at(-1), sideOf(pieces, 'added').at(-1)];
  const oneSided = ends.some((end) => end !== undefined && !end.text.endsWith('\n'));
  return pieces.map((piece) => {
    if (!ends.includes(piece) || (piece.kind === 'same' && ends[0] !== ends[1])) return piece;
    const text = oneSided ? piece.text.replace(/↵?\n$/, '↵') : piece.text.replace(/\r?\n$/, '');
    return { kind: piece.kind, text };
  });
}

/** A change that would otherwise show as nothing is drawn with symbols. */
function reveal(text: string): string {
  return INVISIBLE.test(text) ? text.replace(/./gsu, (character) => SYMBOLS[character] ?? spellOut(character)) : text;
}

function clip(text: string, head: number, tail: number): string {
  const hidden = text.length - head - tail;
  if (hidden <= 30) return text;
  const start = text.slice(0, wholeCharacter(text, head));
  const end = text.slice(wholeCharacter(text, text.length - tail));
  return `${start}${head > 0 && tail > 0 ? ` …${count(hidden, 'character')}… ` : '…'}${end}`;
}
