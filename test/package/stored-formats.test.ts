import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { BIN, CHECKOUT, finished } from '../helpers/project.js';
import { passes } from '../helpers/shop.js';

const FROZEN = join(import.meta.dirname, 'format-1');
const validatorOf = (name) =>
  new Ajv({ allowUnionTypes: true }).compile(createRequire(import.meta.url)(`realm-replay/schemas/${name}.json`));

test('fixtures and cassettes of format 1 still replay', async () => {
  const { stdout } = passes(await finished(spawn(process.execPath, [BIN, 'replay'], { cwd: FROZEN, env: {} })));

  expect(stdout).toContain('4/4 passed');
});

test('the shipped fixture schema accepts a recorded fixture, and refuses a misspelt key', () => {
  const fixture = parse(readFileSync(join(CHECKOUT, 'fixtures/refund/payments-down.yaml'), 'utf8'));
  const isValid = validatorOf('fixture');

  expect(isValid(fixture)).toBe(true);
  expect(isValid({ ...fixture, expected: { ...fixture.expected, evidnce: [] } })).toBe(false);
});

test('the shipped config schema accepts a config, and refuses a misspelt key', () => {
  const isValid = validatorOf('config');

  expect(isValid({ model: 'gpt-4o', mock: ['db'], volatile: [{ path: 'meta.trace_id' }] })).toBe(true);
  expect(isValid({ volatil: [] })).toBe(false);
});
