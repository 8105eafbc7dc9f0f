import { expect, test } from 'vitest';
import { createBuiltInAdapter, isMockOnly, MOCK_ONLY_ADAPTERS } from '../../src/adapters/built-in.js';
import { MockAdapter } from '../../src/index.js';

test.each(MOCK_ONLY_ADAPTERS)('%s constructs, and a call says how to bring a module', async (use) => {
  const adapter = createBuiltInAdapter(use, 'crm', { api_key: 'k' });
  expect(isMockOnly(adapter)).toBe(true);
  await expect(adapter.fetch('get', {}, {})).rejects.toThrow('adapters: { crm: { use: ./adapters/crm.js } }');
});

test('an adapter that can call its service is not mock-only', () => {
  expect(isMockOnly(createBuiltInAdapter('filesystem', 'files'))).toBe(false);
});

test('a wrong name, and config where none is taken, are refused', () => {
  expect(() => createBuiltInAdapter('githb', 'a')).toThrow("Did you mean 'github'?");
  expect(() => createBuiltInAdapter('constructor', 'a')).toThrow('no built-in adapter');
  expect(() => createBuiltInAdapter('mock', 'a', { get: {} })).toThrow('takes no config');
});

test('MockAdapter answers by operation', async () => {
  const adapter = new MockAdapter('m', { get: { status: 200, data: 1 } });
  expect(await adapter.delete('get', {}, {})).toEqual({ status: 200, data: 1 });
  await expect(adapter.fetch('toString', {}, {})).rejects.toThrow('MockAdapter: unknown operation: toString');
});
