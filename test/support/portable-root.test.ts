import fc from 'fast-check';
import { expect, it } from 'vitest';
import { hideRoot, hideRootInText, restoreRoot, restoreRootInText } from '../../src/support/portable-root.js';

it.each([
  ['/tmp/a', '/tmp/a', '<root>'],
  ['/tmp/a', 'read "/tmp/a/x.txt" in /tmp/a.', 'read "<root>/x.txt" in <root>.'],
  ['/tmp/a', String.raw`{"log":"one\n/tmp/a/x"}`, String.raw`{"log":"one\n<root>/x"}`],
  ['/tmp/a b', 'file:///tmp/a%20b/x.js', 'file://<root>/x.js'],
  ['/tmp/a', 'http://h/?path=%2Ftmp%2Fa%2Fx&n=1', 'http://h/?path=%3Croot%3E%2Fx&n=1'],
  ['/tmp/$&(a)', '/tmp/$&(a)/x', '<root>/x'],
  ['/tmp/a', 'use <root> or <root~>', 'use <root~> or <root~~>'],
  ['/tmp/a', '<root><file>/tmp/a/x</file></root>', '<root><file><root~>/x</file></root>'],
])('under %s, %s is stored as %s and comes back', (root, text, stored) => {
  expect(hideRootInText(text, root)).toBe(stored);
  expect(restoreRootInText(stored, root)).toBe(text);
});

it.each([
  ['/tmp/a', '/tmp/ab /tmp/a-b /tmp/a.bak /tmp/aé file:///tmp/a%20b %2Ftmp%2Fab'],
  ['/app', 'https://x/app https://app/x /srv/app ./app ~/app http://[::1]/app https%3A%2F%2Fapp'],
  ['/', '/etc/hosts file:///x'],
  ['C:\\', 'C:\\x'],
  ['/root', '<root>\n  <a/>\n</root>'],
])('under %s, %s is left alone', (root, text) => {
  expect(hideRootInText(text, root)).toBe(text);
  expect(restoreRootInText(text, root)).toBe(text);
});

it('stores Windows paths as they would be stored elsewhere', () => {
  const root = String.raw`C:\my work\app`;
  const spellings = [`${root}\\a\\b.txt`, 'C:/my work/app/a/b.txt', JSON.stringify(`${root}\\a\\b.txt`).slice(1, -1)];
  expect(hideRoot(spellings, root)).toEqual(spellings.map(() => '<root>/a/b.txt'));
  expect(hideRootInText('file:///C:/my%20work/app/a', root)).toBe('file://<root>/a');
  expect(restoreRoot({ '<root>/a': 'file://<root>/a' }, root)).toEqual({
    'C:/my work/app/a': 'file:///C:/my%20work/app/a',
  });
});

it('gives back any text exactly', () => {
  const parts = [
    '/root',
    '<root>',
    '<root~>',
    '</root>',
    '<root',
    '<',
    '>',
    '~',
    '/',
    ' ',
    'x',
    'file://',
    '%2Froot',
    '%3Croot%3E',
    '%3C%2Froot%3E',
    '%3C',
    '%3E',
  ];
  const texts = fc.array(fc.constantFrom(...parts)).map((list) => list.join(''));
  fc.assert(
    fc.property(texts, (text) => restoreRootInText(hideRootInText(text, '/root'), '/root') === text),
    { seed: 1, numRuns: 5000 },
  );
});
