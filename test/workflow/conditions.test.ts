import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { evaluateGuard, evaluatePreconditions, evaluateWhen } from '../../src/workflow/conditions.js';
import { resolveInputMap } from '../../src/workflow/input-map.js';
import { loadWorkflowFromString } from '../../src/workflow/load-workflow.js';

const params = { mode: 'fast' };
const resources = {
  a: { n: 5, five: '5', text: 'x > y and z', word: 'null', nothing: null, no: false, empty: [], items: [{ sku: 'A' }] },
  $settlement: { a: { failed: false } },
};
const UNRESOLVED = 'unresolved';

describe('a condition as when, as a precondition and as a guard', () => {
  it.each([
    ['a.n == 5', true, true, true],
    ['a.n>=5.0', true, true, true],
    ['a.n > 5', false, false, false],
    ['a.n < 1e1', true, true, true],
    ['a.n <= -1', false, false, false],
    ["a.n == '5'", false, false, false],
    ['a.five != 5', true, true, true],
    ['a.text == "x > y and z"', true, true, true],
    ['a.items.0.sku == A', true, true, true],
    ['a.items.length == 1', true, true, true],
    ['a.no == false', true, true, true],
    ['$settlement.a.failed == false', true, true, true],
    ['a.empty', true, true, true],
    ['a.no', false, false, false],
    ['a.gone', false, false, UNRESOLVED],
    ['a.constructor', false, false, UNRESOLVED],
    ['a.text.length > 0', false, false, UNRESOLVED],
    ['run.params.mode == fast', true, false, UNRESOLVED],
    ["a.gone != 'x'", false, false, UNRESOLVED],
    ['a.gone == null', true, false, UNRESOLVED],
    ['a.gone != null', false, false, UNRESOLVED],
    ['a.nothing == null', true, false, false],
    ['a.nothing != null', false, true, true],
    ['a.word == null', false, true, true],
    ['a.five > 1', false, false, UNRESOLVED],
    ['a.n > one', false, false, UNRESOLVED],
  ])('%s', (condition, when, precondition, guard) => {
    const { conditions, unresolved } = evaluateGuard(condition, resources);
    expect([
      evaluateWhen(condition, { params, resources }).passed,
      evaluatePreconditions([condition], resources)[0].passed,
      unresolved ? UNRESOLVED : conditions[0].passed,
    ]).toEqual([when, precondition, guard]);
  });
});

it('explains each leaf of a when', () => {
  expect(evaluateWhen(['a.n > 1', 'a.gone'], { params, resources })).toStrictEqual({
    passed: false,
    expression: 'a.n > 1 && a.gone',
    leaves: [
      { leaf: 'a.n > 1', lhs_present: true, resolved_value: 5, passed: true },
      { leaf: 'a.gone', lhs_present: false, passed: false },
    ],
  });
});

it("evaluates all of a guard's conditions, in the key order that is hashed, and names the first unresolved", () => {
  const { conditions, unresolved } = evaluateGuard(['a.n > 9', 'b.x == 1', 'c.x'], resources);
  expect(conditions).toHaveLength(3);
  expect(JSON.stringify(conditions[0])).toBe('{"condition":"a.n > 9","resolved_value":5,"passed":false}');
  expect(unresolved).toEqual({ condition: 'b.x == 1', path: 'b.x' });
});

it('throws on a condition that is not text', () => {
  expect(() => evaluateGuard([5], resources)).toThrow('A condition must be text');
});

it('either refuses a condition at load, with its line, or evaluates it', () => {
  const parts = [
    'a',
    '.',
    'n',
    ' ',
    '==',
    '!',
    '=',
    '>',
    '<',
    "'",
    '"',
    ' and ',
    'null',
    '5',
    '$settlement.',
    'run.params.',
    '\n',
    '__proto__',
  ];
  const texts = fc.array(fc.constantFrom(...parts), { maxLength: 7 }).map((list) => list.join(''));
  const check = (when) => {
    const step = { description: '', execution: 'auto' };
    const steps = { a: step, b: { ...step, depends_on: ['a'], when } };
    try {
      loadWorkflowFromString(JSON.stringify({ id: 'w', name: 'w', version: 1, steps }));
    } catch (error) {
      return /^Invalid workflow: Step 'b': 'when' .*\(line 1\)/s.test(error.message);
    }
    return typeof evaluateWhen(when, { params, resources }).passed === 'boolean';
  };
  fc.assert(
    fc.property(
      fc.oneof(
        texts,
        texts.map((text) => `a.n${text}`),
      ),
      check,
    ),
    { seed: 1, numRuns: 2000 },
  );
});

it('builds params from an input_map, in file order', () => {
  const map = {
    z: 'run.params.mode',
    gone: 'context.resources.b.x',
    inner: { sku: 'context.resources.a.items.0.sku' },
    fixed: { $literal: ['run.params.mode'] },
  };
  const built = resolveInputMap(map, { params, resources });
  expect(Object.entries(built)).toEqual([
    ['z', 'fast'],
    ['gone', undefined],
    ['inner', { sku: 'A' }],
    ['fixed', ['run.params.mode']],
  ]);
});
