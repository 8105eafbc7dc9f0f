import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { FILTERS } from '../../src/workflow/filters.js';
import { renderTemplate } from '../../src/workflow/template.js';

const NOW = '2026-01-28T14:05:00Z';
const render = (text, more) => renderTemplate(text, { params: {}, resources: {}, now: () => new Date(NOW), ...more });
const filtered = (v, chain) => render(`{{ run.params.v | ${chain} }}`, { params: { v } });

afterEach(() => vi.unstubAllEnvs());

describe('filters', () => {
  it.each([
    [undefined, 'default: none', 'none'],
    [null, 'default', ''],
    ['', 'default: none', ''],
    [[], "bullets | default: 'a, b | c'", 'a, b | c'],
    [['a', 1], 'bullets', '• a\n• 1'],
    [['a', null, { toString: 1 }, [1, null]], 'join', 'a, null, [object Object], 1,'],
    [['a', 'b'], "join: ' | '", 'a | b'],
    [['a'], 'and_join', 'a'],
    [['a', 'b'], 'and_join', 'a and b'],
    [['a', 'b', 'c'], 'and_join', 'a, b, and c'],
    [[1, 2], 'count', '2'],
    [[1, 2.5], 'sum', '3.5'],
    [[], 'sum', '0'],
    [[{ a: 1 }, 2], 'first', '{\n  "a": 1\n}'],
    [[1, 2], 'last', '2'],
    [[{ a: 1 }, {}, 3, { a: 2 }], 'pluck: a | join', '1, 2'],
    [[1, 2, 3], 'limit: 2 | join', '1, 2'],
    [[0, null, '', false], 'compact | count', '3'],
    [[[1, [2]], 3], 'flatten | count', '3'],
    [['z', 'ä', 'B', 'a', 10, 9], 'sort | join', '10, 9, a, ä, B, z'],
    [[1, '1', { a: 1 }, 1, { a: 1 }], 'unique | count', '3'],
    ['é i', 'upper', 'É I'],
    ['É I', 'lower', 'é i'],
    [' a ', 'trim | code', '`a`'],
    ['aB cD', 'capitalize', 'AB cD'],
    ["it's éTÉ", 'title', "It's ÉTÉ"],
    ['a.b.c', 'replace: ., $&', 'a$&b$&c'],
    ['a-b', "replace: -, ''", 'ab'],
    ['a,b', "split: ',' | last", 'b'],
    ['a\n\nb\n', 'indent: 2', '  a\n\n  b\n'],
    ['one two three', 'truncate: 9', 'one two…'],
    [' onetwo', 'truncate: 4', ' one…'],
    ['short', 'truncate: 5', 'short'],
    ['a😀b', 'truncate: 2', 'a…'],
    [2.567, 'round', '3'],
    [2.5, 'round: 2', '2.50'],
    [-2.5, 'floor', '-3'],
    [2.1, 'ceil', '3'],
    [-2, 'abs', '2'],
    [1234.567, 'number_format: 2', '1,234.57'],
    [0.857, 'percent: 1', '85.7%'],
    [45_999, 'duration', '45s'],
    [3_683_000, 'duration', '61m 23s'],
    [true, 'yesno', 'yes'],
    [false, 'yesno: on, off', 'off'],
    [true, 'yesno: on', 'yes'],
    [NOW, 'date', 'Jan 28, 2026'],
    [NOW, 'date: long', 'January 28, 2026'],
    [NOW, 'date: iso', '2026-01-28'],
    [NOW, 'date: time', '14:05'],
    [NOW, 'date: datetime', 'Jan 28, 2026, 14:05'],
    [NOW, 'from_now', 'now'],
    ['2026-01-28T14:05:30Z', 'from_now', 'in 30 seconds'],
    ['2026-01-28T14:00:10Z', 'from_now', '5 minutes ago'],
    ['2026-01-28T17:00:00Z', 'from_now', 'in 3 hours'],
    ['2026-01-27T12:00:00Z', 'from_now', 'yesterday'],
  ])('%j | %s', (value, chain, text) =>
    expect(filtered(value, chain)).toEqual({ text, unresolved: [], unknownFilters: [] }),
  );

  it.each([
    [undefined, 'upper | default: x'],
    [5, 'upper'],
    [[], 'first'],
    [[null], 'last'],
    [['1'], 'sum'],
    [[1], 'limit: many'],
    [[1], 'pluck'],
    ['a', "replace: '', b"],
    ['a', 'indent: 99999999999'],
    ['5', 'round'],
    [5, 'round: 101'],
    [-1, 'duration'],
    ['true', 'yesno'],
    ['soon', 'date'],
    [NOW, 'date: constructor'],
  ])('%j | %s leaves the placeholder', (value, chain) => {
    expect(filtered(value, chain)).toEqual({
      text: `{{ run.params.v | ${chain} }}`,
      unresolved: ['run.params.v'],
      unknownFilters: [],
    });
  });

  it.each([
    ['2026-01-28', 'Jan 28, 2026, 00:00'],
    ['2026-01-28T23:30', 'Jan 28, 2026, 23:30'],
    ['2026-01-28 23:30:00', 'Jan 28, 2026, 23:30'],
    ['January 28, 2026', 'Jan 28, 2026, 00:00'],
    ['2026-01-28T23:30:00.5-02:00', 'Jan 29, 2026, 01:30'],
    ['Wed, 28 Jan 2026 23:30:00 +0100', 'Jan 28, 2026, 22:30'],
  ])('reads %s the same in any time zone', (date, text) => {
    vi.stubEnv('TZ', 'Pacific/Auckland');
    expect(filtered(date, 'date: datetime').text).toBe(text);
  });
});

it('inserts text as it is and other values as JSON, and does not read them as templates', () => {
  const resources = { a: { text: '{{ run.params.x }} $&', list: [1], nothing: null } };
  expect(
    render('{{context.resources.a.text}}|{{ context.resources.a.list }}|{{ context.resources.a.nothing }}', {
      resources,
    }),
  ).toEqual({
    text: '{{ run.params.x }} $&|[\n  1\n]|null',
    unresolved: [],
    unknownFilters: [],
  });
});

it('lists what it left', () => {
  expect(render('{{run.params.x}} {{  a.b}} {{run.params|toString}} {{ }} {{ {a} }}')).toEqual({
    text: '{{ run.params.x }} {{ a.b }} {{ run.params|toString }} {{ }} {{ {a} }}',
    unresolved: ['run.params.x', 'a.b'],
    unknownFilters: ['toString'],
  });
});

it.each([
  [undefined, '<a.b>\nT\n</a.b> T'],
  ['brackets', '[a.b]\nT\n[/a.b] T'],
  ['none', 'T T'],
])('wraps a context file as %s', (wrapper, text) => {
  expect(
    render('{{ workflow.context.a.b }} {{ workflow.context.a.b.raw }}', { context: { 'a.b': 'T' }, wrapper }).text,
  ).toBe(text);
});

it('gives text or an explained placeholder for any value and chain of filters', () => {
  const args = fc.constantFrom('', ':', ': 2', ': -1', ': a, b', ": '", ': "|"', ': 1e9', ': __proto__', ': long');
  const chain = fc.array(fc.tuple(fc.constantFrom(...Object.keys(FILTERS), 'none', ''), args), {
    minLength: 1,
    maxLength: 3,
  });
  const values = fc.oneof(
    fc.jsonValue({ maxDepth: 3 }),
    fc.date({ noInvalidDate: true }).map((date) => date.toISOString()),
  );
  const check = (value, calls) => {
    const { text, unresolved, unknownFilters } = filtered(value, calls.map((call) => call.join('')).join(' | '));
    return text.startsWith('{{ run.params.v') === unresolved.length + unknownFilters.length > 0;
  };
  fc.assert(fc.property(values, chain, check), { seed: 1, numRuns: 5000 });
});

it('leaves a long run of unclosed braces and quotes alone', () => {
  const text = `${'{{ \'"'.repeat(200_000)}{{${' '.repeat(1_000_000)}`;
  expect(render(text).text === text).toBe(true);
});
