import { describe, expect, it } from 'vitest';
import {
  compareStrings,
  countResults,
  partitionBySubstring,
  resolveResource,
  testAdapter,
  testProcessor,
  testStepHandler,
  walkField,
} from '../../src/index.js';

describe('unit helpers', () => {
  const echo = async (...args) => args;

  it('testStepHandler fills in the context, and passes no signal', async () => {
    const context = { config: { unit_price: 2 }, resources: { fetch: { total: 40 } } };
    expect(await testStepHandler({ execute: echo }, { params: {} }, context)).toEqual([
      { params: {} },
      { run_id: 'test-run', run_params: {}, ...context },
    ]);
    expect((await testStepHandler({ execute: echo }, { params: {} }))[1]).toEqual({
      run_id: 'test-run',
      run_params: {},
      config: {},
    });
  });

  it('testAdapter calls fetch', async () => {
    expect(await testAdapter({ fetch: echo }, 'get')).toEqual(['get', {}, {}]);
    expect(await testAdapter({ fetch: echo }, 'get', { id: 1 })).toEqual(['get', { id: 1 }, {}]);
  });

  it('testProcessor calls process', async () => {
    const content = { text: 'a', metadata: {} };
    expect(await testProcessor({ process: echo }, content)).toEqual([content, {}]);
    expect(await testProcessor({ process: echo }, content, { n: 1 })).toEqual([content, { n: 1 }]);
  });
});

describe('handler helpers', () => {
  it.each([
    [{ a: { n: 0 } }, 'n', 0],
    [{ a: { n: 0 } }, 'constructor', undefined],
    [{ a: 'text' }, 'length', undefined],
    [{ a: null }, 'n', undefined],
    [undefined, 'n', undefined],
  ])('resolveResource finds in %j under %s: %s', (resources, field, value) => {
    expect(resolveResource(resources, 'a', field)).toBe(value);
  });

  it('walkField lists parents before their children, in document order', () => {
    const data = { q: 1, list: [{ q: 2, inner: { q: 3 } }, null, { other: { q: 4 } }] };
    expect(walkField(data, 'q').map(({ q }) => q)).toEqual([1, 2, 3, 4]);
    expect(walkField('text', 'length')).toEqual([]);
  });

  it('walkField lists an object each time it occurs, and survives a cycle', () => {
    const shared = { q: 1 };
    const data = { one: shared, two: shared };
    data.self = data;
    expect(walkField(data, 'q')).toEqual([shared, shared]);
  });

  it('partitionBySubstring accepts exact quotes only, which countResults counts', () => {
    const candidates = [{ q: 'cat' }, { q: 'Cat' }, { q: 1 }];
    const { accepted, rejected } = partitionBySubstring(candidates, 'q', '1 cat');
    expect(accepted).toEqual([{ q: 'cat' }]);
    expect(countResults(accepted, rejected)).toEqual({ accepted_count: 1, rejected_count: 2, candidates_found: 3 });
    expect(partitionBySubstring([{ q: '' }], 'q', '').accepted).toEqual([]);
  });

  it.each([
    ['abc', 'exact', true],
    ['ab', 'exact', false],
    ['ab', 'prefix', true],
    ['bc', 'prefix', false],
    ['b.$', 'regex', true],
    ['(', 'regex', false],
    ['abc', 'fuzzy', undefined],
  ])('compareStrings judges abc and %s by %s as %s', (other, mode, verdict) => {
    expect(compareStrings('abc', other, mode)).toBe(verdict);
  });
});
