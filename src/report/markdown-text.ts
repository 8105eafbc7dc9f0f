// GitHub acts on @mentions, #references, addresses and :emoji: even after a backslash, and leaves them alone only in
// code. So recorded text is never escaped: whatever is more than a plain word is put in code.
import { shorten } from './wording.js';

const PLAIN_WORD = /^(?:[("']{0,2}[\p{L}\p{N}]+(?:['’/]\p{L}+|(?:[,/]\d+)+)?[)"']{0,2}[.,;:?!…]?|[→…]|)$/u;

/** One line of text. */
export function prose(text: string): string {
  const words = text.trim().split(/\s/);
  const startsList = (word: string, index: number) => index === 0 && /^\d+[.)]/.test(word);
  return words.map((word, index) => (PLAIN_WORD.test(word) && !startsList(word, index) ? word : span(word))).join(' ');
}

/** A name or a path as a code span. */
export function code(text: string): string {
  return span(shorten(text, 300).replaceAll('\n', '\\n') || ' ');
}

export function codeBlock(text: string, language = 'text'): string {
  const lines = breakLongRuns(text);
  const fence = backticksAround(lines, 3);
  return `${fence}${language}\n${lines}\n${fence}`;
}

function span(words: string): string {
  const text = breakLongRuns(words);
  const ticks = backticksAround(text, 1);
  const padding = text.includes('`') ? ' ' : '';
  return `${ticks}${padding}${text}${padding}${ticks}`;
}

function backticksAround(text: string, least: number): string {
  const runs: string[] = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((most, run) => Math.max(most, run.length + 1), least));
}

/** GitHub's parser counts only so many backticks, so a longer run could close the code that holds it. */
function breakLongRuns(text: string): string {
  return text.replace(/`{20}(?=`)/g, '$& ');
}
