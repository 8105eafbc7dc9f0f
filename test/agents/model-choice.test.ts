import { expect, test } from 'vitest';
import { describeEndpoint } from '../../src/agents/hosted/endpoint.js';
import { missingKey, resolveProvider } from '../../src/agents/model-choice.js';

const GPT = { provider: 'openai', model: 'gpt-4o' };
const LOCAL = 'http://127.0.0.1:8080';

test('the default provider follows the keys, where a blank one is unset, and a base URL means OpenAI-compatible', () => {
  expect(resolveProvider(undefined, { OPENAI_API_KEY: 'k', ANTHROPIC_API_KEY: 'k' })).toBe('openai');
  expect(resolveProvider(undefined, { OPENAI_API_KEY: ' ' })).toBe('anthropic');
  expect(resolveProvider(undefined, { ANTHROPIC_API_KEY: 'k' }, LOCAL)).toBe('openai');
  expect(() => resolveProvider('opnai', {})).toThrow("Did you mean 'openai'?");
});

test('only a hosted model needs a key', () => {
  expect(missingKey(GPT, { OPENAI_API_KEY: '' })).toMatch(/^OPENAI_API_KEY is not set, and openai\/gpt-4o needs it/);
  expect(missingKey(GPT, { OPENAI_API_KEY: 'k' })).toBeUndefined();
  expect(missingKey({ module: {}, label: 'mine.js' }, {})).toBeUndefined();
});

test("JSON mode and strict output are for OpenAI's own address, wherever another is set", () => {
  expect(describeEndpoint(GPT, false, { OPENAI_BASE_URL: '' })).toMatchObject({ jsonMode: true, allowsStrict: true });
  expect(describeEndpoint(GPT, false, { OPENAI_BASE_URL: LOCAL })).toMatchObject({
    jsonMode: false,
    allowsStrict: false,
  });
});

test.each([
  ['claude-3-haiku-20240307', 4096],
  ['claude-3-5-sonnet-latest', 8192],
  ['claude-3-7-sonnet-latest', 16384],
  ['claude-sonnet-4-5', 16384],
])('%s may write %i tokens, at the address that ANTHROPIC_BASE_URL gives', (model, maxOutputTokens) => {
  const endpoint = describeEndpoint({ provider: 'anthropic', model }, false, { ANTHROPIC_BASE_URL: `${LOCAL}/` });
  expect(endpoint).toMatchObject({ maxOutputTokens, baseUrl: `${LOCAL}/v1` });
});

test.each(['localhost:8080/v1', 'nowhere', 'http://me:pw@127.0.0.1/v1'])('the base URL %s is refused', (baseUrl) => {
  expect(() => describeEndpoint({ ...GPT, baseUrl }, false, {})).toThrow('not a plain http or https URL');
});
