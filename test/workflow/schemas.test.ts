import { Ajv } from 'ajv';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isPlainSchema } from '../../src/workflow/plain-schema.js';
import { inspectSchema, schemaErrors } from '../../src/workflow/schemas.js';

it("gives Ajv's first error, with no coercion and no defaults", () => {
  const schema = { type: 'object', properties: { a: { type: 'number' }, b: { type: 'number' }, c: { default: 1 } } };
  const value = { a: '1', b: '2' };
  expect(schemaErrors(schema, value)).toEqual([{ path: '/a', message: 'must be number', keyword: 'type' }]);
  expect(value).toEqual({ a: '1', b: '2' });
});

it('does not find a required property on the prototype', () => {
  expect(schemaErrors({ type: 'object', required: ['constructor'] }, {})).toMatchObject([{ keyword: 'required' }]);
});

it('keeps schemas apart that have the same $id', () => {
  expect(schemaErrors({ $id: 'one', type: 'string' }, 'a')).toEqual([]);
  expect(schemaErrors({ $id: 'one', type: 'number' }, 'a')).toHaveLength(1);
  expect(inspectSchema({ $ref: 'one' }).error).toMatch("can't resolve reference");
  expect(inspectSchema({ $schema: 'http://json-schema.org/draft-07/schema#' })).toEqual({ warnings: [] });
});

it('agrees with Ajv wherever it does not ask Ajv', () => {
  const scalar = fc.constantFrom(null, true, 0, -0, 1, 1.5, 2, -1, Infinity, Number.NaN, '', 'a', 'ab', '😀', '😀😀b');
  const key = fc.constantFrom('a', 'b', 'constructor', '__proto__');
  const some = (keywords) => fc.record(keywords, { requiredKeys: ['type'], noNullPrototype: true });
  const type = (name) => fc.constantFrom(name, name, [name, 'null'], [name, 'boolean'], 'boolean');
  const bound = fc.constantFrom(0, 1, 2, 1.5, -1);
  const { schema, value } = fc.letrec((tie) => ({
    schema: fc.oneof(
      { maxDepth: 2 },
      some({ type: type('string'), minLength: bound, maxLength: bound, pattern: fc.constantFrom('^.$', 'b', '\\-') }),
      some({
        type: fc.oneof(type('number'), type('integer')),
        minimum: bound,
        maximum: bound,
        exclusiveMinimum: bound,
      }),
      fc.record({ enum: fc.array(scalar, { maxLength: 3 }), default: scalar }),
      some({ type: type('array'), items: tie('schema'), minItems: bound, maxItems: bound }),
      some({
        type: type('object'),
        properties: fc.dictionary(key, tie('schema'), { maxKeys: 2 }),
        required: fc.array(key, { maxLength: 2 }),
        additionalProperties: fc.oneof(fc.boolean(), tie('schema')),
      }),
    ),
    value: fc.oneof(
      { maxDepth: 2 },
      scalar,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(key, fc.option(tie('value'), { nil: undefined }), { maxKeys: 3 }),
    ),
  }));
  const complain = (message) => expect.fail(message);
  const ajv = new Ajv({ ownProperties: true, logger: { log: complain, warn: complain, error: complain } });
  const check = (plain, values) => {
    const validate = ajv.compile(plain);
    for (const each of values) expect(schemaErrors(plain, each).length === 0).toBe(validate(each));
  };
  fc.assert(fc.property(schema.filter(isPlainSchema), fc.array(value, { minLength: 30, maxLength: 30 }), check), {
    seed: 1,
    numRuns: 400,
  });
});
