import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rowsOf } from '../../src/report/diff-rows.js';
import { diffText } from '../../src/report/word-diff.js';
import { promptChange } from './samples.js';

const text = fc.string({ unit: fc.constantFrom('a', 'bc', ' ', '\n', '\r', '\t', '.', '😀', '语'), maxLength: 30 });
const side = (blocks, other) =>
  blocks.flatMap(
    (block) => block.lines ?? block.pieces.filter(({ kind }) => kind !== other).map((piece) => piece.text),
  );

test('a diff holds both texts whole', () => {
  const holdsBoth = fc.property(text, text, (before, after) => {
    const blocks = diffText(before, after);
    expect([side(blocks, 'added').join(''), side(blocks, 'removed').join('')]).toEqual([before, after]);
  });
  fc.assert(holdsBoth, { seed: 1, numRuns: 1000 });
});

test('any edit leaves a mark that can be seen', () => {
  const isVisible = fc.property(text, text, text, text, (start, removed, added, end) => {
    fc.pre(removed !== added);
    const rows = rowsOf(promptChange(start + removed + end, start + added + end), { lines: 2, margin: 60, size: 4000 });
    const marks = rows.flatMap((row) => row.pieces ?? []).filter(({ kind }) => kind !== 'same');
    expect(marks.map((piece) => piece.text).join('')).toMatch(/\S/);
  });
  fc.assert(isVisible, { seed: 1, numRuns: 1000 });
});

test('half a million changed lines make one change, not an object for each', () => {
  const [before, after] = ['a\nb\n', 'a\nc\n'].map((lines) => lines.repeat(250_000));
  expect(diffText(before, after).map((block) => block.lines ?? block.pieces.length)).toEqual([['a\n'], 2]);
});
