import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileNameFor } from '../../src/support/file-name.js';

test('plain words are only joined', () => {
  expect(fileNameFor('approved refund')).toBe('approved-refund');
  expect(fileNameFor('default')).toBe('default');
});

test('awkward names give short, legal and distinct file names', () => {
  const awkward = ['a:b?', 'a/b', 'a b', 'a-b', 'CON', 'con', 'X', 'x', '../up', '', '.', 'é', 'e\u0301', '日本'];
  const long = ['y'.repeat(300), `${'y'.repeat(299)}z`];
  const check = (more) => {
    const names = [...new Set([...awkward, ...long, ...more])];
    const files = names.map(fileNameFor);
    for (const file of files) expect(file).toMatch(/^(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w[\w.-]{0,70}$/);
    expect(new Set(files.map((file) => file.toLowerCase())).size).toBe(names.length);
  };
  fc.assert(fc.property(fc.array(fc.string({ unit: fc.constantFrom(...'aA -_./:') })), check), { seed: 1 });
});
