import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonCopy } from '../../src/support/json-copy.js';

test('a copy is what JSON would give back', () => {
  const key = fc.oneof(fc.string(), fc.constantFrom('__proto__', 'toJSON', '1'));
  const odd = { withDate: true, withMap: true, withBoxedValues: true, withSparseArray: true, withNullPrototype: true };
  fc.assert(
    fc.property(fc.anything({ key, ...odd }), (value) => {
      expect(jsonCopy([value])).toStrictEqual(JSON.parse(JSON.stringify([value])));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a cycle and a big integer are refused, as JSON refuses them', () => {
  const cycle = { items: [] };
  cycle.items.push(cycle, cycle);

  expect(() => jsonCopy(cycle)).toThrow(/circular/);
  expect(() => jsonCopy({ n: 1n })).toThrow(/BigInt/);
});
