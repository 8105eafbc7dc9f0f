import { describe, expect, test, vi } from 'vitest';
import {
  calls,
  EVERYTHING,
  FILES,
  inTurn,
  PROVIDERS,
  SCRIPTED,
  SECRET,
  STUBBORN,
  serversRunning,
  startStep,
} from './setup.js';

const GOOD = { answer: { ok: true } };
const BAD = { answer: { ok: 'yes' } };
const scripted = (names, step = {}) => ({
  servers: [SCRIPTED],
  step: { tools: names.map((name) => `scripted:${name}`), ...step },
});
const lastResults = (model) => model.seen.at(-1).toolResults.map(({ result }) => result);

describe.each(PROVIDERS)('%s', (provider) => {
  test('the filesystem server runs in the root, and a failed call does not fail the step', async () => {
    const read = (path) => ({ name: 'read_text_file', args: { path } });
    const model = inTurn({ toolCalls: [read('a.txt'), read('gone.txt'), { name: 'write_file' }] }, GOOD);
    const options = {
      provider,
      servers: [FILES],
      step: { tools: ['files:read_text_file'] },
      files: { 'a.txt': 'Hello' },
    };
    const step = await startStep(model, options);
    await step.answer();

    const [found, missing, unlisted] = lastResults(model);
    expect(model.seen[0].tools).toEqual(['read_text_file']);
    expect(JSON.parse(found).content).toEqual([{ type: 'text', text: 'Hello' }]);
    expect(unlisted).toBe("Error: this step has no tool 'write_file'");
    const recorded = { server_id: 'files', tool: 'read_text_file', duration_ms: expect.any(Number) };
    expect(step.submitted[0].toolCalls).toEqual([
      { ...recorded, args: { path: 'a.txt' }, result: found },
      { ...recorded, args: { path: 'gone.txt' }, result: missing, error: expect.stringContaining('ENOENT') },
    ]);
  });

  test('at max_tool_calls the rest of the batch is refused, and the last request has no tools', async () => {
    const model = inTurn(calls('echo', 'echo', 'echo'), GOOD);
    const step = await startStep(model, { provider, ...scripted(['echo'], { max_tool_calls: 2 }) });
    await step.answer();

    expect(lastResults(model)[2]).toBe('Error: tool call budget exhausted');
    expect(model.seen[1].tools).toEqual([]);
    expect(step.submitted[0].toolCalls).toHaveLength(2);
  });

  test('after a tool call, a refused answer is corrected in the same conversation, out of the same budget', async () => {
    const model = inTurn(calls('echo'), BAD);
    const step = await startStep(model, { provider, ...scripted(['echo'], { max_tool_calls: 3 }) });

    await expect(step.answer()).rejects.toThrow(/did not fit the schema in 3 tries.*\n.*raise max_tool_calls/);
    expect(model.seen.map(({ toolResults }) => toolResults.length)).toEqual([0, 1, 1, 1]);
    expect(JSON.stringify(step.bodies().at(-1).messages.at(-1))).toContain('/ok must be boolean');
  });
});

test('a model that only ever calls tools comes to an end', async () => {
  const step = await startStep(inTurn(calls('unknown')), scripted(['echo'], { max_tool_calls: 2 }));
  await expect(step.answer()).rejects.toThrow('gave no JSON object');
  expect(step.requests).toHaveLength(4);
});

test('max_fan_out counts only the calls that start runs', async () => {
  const model = inTurn(calls('echo', 'start_run', 'start_run'), GOOD);
  const step = await startStep(model, scripted(['echo', 'start_run'], { max_fan_out: 1 }));
  await step.answer();
  expect(step.submitted[0].toolCalls.map(({ tool }) => tool)).toEqual(['echo', 'start_run']);
});

test('a call over tool_timeout is an error for the model, and the server goes on', async () => {
  const model = inTurn(calls('hang'), GOOD);
  const step = await startStep(model, scripted(['hang'], { tool_timeout: 0.1 }));
  await step.answer();

  expect(lastResults(model)).toEqual([expect.stringMatching(/^Error: .*timed out/)]);
  expect(step.submitted[0].toolCalls).toMatchObject([{ result: null, error: expect.stringContaining('timed out') }]);
});

test('a server gets its declared environment and not our keys, and the model never sees its secret', async () => {
  vi.stubEnv('OUTER_TOKEN', SECRET);
  const model = inTurn(calls('get-env'), GOOD);
  const server = { ...EVERYTHING, env: { SERVER_TOKEN: '${OUTER_TOKEN}', MODE: 'harmless' } };
  const step = await startStep(model, { servers: [server], step: { tools: ['everything:get-env'] } });
  await step.answer();

  const env = JSON.parse(JSON.parse(lastResults(model)[0]).content[0].text);
  expect(step.noted).toEqual([{ SERVER_TOKEN: SECRET, MODE: 'harmless' }]);
  expect(env).toMatchObject({ SERVER_TOKEN: '<hidden>', MODE: 'harmless' });
  expect(env).not.toHaveProperty('OPENAI_API_KEY');
});

test('a server that dies ends the step with its last words', async () => {
  const options = { ...scripted(['die']), servers: [{ ...SCRIPTED, env: { SERVER_TOKEN: SECRET } }] };
  const step = await startStep(inTurn(calls('die'), GOOD), options);

  await expect(step.answer()).rejects.toThrow(
    /^Step 'decide': MCP server 'scripted' stopped .* exited with code 3\.\n {2}\| out of memory <hidden>\nRun its command/,
  );
  expect(step.requests).toHaveLength(1);
});

test('every problem with the servers is reported at once, and one that no step needs is not started', async () => {
  const broken = (id, changes) => ({ ...SCRIPTED, id, ...changes });
  const servers = [
    SCRIPTED,
    broken('twin'),
    broken('absent', { command: 'no-such-command-here' }),
    broken('crashes', { args: ['-e', 'console.error("no config"); process.exit(2)'] }),
    broken('unset', { env: { TOKEN: '${NOT_SET_ANYWHERE}' } }),
    broken('unused', { command: 'no-such-command-here' }),
  ];
  const tools = ['scripted:echo', 'twin:echo', 'scripted:ecko', 'absent:a', 'crashes:b', 'unset:c'];
  const { message } = await startStep(inTurn(GOOD), { servers, step: { tools } }).catch((thrown) => thrown);

  expect(message).toContain("MCP server 'absent' did not start: there is no command 'no-such-command-here'");
  expect(message).toContain("MCP server 'crashes' did not start: it exited with code 2.\n  | no config");
  expect(message).toContain("MCP server 'unset': env var NOT_SET_ANYWHERE is not set");
  expect(message).toContain('scripted:echo and twin:echo have the same name (MCP_TOOL_NAME_COLLISION)');
  expect(message).toContain("has no tool 'ecko' (MCP_TOOL_NOT_FOUND). Did you mean 'echo'?");
  expect(message).not.toContain('unused');
});

test('an o1 model is refused for a step with tools', async () => {
  await expect(startStep(inTurn(GOOD), { name: 'o1', ...scripted(['echo']) })).rejects.toThrow('openai/o1 takes none');
});

test('close stops a server behind a launcher that ignores both its input and SIGTERM', async () => {
  const step = await startStep(inTurn(GOOD), { ...scripted(['echo']), servers: [STUBBORN] });
  expect(serversRunning(step.project)).toHaveLength(1);
  await step.close();
  await expect.poll(() => serversRunning(step.project)).toEqual([]);
});
