import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findAnswer } from '../../src/agents/find-answer.js';

test.each([
  ['the last of two', 'First {"a":1}, then {"a":2}.', { a: 2 }],
  ['the outer one of two nested', '{"a":{"b":1}}', { a: { b: 1 } }],
  ['a fenced one before a later bare one', '```json\r\n{"a":1}\r\n```\r\nNot {"a":2}', { a: 1 }],
  ['a bare one when the fence has none', '```js\nif (a) { b() }\n```\n{"a":2}', { a: 2 }],
  ['one that quotes a fence', '{"a":"```json\\n{}\\n```"}', { a: '```json\n{}\n```' }],
  ['one after a stray brace and quote', 'A { and a 5" nail.\n{"a":"}"} and {name}', { a: '}' }],
  ['no part of a broken one', '{"a":{"b":1},}', undefined],
  ['no part of one that never closes', '{\n  "ok": false, "detail": {"ok": true}', undefined],
  ['none in prose', 'No.', undefined],
])('finds %s', (_name, text, answer) => {
  expect(findAnswer(text)).toEqual(answer);
});

test('any object comes back whole', () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), fc.nat(2), (value, indent) => {
    const text = JSON.stringify(value, null, indent);
    expect(findAnswer(`Here it is:\n${text}\nDone.`)).toEqual(JSON.parse(text));
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a million open braces do not hide the answer', () => {
  expect(findAnswer(`${'{'.repeat(1e6)}{"a":1}`)).toEqual({ a: 1 });
});
