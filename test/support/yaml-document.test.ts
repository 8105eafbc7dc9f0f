import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { parseYaml, readYaml } from '../../src/support/yaml-document.js';
import { createProject } from '../helpers/project.js';

const nested = (depth, inside = '') => '['.repeat(depth) + inside + ']'.repeat(depth);

describe('values', () => {
  it.each([
    ['a: 2026-01-28\nb: no\nc: ~', { a: '2026-01-28', b: 'no', c: null }],
    ['a: &a { x: 1, y: 1 }\nb: { <<: *a, y: 2 }', { a: { x: 1, y: 1 }, b: { x: 1, y: 2 } }],
    ['\ufeff---\r\na: |\r\n  one\r\n  two\r\n---\r\n', { a: 'one\ntwo\n' }],
    ['# nothing\n', undefined],
  ])('%j', (text, value) => expect(parseYaml(text).value).toEqual(value));

  it('keeps __proto__ as a key', () => {
    expect(JSON.stringify(parseYaml('__proto__: { a: 1 }').value)).toBe('{"__proto__":{"a":1}}');
  });

  it('takes many aliases and merges', () => {
    expect(parseYaml(`- &a { x: 1 }\n${'- { <<: *a }\n'.repeat(20_000)}`).value).toHaveLength(20_001);
  });

  it('takes nesting up to the limit', () => {
    expect(JSON.stringify(parseYaml(nested(200)).value)).toBe(nested(200));
    let deep = 1;
    for (let level = 0; level < 200; level += 1) deep = { a: deep };
    expect(parseYaml(stringify(deep)).value).toEqual(deep);
  });
});

it('finds the line of a value, or of its nearest ancestor', () => {
  const { lineOf } = parseYaml(
    '# note\nbase: &base\n  x: 1\n\nlist:\n  - a\n  - <<: [*base]\n    "y z":\n  -\ncopy: *base\n',
  );
  const paths = [
    [],
    ['list'],
    ['list', 0],
    ['list', 1, 'y z'],
    ['list', 1, 'x'],
    ['list', 1, 'none', 'deeper'],
    ['list', 2],
    ['copy'],
    ['copy', 'x'],
  ];
  expect(paths.map(lineOf)).toEqual([2, 5, 6, 8, 3, 7, 5, 10, 3]);
  expect(parseYaml('').lineOf(['a'])).toBeUndefined();
});

const laughs = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);

it.each([
  ['a duplicate key', 'a: 1\nb: 2\na: 3', /f\.yaml:3: .*\nThis key appears twice/],
  ['a tab', 'a:\n\tb: 1', /f\.yaml:2: .*\nIndent with spaces/],
  ['an unquoted placeholder', 'a: 1\nb: {{ x }}', /f\.yaml:2: .*\nPut quotes/],
  ['a no-break space', 'a: 1\nb:\u00a02\nc: 3', /no-break space/],
  ['a Markdown fence', '```yaml\na: 1\n```', /Markdown/],
  ['an unknown alias', 'a: *b', /f\.yaml:1: .*\nDefine the anchor/],
  [
    'a conflict',
    'a: 1\r\n<<<<<<< HEAD\r\nb: 1\r\n=======\r\nb: 2\r\n>>>>>>> x\r\n',
    /f\.yaml:2: The file has git conflict markers/,
  ],
  ['two documents', 'a: 1\n---\nb: 1', /f\.yaml:2: The file holds more than one/],
  ['a circular alias', 'a: &a [*a]', /refers to a value that contains it/],
  ['deep nesting', nested(201), /nesting limit, 200/],
  ['very deep nesting', nested(100_000), /nesting limit, 200/],
  ['deep nesting through an alias', `a: &a ${nested(150)}\nb: ${nested(150, '*a')}`, /nesting limit, 200/],
  ['aliases that multiply', ['a0: &a0 x', ...laughs].join('\n'), /size limit.*32 MB/],
  ['a large text used often', `- &a ${'x'.repeat(1 << 20)}\n${'- *a\n'.repeat(40)}`, /size limit.*32 MB/],
  ['UTF-16', Buffer.from('\ufeffa: 1', 'utf16le'), /not UTF-8/],
])('refuses %s', (_name, text, message) => {
  expect(() => readYaml(createProject({ 'f.yaml': text }).path('f.yaml'))).toThrow(message);
});
