import { plainFragment } from '../support/terminal-text.js';
import type { FixtureReport } from './model.js';
import { isNotable, shorten } from './wording.js';

export interface TerminalOptions {
  color: boolean;
}

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
type Style = keyof typeof CODES;

const STATUSES: Record<FixtureReport['status'], [word: string, style: Style]> = {
  passed: ['PASS', 'green'],
  failed: ['FAIL', 'red'],
  updated: ['UPDATED', 'yellow'],
  recorded: ['RECORDED', 'green'],
  unchanged: ['UNCHANGED', 'green'],
  changed: ['CHANGED', 'yellow'],
  added: ['ADDED', 'green'],
  removed: ['REMOVED', 'red'],
  renamed: ['RENAMED', 'cyan'],
};

export function paint(style: Style, text: string, { color }: TerminalOptions): string {
  return color && text !== '' ? `\u001b[${CODES[style]}m${text}\u001b[0m` : text;
}

/** A name or a path, kept to the line that it is put in. */
export function inline(text: string): string {
  return plainFragment(shorten(text, 500)).replaceAll('\n', '\\n');
}

export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** `PASS name`, or another status with the name and the file. */
export function statusLine(fixture: FixtureReport, options: TerminalOptions): string {
  const [word, style] = STATUSES[fixture.status];
  const line = `${paint(style, word, options)} ${inline(fixture.name)}`;
  if (!isNotable(fixture)) return line;
  const from = fixture.renamedFrom === undefined ? '' : `${fixture.renamedFrom} → `;
  return `${line}\n  ${paint('dim', `in ${inline(from + fixture.file)}`, options)}`;
}

export function nextLine({ next }: Pick<FixtureReport, 'next'>, options: TerminalOptions): string[] {
  return next === undefined ? [] : [`  Next: ${paint('cyan', plainFragment(next).replaceAll('\n', '\\n'), options)}`];
}
