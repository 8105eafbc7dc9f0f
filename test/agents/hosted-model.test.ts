import { setTimeout as delay } from 'node:timers/promises';
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from 'undici';
import { describe, expect, test } from 'vitest';
import { inTurn, KEY, PROVIDERS, SCHEMA, startStep } from './setup.js';

const GOOD = { answer: { ok: true } };
const BAD = { answer: { ok: 'yes' } };

const failing =
  (status, message, headers = {}) =>
  (_request, response) =>
    response
      .writeHead(status, { 'retry-after-ms': '1', ...headers })
      .end(JSON.stringify({ type: 'error', error: { type: 'error', message } }));

/** Answers the first request with `first`, and the others with `rest`. */
function firstThen(first, rest) {
  const listeners = [first];
  return (request, response) => (listeners.pop() ?? rest)(request, response);
}

describe.each(PROVIDERS)('%s', (provider) => {
  test('the model gets the profile, the schema and the prompt, and its answer is submitted', async () => {
    const model = inTurn(GOOD);
    const step = await startStep(model, { provider });
    const usage = await step.answer({ profile: 'You are careful.\n' });

    expect(step.submitted).toEqual([{ answer: { ok: true } }]);
    expect(model.seen).toMatchObject([{ prompt: 'Decide.', model: 'stand-in', tools: [] }]);
    expect(model.seen[0].system).toMatch(/^You are careful\.\n\n.+\n.+\n.+$/);
    expect(model.seen[0].system).toContain(JSON.stringify(SCHEMA));
    expect(usage.requests).toBe(1);
    expect(Math.min(usage.inputTokens, usage.outputTokens)).toBeGreaterThan(0);
    expect(step.progress).toEqual([`asking ${provider}/stand-in`]);
  });

  test('a refused answer starts a fresh conversation that has only the latest errors', async () => {
    const model = inTurn(BAD, BAD, GOOD);
    const step = await startStep(model, { provider });
    await step.answer();

    expect(model.seen[1].prompt).toMatch(/^Decide\.\n\n.*\/ok must be boolean \(type\)/);
    expect(model.seen[2].prompt).toBe(model.seen[1].prompt);
    expect(step.submitted.at(-1).answer).toEqual({ ok: true });
  });

  test('a reply without JSON is asked for once more, then given up', async () => {
    const recovers = await startStep(inTurn({ text: 'Sure!' }, { text: 'Here: {"ok":false}' }), { provider });
    await recovers.answer();
    expect(recovers.submitted).toEqual([{ answer: { ok: false } }]);

    const step = await startStep(inTurn({ text: 'Sure!' }), { provider });
    await expect(step.answer()).rejects.toThrow(/^Step 'decide': .* no JSON object.*Sure!\n.*--answer/);
    expect(step.requests).toHaveLength(2);
  });

  test.each([
    [401, {}, 1, /HTTP 401: the key was not accepted\.\nCheck [A-Z]+_API_KEY/],
    [404, {}, 1, /HTTP 404: .*\nCheck the model's name/],
    [429, { 'retry-after': '7' }, 3, /HTTP 429 after 3 tries: .*\nIt asks for a wait of 7 s/],
    [429, { 'retry-after': '3600' }, 1, /HTTP 429: .*\nIt asks for a wait of 3600 s/],
    [500, {}, 3, /HTTP 500 after 3 tries: .*\n.*Record again later/],
  ])('HTTP %i %o is explained without the key', async (status, headers, tries, explanation) => {
    const step = await startStep(failing(status, `Bad news for ${KEY}`, headers), { provider });
    const error = await step.answer().catch((thrown) => thrown);

    expect(error).toMatchObject({ name: 'UserError', message: expect.stringMatching(/^Step 'decide': /) });
    expect(error.message).toMatch(explanation);
    expect(error.message).not.toContain(KEY);
    expect(step.requests).toHaveLength(tries);
  });

  test('a rate limit that passes costs only a second try', async () => {
    const step = await startStep(firstThen(failing(429, 'Slow down'), inTurn(GOOD)), { provider });
    expect(await step.answer()).toMatchObject({ requests: 2 });
    expect(step.progress).toContain('got HTTP 429');
  });

  test('a web page at the base URL is not taken for a reply', async () => {
    const step = await startStep((_request, response) => response.end('<html>'), { provider });
    await expect(step.answer()).rejects.toThrow(/something other than a model's reply.*\nCheck the model's base URL/);
  });

  test('strict output that the provider refuses is asked for again without it', async () => {
    const options = { provider, name: 'claude-sonnet-4-5', strictBaseUrl: true, step: { structured_output: 'strict' } };
    const step = await startStep(firstThen(failing(400, 'Unsupported schema'), inTurn(GOOD)), options);
    await step.answer();
    expect(step.requests.map(({ body }) => body.includes('"strict":true'))).toEqual([true, false]);
  });
});

const openAiReply = (message, finish_reason) => ({ choices: [{ index: 0, message, finish_reason }] });
const anthropicReply = (text, stop_reason) => ({
  type: 'message',
  content: [{ type: 'text', text }],
  stop_reason,
  usage: { input_tokens: 1, output_tokens: 1 },
});

test.each([
  ['openai', openAiReply({ content: null, refusal: 'I will not.' }, 'stop'), /refused to answer: I will not\.\nReword/],
  ['anthropic', anthropicReply('I will not.', 'refusal'), /refused to answer: I will not\.\nReword/],
  ['openai', openAiReply({ content: '{"a":{"ok":true},"b' }, 'length'), /cut off at its token limit\.\nAsk for/],
  ['anthropic', anthropicReply('{"a":{"ok":true},"b', 'max_tokens'), /cut off at its token limit\.\nAsk for/],
])('%s: a refusal or a cut-off reply is never submitted (%#)', async (provider, reply, explanation) => {
  const step = await startStep(() => reply, { provider });
  await expect(step.answer()).rejects.toThrow(explanation);
  expect(step.submitted).toEqual([]);
  expect(step.requests).toHaveLength(1);
});

test.each([
  [{}, 3],
  [{ schemaRetries: 0 }, 1],
  [{ step: { validation_exhaustion: { threshold: 5 } } }, 5],
  [{ step: { validation_exhaustion: { threshold: 5 } }, schemaRetries: 1 }, 2],
])('with %j, an answer that never fits is tried %i times', async (options, tries) => {
  const step = await startStep(inTurn(BAD), options);
  await expect(step.answer()).rejects.toThrow(/did not fit the schema.*\/ok must be boolean.*\n.*--schema-retries/);
  expect(step.submitted).toHaveLength(tries);
});

test('another address gets no response format unless strict output is allowed there', async () => {
  const step = await startStep(inTurn(GOOD), { step: { structured_output: 'strict' } });
  await step.answer();
  expect(Object.keys(step.bodies()[0])).toEqual(['model', 'messages']);
});

test('an o1 model gets one user message', async () => {
  const step = await startStep(inTurn(GOOD), { name: 'o1-mini' });
  await step.answer();
  expect(step.bodies()[0].messages).toEqual([{ role: 'user', content: expect.stringMatching(/workflow.*Decide\.$/s) }]);
});

test("each try has the step's time limit, which wins over the flag's", async () => {
  const step = await startStep(() => {}, { llmTimeoutSeconds: 600, step: { llm_timeout_seconds: 0.2 } });
  await expect(step.answer()).rejects.toThrow(/no reply within 0\.2 s\.\nRaise --llm-timeout/);
  expect(step.progress.filter((text) => text.startsWith('asking'))).toHaveLength(3);
});

test("fetch's own limit on a slow reply does not cut the step's short", async ({ onTestFinished }) => {
  const usual = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ headersTimeout: 1 }));
  onTestFinished(() => setGlobalDispatcher(usual));
  const model = inTurn(GOOD);
  // undici checks its limits about once a second.
  const step = await startStep((request, response) => delay(1500).then(() => model(request, response)));
  expect(await step.answer()).toMatchObject({ requests: 1 });
});

test('close ends a request that is under way', async () => {
  const step = await startStep(() => void step.close());
  await expect(step.answer()).rejects.toThrow("Step 'decide' was interrupted.");
});
