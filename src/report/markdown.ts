import { plainText } from '../support/terminal-text.js';
import { type Change, groupChanges } from './changes.js';
import { isChanged, type Room, type Row, rowsOf, sideOf } from './diff-rows.js';
import { code, codeBlock, prose } from './markdown-text.js';
import type { Coverage, FixtureReport, Report } from './model.js';
import { markPiece } from './terminal.js';
import {
  count,
  coverageSummary,
  headline,
  isNotable,
  KIND_LABELS,
  listSome,
  pathBesideKind,
  shorten,
} from './wording.js';

// A GitHub comment holds 65,536 characters. These shares of it, in bytes, leave room for a header and a link.
const SHARES = { changes: 42_000, fixtures: 10_000, commands: 3000, coverage: 5000 };
const ROOM: Room = { lines: 2, margin: 50, size: 3000 };

/** The `markdown` reporter, for a pull-request comment or a job summary. */
export function renderMarkdown(report: Report): string {
  const notable = report.fixtures.filter(isNotable);
  const commands = [...new Set(notable.flatMap(({ next }) => next ?? []))];
  const sections = [
    `### realm-replay: ${prose(shorten(headline(report), 300))}`,
    ...within(SHARES.changes, groupChanges(notable), formatChange, 'change'),
    ...titled('Fixtures', within(SHARES.fixtures, notable, formatFixture, 'fixture').join('\n')),
    ...titled('Coverage', within(SHARES.coverage, report.coverage ?? [], formatCoverage, 'workflow').join('\n')),
    ...titled('Next', within(SHARES.commands, commands, formatCommand, 'command').join('\n')),
  ];
  return `${plainText(sections.join('\n\n'))}\n`;
}

/** As many items as fit in `bytes`, then a note of how many did not. */
function within<T>(bytes: number, items: T[], format: (item: T) => string, noun: string): string[] {
  const texts: string[] = [];
  let left = bytes;
  for (const item of items) {
    const text = plainText(format(item));
    left -= Buffer.byteLength(text) + 2;
    if (left < 0) break;
    texts.push(text);
  }
  if (texts.length === items.length) return texts;
  const rest = count(items.length - texts.length, `more ${noun}`);
  return [...texts, `\n_${rest} left out to stay under GitHub's size limit. The HTML and JSON reports list them all._`];
}

function titled(title: string, body: string): string[] {
  return body === '' ? [] : [`#### ${title}`, body];
}

function formatChange({ difference, fixtures }: Change): string {
  const { kind, step, message } = difference;
  const path = pathBesideKind(difference);
  const place = [step !== undefined && `in step ${code(step)}`, path && `at ${code(path)}`];
  const [summary = '', ...details] = shorten(message, 2000).split('\n');
  const names = fixtures.map(({ name }) => code(name));
  const where = `${count(names.length, 'fixture')} of ${code(fixtures[0]?.workflow ?? '')}: ${listSome(names, 5)}`;
  const lines = rowsOf(difference, ROOM).flatMap(formatRow);
  return [
    ['####', KIND_LABELS[kind], ...place].filter(Boolean).join(' '),
    prose(summary),
    details.length > 0 && codeBlock(details.join('\n')),
    lines.length > 0 && codeBlock(lines.join('\n'), 'diff'),
    `In ${where}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** GitHub colours whole lines, so the words that changed within a line are marked as well. */
function formatRow(row: Row): string[] {
  if ('note' in row) return [`@@ ${row.note} @@`];
  const partly = row.pieces.some(({ kind, text }) => kind === 'same' && text !== '');
  const lines = (sign: string, side: 'removed' | 'added') => {
    const pieces = sideOf(row.pieces, side);
    const text = pieces.map((piece) => (partly ? markPiece(piece, { color: false }) : piece.text)).join('');
    return pieces.length === 0 ? [] : text.split('\n').map((line) => `${sign} ${line}`);
  };
  return isChanged(row.pieces) ? [...lines('-', 'removed'), ...lines('+', 'added')] : lines(' ', 'added');
}

function formatFixture({ status, name, file, renamedFrom }: FixtureReport): string {
  const from = renamedFrom === undefined ? '' : `${code(renamedFrom)} → `;
  return `- **${status}** ${code(name)} (${from}${code(file)})`;
}

function formatCommand(command: string): string {
  return codeBlock(shorten(command, 1000), 'sh');
}

function formatCoverage(coverage: Coverage): string {
  const choices = coverage.missedChoices.map(({ step, choice }) => `${step}=${choice}`);
  const missed = (label: string, names: string[]) =>
    names.length === 0 ? '' : `\n  - ${label}: ${listSome(names.map(code), 20)}`;
  const summary = `- ${code(coverage.workflow)}: ${coverageSummary(coverage)}`;
  return summary + missed('Steps not reached', coverage.missedSteps) + missed('Gate choices not taken', choices);
}
