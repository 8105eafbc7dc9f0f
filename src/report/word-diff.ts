import { diffArrays } from 'diff';

export interface Piece {
  kind: 'same' | 'removed' | 'added';
  text: string;
}

/** Whole lines that are the same on both sides, or lines that changed, cut into pieces. */
export type Block = { lines: string[] } | { pieces: Piece[] };

// A diff costs the length of the text times the number of edits. With these bounds it is linear, and what lies past
// them is shown as replaced whole.
const MOST_LINE_EDITS = 1000;
const MOST_WORD_EDITS = 400;
const MOST_TEXT_BY_WORD = 100_000;
// Each token and each changed line costs an object or more, so these bound the memory.
const MOST_TOKENS = 800_000;
const MOST_LINES_BY_WORD = 50_000;

const LINES = /[^\n]*\n|[^\n]+/g;
const WORDS = /[\p{Ideographic}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}_]{1,200}| +|./gsu;

/** Compares two texts by line, then the lines that changed by word. */
export function diffText(before: string, after: string): Block[] {
  const blocks: Block[] = [];
  let allowance = MOST_TEXT_BY_WORD;
  for (const run of diffLines(before.match(LINES) ?? [], after.match(LINES) ?? [])) {
    if ('same' in run) {
      blocks.push({ lines: run.same });
      continue;
    }
    const [removed, added] = [run.removed.join(''), run.added.join('')];
    const byWord = allowance > 0 && Math.max(run.removed.length, run.added.length) <= MOST_LINES_BY_WORD;
    blocks.push({ pieces: byWord ? diffWords(removed, added) : replaced(removed, added) });
    allowance -= removed.length + added.length;
  }
  return blocks;
}

type Run = { same: string[] } | { removed: string[]; added: string[] };

/** Where as many lines came as went, each is compared with the one in its place. */
function diffLines(before: string[], after: string[]): Run[] {
  return diffTokens(before, after, MOST_LINE_EDITS).flatMap((run): Run[] => {
    if ('same' in run || run.removed.length !== run.added.length || run.added.length > MOST_LINES_BY_WORD) return [run];
    const runs: Run[] = [];
    for (const [index, line] of run.removed.entries()) {
      const last = runs.at(-1);
      if (line !== run.added[index]) runs.push({ removed: [line], added: [run.added[index] as string] });
      else if (last && 'same' in last) last.same.push(line);
      else runs.push({ same: [line] });
    }
    return runs;
  });
}

function diffWords(before: string, after: string): Piece[] {
  if (before === '' || after === '') return replaced(before, after);
  const runs = diffTokens(before.match(WORDS) ?? [], after.match(WORDS) ?? [], MOST_WORD_EDITS);
  const pieces: Piece[] = [];
  let [removed, added] = ['', ''];
  for (const [index, run] of runs.entries()) {
    if (!('same' in run)) {
      removed += run.removed.join('');
      added += run.added.join('');
      continue;
    }
    const text = run.same.join('');
    // Changed words with only a space between them read better as one changed phrase.
    if (text === ' ' && changesWords(runs[index - 1]) && changesWords(runs[index + 1])) {
      removed += text;
      added += text;
    } else {
      pieces.push(...replaced(removed, added), { kind: 'same', text });
      [removed, added] = ['', ''];
    }
  }
  return [...pieces, ...replaced(removed, added)];
}

function changesWords(run: Run | undefined): boolean {
  return run !== undefined && 'removed' in run && [run.removed, run.added].some((side) => /\S/.test(side.join('')));
}

export function replaced(removed: string, added: string): Piece[] {
  const pieces: Piece[] = [
    { kind: 'removed', text: removed },
    { kind: 'added', text: added },
  ];
  return pieces.filter(({ text }) => text !== '');
}

function diffTokens(before: string[], after: string[], maxEditLength: number): Run[] {
  const changes = before.length + after.length > MOST_TOKENS ? undefined : diffArrays(before, after, { maxEditLength });
  if (changes === undefined) return betweenCommonEnds(before, after);
  const runs: Run[] = [];
  for (const change of changes) {
    const last = runs.at(-1);
    const side = change.added ? 'added' : 'removed';
    if (!change.added && !change.removed) runs.push({ same: change.value });
    else if (last && side in last) Object.assign(last, { [side]: change.value });
    else runs.push({ removed: [], added: [], [side]: change.value });
  }
  return runs;
}

/** For too many edits to follow: all that lies between the common start and the common end is one change. */
function betweenCommonEnds(before: string[], after: string[]): Run[] {
  const shorter = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shorter && before[start] === after[start]) start += 1;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end += 1;
  const runs: Run[] = [
    { same: before.slice(0, start) },
    { removed: before.slice(start, before.length - end), added: after.slice(start, after.length - end) },
    { same: before.slice(before.length - end) },
  ];
  return runs.filter((run) => !('same' in run) || run.same.length > 0);
}
