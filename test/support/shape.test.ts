import { expect, it } from 'vitest';
import { checkShape } from '../../src/support/shape.js';

const only = (key) => ({
  type: 'object',
  properties: { [key]: { type: 'string' } },
  required: [key],
  additionalProperties: false,
});
const EITHER = { anyOf: [{ type: 'string' }, only('path'), only('pattern')] };

it.each([
  [{ type: 'string' }, 5, "'a' must be text, but it is 5.", 'Put quotes around it.'],
  [{ type: 'integer' }, '5', "'a' must be a whole number, but it is the text '5'.", 'Remove the quotes.'],
  [{ type: 'array' }, 'x', "'a' must be a list, but it is the text 'x'.", 'Put it in square brackets.'],
  [{ type: 'object' }, null, "'a' must be a map, but it is empty.", 'Give it a value, or remove it.'],
  [
    { enum: ['fixed', 'linear'] },
    'liner',
    "'a' must be one of fixed, linear, but it is the text 'liner'.",
    "Did you mean 'linear'?",
  ],
  [{ items: { minimum: 1 } }, [1, 0], "'a[1]' must be at least 1.", undefined],
  [only('path'), {}, "'path' is missing under 'a'.", 'Add it.'],
  [only('path'), { path: '', constructor: 1 }, "Unknown key 'constructor' under 'a'.", 'Use one of: path.'],
  [EITHER, [], "'a' must be text or a map, but it is a list.", undefined],
  [EITHER, { pattern: 1 }, "'a.pattern' must be text, but it is 1.", 'Put quotes around it.'],
])('%j refuses %j', (shape, value, problem, fix) => {
  expect(checkShape({ properties: { a: shape } }, { a: value })).toMatchObject([{ problem, fix }]);
});
