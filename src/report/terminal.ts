import { plainFragment, plainText } from '../support/terminal-text.js';
import { changeKey, groupChanges } from './changes.js';
import { type Room, type Row, rowsOf } from './diff-rows.js';
import type { Difference, FixtureReport } from './model.js';
import { indent, inline, nextLine, paint, statusLine, type TerminalOptions } from './terminal-style.js';
import type { Piece } from './word-diff.js';
import { count, listSome, shorten } from './wording.js';

const ROOM: Room = { lines: 2, margin: 60, size: 4000 };
const LONGEST_MESSAGE = 8000;
const MOST_DIFFERENCES = 50;

/** The step, the path and the message, then a word diff of the value in which `[-old-]` gives way to `{+new+}`. */
export function formatDifference(difference: Difference, options: TerminalOptions): string {
  const rows = rowsOf(difference, ROOM).flatMap((row) => formatRow(row, options).split('\n'));
  const gutter = paint('dim', '|', options);
  return [heading(difference, options), ...rows.map((line) => `  ${gutter} ${line}`)].join('\n');
}

/** A fixture's status, its error and differences, and the command to run next. */
export function formatFixture(fixture: FixtureReport, options: TerminalOptions): string {
  return fixtureFormatter(options)(fixture);
}

/** Formats fixtures in turn. A change that an earlier one showed is only named. */
export function fixtureFormatter(options: TerminalOptions): (fixture: FixtureReport) => string {
  const shownIn = new Map<string, FixtureReport>();
  return (fixture) => {
    const differences = groupChanges([fixture]).map((change) => change.difference);
    const parts = differences.slice(0, MOST_DIFFERENCES).map((difference) => {
      const key = changeKey(fixture, difference);
      const earlier = shownIn.get(key);
      if (earlier === undefined) shownIn.set(key, fixture);
      if (earlier === undefined || rowsOf(difference, ROOM).length === 0) return formatDifference(difference, options);
      const note = paint('dim', `(the same change as in ${inline(earlier.name)}, above)`, options);
      return `${heading(difference, options)} ${note}`;
    });
    const hidden = differences.length - parts.length;
    if (hidden > 0) parts.push(`… and ${count(hidden, 'more difference')}, which --reporter html or json shows.`);
    return [statusLine(fixture, options), ...parts.map(indent), ...nextLine(fixture, options)].join('\n');
  };
}

/** Each change across the fixtures once, the most important first, with the fixtures that have it. */
export function formatChanges(fixtures: FixtureReport[], options: TerminalOptions): string[] {
  return groupChanges(fixtures).map((change) => {
    const names = change.fixtures.map(({ name }) => inline(name));
    const workflow = inline(change.fixtures[0]?.workflow ?? '');
    const where = `in ${count(names.length, 'fixture')} of ${workflow}: ${listSome(names, 5)}`;
    return `${formatDifference(change.difference, options)}\n  ${paint('dim', where, options)}`;
  });
}

function heading({ step, path, message }: Difference, options: TerminalOptions): string {
  const place = [step === undefined ? '' : `Step ${inline(step)}`, path ? `at ${inline(path)}` : ''];
  const label = place.filter(Boolean).join(', ').replace(/^at/, 'At');
  const text = plainText(shorten(message, LONGEST_MESSAGE)).replaceAll('\n', '\n  ');
  return label === '' ? text : `${paint('bold', `${label}:`, options)} ${text}`;
}

function formatRow(row: Row, options: TerminalOptions): string {
  if ('note' in row) return paint('dim', `… ${row.note}`, options);
  const pieces = row.pieces.filter(({ text }) => text !== '');
  if (pieces.every(({ kind }) => kind !== 'same') && pieces.some(({ text }) => text.includes('\n'))) {
    return pieces.map((piece) => signLines(piece, options)).join('\n');
  }
  // Passages of several lines read better one under the other than run together.
  const apart = (index: number) =>
    pieces[index]?.kind === 'added' &&
    pieces[index - 1]?.kind === 'removed' &&
    /\n./.test(pieces[index - 1]?.text ?? '');
  return pieces.map((piece, index) => (apart(index) ? '\n' : '') + markPiece(piece, options)).join('');
}

/** Several lines that came or went whole take a sign each, as in a patch. */
function signLines({ kind, text }: Piece, options: TerminalOptions): string {
  const [style, sign] = kind === 'removed' ? (['red', '-'] as const) : (['green', '+'] as const);
  const lines = plainFragment(text).split('\n');
  return lines.map((line) => paint(style, `${sign} ${line}`, options)).join('\n');
}

/** Marks are closed on each line, so that any line can be read alone. */
export function markPiece({ kind, text }: Piece, options: TerminalOptions): string {
  if (kind === 'same') return plainFragment(text);
  const mark = (line: string) =>
    kind === 'removed' ? paint('red', `[-${line}-]`, options) : paint('green', `{+${line}+}`, options);
  const lines = plainFragment(text).split('\n');
  return lines.map((line, index) => (line === '' && index === lines.length - 1 ? '' : mark(line || '↵'))).join('\n');
}
