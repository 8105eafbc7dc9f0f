import { expect, test, vi } from 'vitest';
import { SCHEMA, SCRIPTED, startStep } from './setup.js';

const startModule = (module, options) => startStep(() => ({}), { choice: { module, label: 'mine.js' }, ...options });
const withTools = (step) => ({ servers: [SCRIPTED], step: { tools: ['scripted:echo', 'scripted:die'], ...step } });

test('callStep gets the prompt, schema and profile, and is asked again after a refusal', async () => {
  const callStep = vi.fn().mockResolvedValueOnce({}).mockResolvedValue({ ok: true });
  const step = await startModule({ callStep });

  expect(await step.answer({ profile: 'Careful.' })).toEqual({ requests: 2, inputTokens: 0, outputTokens: 0 });
  expect(callStep.mock.calls).toEqual([
    ['Decide.', SCHEMA, 'Careful.'],
    [expect.stringContaining('/ok must be boolean'), SCHEMA, 'Careful.'],
  ]);
});

test('the executor takes either name of a tool, records the calls and keeps to the budget', async () => {
  let outcomes = [];
  async function callStepWithTools(_prompt, [echo], execute) {
    outcomes = await Promise.allSettled([
      execute(echo.id, { n: 1 }),
      execute(echo.name, { n: 2 }),
      execute('echo', {}),
    ]);
    return { output: { ok: true } };
  }
  const step = await startModule({ callStepWithTools }, withTools({ max_tool_calls: 2 }));
  await step.answer();

  expect(outcomes[0].value).toEqual({ content: [{ type: 'text', text: '{"n":1}' }] });
  expect(outcomes[2].reason.message).toBe('tool call budget exhausted');
  expect(step.submitted[0].toolCalls.map(({ args }) => args)).toEqual([{ n: 1 }, { n: 2 }]);
});

test("a server's death is reported even when the module catches it", async () => {
  const callStepWithTools = (_prompt, _tools, execute) => execute('die', {}).catch(() => ({ output: { ok: true } }));
  const step = await startModule({ callStepWithTools }, withTools());
  await expect(step.answer()).rejects.toThrow("MCP server 'scripted' stopped");
});

test('a module without tool support is refused before the run', async () => {
  await expect(startModule({ callStep() {} }, withTools())).rejects.toThrow('mine.js has no callStepWithTools');
});

test.each([
  ['throws', () => Promise.reject(new Error('No quota')), "Step 'decide': mine.js threw: No quota"],
  ['answers with text', async () => 'yes', 'mine.js did not answer with an object'],
  ['never answers', () => new Promise(() => {}), 'mine.js gave no reply within 0.1 s'],
])('a module that %s', async (_name, callStep, message) => {
  const step = await startModule({ callStep }, { llmTimeoutSeconds: 0.1 });
  await expect(step.answer()).rejects.toThrow(message);
});

test('a slow call says that it is still waiting', async ({ onTestFinished }) => {
  const step = await startModule({ callStep: () => vi.advanceTimersByTimeAsync(25_000).then(() => ({ ok: true })) });
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  await step.answer();
  expect(step.progress).toEqual([
    'asking mine.js',
    'still waiting for mine.js (10 s)',
    'still waiting for mine.js (20 s)',
  ]);
});
