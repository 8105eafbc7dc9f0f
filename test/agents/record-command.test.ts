import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { modelStandIn } from '../../flow/stand-ins/model.js';
import { createProject, finished } from '../helpers/project.js';
import { startServer } from '../helpers/server.js';
import {
  calls,
  EVERYTHING,
  FILES,
  inTurn,
  KEY,
  PROVIDERS,
  SCHEMA,
  SCRIPTED,
  SECRET,
  STUBBORN,
  serversRunning,
} from './setup.js';

const GOOD = { answer: { ok: true } };
const FIXTURE = 'fixtures/check/default.yaml';
const callThenAnswer = (name) => modelStandIn(({ toolResults }) => (toolResults.length > 0 ? GOOD : calls(name)));

/** A project with one agent step, `decide`. `model.listener` answers for the model, and can be swapped. */
async function agentProject(listener, { step, server = SCRIPTED, provider = 'openai', files } = {}) {
  const model = { listener };
  const { url, requests, stop } = await startServer((request, response) => model.listener(request, response));
  const decide = {
    description: 'Decide.',
    execution: 'agent',
    prompt: 'Is the order fine?',
    agent_profile: 'judge',
    input_schema: SCHEMA,
    tools: ['scripted:echo', 'scripted:die', 'scripted:hang'],
    ...step,
  };
  const project = createProject({
    'flow/workflow.yaml': stringify({
      id: 'check',
      name: 'Check',
      version: 1,
      mcp_servers: [server],
      steps: { decide },
    }),
    'flow/profiles/judge.md': 'You are careful.\n',
    ...files,
  });
  const env = { OPENAI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY, OPENAI_BASE_URL: `${url}/v1`, ANTHROPIC_BASE_URL: url };
  const args = ['record', 'flow', '--provider', provider, '--model', 'stand-in'];
  return {
    ...project,
    model,
    requests,
    stop,
    env,
    args,
    record: (flags = [], moreEnv = {}) => project.run([...args, ...flags], { ...env, ...moreEnv }),
    saved: () => project.files('fixtures', 'recordings'),
  };
}

test.each(PROVIDERS)(
  '%s: the fixture pins the question and shows the tool calls, and holds no secret',
  async (provider) => {
    const server = { ...EVERYTHING, env: { SERVER_TOKEN: '${OUTER_VALUE}' } };
    const project = await agentProject(callThenAnswer('get-env'), {
      provider,
      server,
      step: { tools: ['everything:get-env'] },
    });
    const recorded = await project.record([], { OUTER_VALUE: SECRET });
    await project.stop();

    expect(recorded).toMatchObject({ code: 0, output: expect.stringMatching(/decide +2 +\d+ +\d+ +[\d.]+ m?s/) });
    expect(parse(project.read(FIXTURE)).expected.evidence).toMatchObject([
      {
        model: `${provider}/stand-in`,
        prompt: 'Is the order fine?',
        profile: 'You are careful.\n',
        schema: SCHEMA,
        tools: ['everything:get-env'],
        tool_calls: [{ tool: 'everything:get-env', args: {} }],
      },
    ]);
    expect(project.read('recordings/check/default.json')).toContain('SERVER_TOKEN');
    const written = JSON.stringify([
      project.saved(),
      recorded.output,
      project.requests.map(({ body }) => String(body)),
    ]);
    expect(written).not.toContain(SECRET);
    expect(written).not.toContain(KEY);
    expect(await project.run(['replay'])).toMatchObject({ code: 0 });
  },
);

test('replay loads no SDK and starts no server, and fails on each change to what the agent is asked', async () => {
  const project = await agentProject(callThenAnswer('echo'));
  // V8's coverage names every script that a process loaded, however it was loaded.
  const sdksLoaded = (folder) =>
    Object.values(project.files(folder))
      .join()
      .match(/(?<=node_modules\/)(ai|@ai-sdk|@modelcontextprotocol)(?=\/)/g);
  expect(await project.record([], { NODE_V8_COVERAGE: 'in-record' })).toMatchObject({ code: 0 });
  expect(sdksLoaded('in-record')).toContain('ai');
  const started = project.read('server-pids');

  project.write({ 'realm-replay.yaml': 'provider: openai\nmodel: stand-in\n' });
  expect(await project.run(['replay'], { NODE_V8_COVERAGE: 'in-replay' })).toMatchObject({ code: 0 });
  expect(Object.keys(project.files('in-replay'))).not.toEqual([]);
  expect(sdksLoaded('in-replay')).toBeNull();

  for (const [file, from, to, shown] of [
    ['flow/workflow.yaml', 'fine', 'late', /prompt.*late/s],
    ['flow/profiles/judge.md', 'careful', 'hasty', /profile.*hasty/s],
    [
      'flow/workflow.yaml',
      'additionalProperties: false',
      'additionalProperties: true',
      /schema.*additionalProperties/s,
    ],
    ['flow/workflow.yaml', 'scripted:hang', 'scripted:start_run', /tools.*start_run/s],
    ['flow/workflow.yaml', 'agent_profile:', 'max_tool_calls: 1\n    agent_profile:', /limit on tool calls changed/],
    ['realm-replay.yaml', 'stand-in', 'successor', /model.*successor/s],
  ]) {
    project.edit(file, from, to);
    expect(await project.run(['replay'])).toMatchObject({ code: 1, output: expect.stringMatching(shown) });
    project.edit(file, to, from);
  }
  expect(project.read('server-pids')).toBe(started);
});

test('a token that a tool brings up is hidden from the model too, in base64 as well, and the rest is left alone', async () => {
  const page = `Authorization: Bearer ${SECRET}\nkey in base64: ${btoa(KEY)}\nmax_tokens=100`;
  const read = { toolCalls: [{ name: 'read_text_file', args: { path: 'page.txt' } }] };
  const model = inTurn(read, GOOD);
  const options = { server: FILES, step: { tools: ['files:read_text_file'] }, files: { 'page.txt': page } };
  const project = await agentProject(model, options);

  expect(await project.record()).toMatchObject({ code: 0 });
  const [{ text }] = JSON.parse(model.seen[1].toolResults[0].result).content;
  expect(text).toBe(`Authorization: Bearer [REDACTED]\nkey in base64: ${btoa('[REDACTED]')}\nmax_tokens=100`);
});

test.each(PROVIDERS)(
  '%s: the transcript holds each message of a tool loop once, and so does the report',
  async (provider) => {
    const echo = (word) => ({ toolCalls: [{ name: 'echo', args: { word } }] });
    const project = await agentProject(inTurn(echo('first'), echo('second'), GOOD), { provider });
    expect(await project.record()).toMatchObject({ code: 0 });

    const stored = JSON.parse(project.read('recordings/check/default.json')).calls.map(
      ({ request }) => request.body.json,
    );
    const { messages } = JSON.parse(project.requests.at(-1).body);
    expect(stored.flatMap((body) => body.messages)).toEqual(messages);
    expect(stored.at(-1).earlier_messages).toBe(messages.length - 2);

    project.edit('flow/workflow.yaml', 'fine', 'late');
    await project.run(['replay', '--reporter', 'html=report.html']);
    const shown = [...project.read('report.html').matchAll(/<dt>(\w+)<\/dt><dd>/g)].map(([, role]) => role);
    const result = provider === 'openai' ? 'tool' : 'user';
    expect(shown).toEqual(['system', 'user', 'assistant', result, 'assistant', result, 'assistant']);
  },
);

test('refused answers replay, and so does the default of validation_exhaustion', async () => {
  const validation_exhaustion = { threshold: 4, mode: 'default', default_output: { ok: false } };
  const step = { tools: undefined, output_schema: SCHEMA, validation_exhaustion };
  const project = await agentProject(inTurn({ answer: { ok: 'yes' } }), { step });

  expect(await project.record()).toMatchObject({ code: 0 });
  expect(project.requests).toHaveLength(4);
  expect(await project.run(['replay'])).toMatchObject({ code: 0 });
});

test("a provider module that extends Realm's class answers, with tools", async () => {
  const provider = `import { ToolCapableLlmProvider } from '@sensigo/realm-cli/agent';
    export default new (class extends ToolCapableLlmProvider {
      async callStep() {}
      async callStepWithTools(prompt, tools, execute) {
        return { output: JSON.parse((await execute('echo', { ok: true })).content[0].text) };
      }
    })();`;
  const project = await agentProject(inTurn(GOOD), { files: { 'provider.js': provider } });

  expect(await project.run(['record', 'flow', '--provider-module', 'provider.js'], project.env)).toMatchObject({
    code: 0,
  });
  expect(parse(project.read(FIXTURE)).agent_responses).toEqual({ decide: { ok: true } });
  expect(project.requests).toEqual([]);
  expect(await project.run(['replay'])).toMatchObject({ code: 0 });
});

describe('bad input', () => {
  test.each([
    ['a missing key', {}, ['--provider', 'openai', '--model', 'm'], { OPENAI_API_KEY: ' ' }, 'OPENAI_API_KEY'],
    ['a missing model', {}, [], {}, '--model'],
    ['an unknown provider', {}, ['--provider', 'opnai', '--model', 'm'], {}, 'opnai'],
    ['an unknown tool', { step: { tools: ['scripted:ecko'] } }, ['--model', 'm'], {}, "Did you mean 'echo'?"],
    [
      'a server that will not start',
      { server: { ...SCRIPTED, args: ['gone.js'] } },
      ['--model', 'm'],
      {},
      'Cannot find module',
    ],
  ])('%s is reported before the first paid call', async (_name, options, flags, env, shown) => {
    const project = await agentProject(inTurn(GOOD), options);
    const result = await project.run(['record', 'flow', ...flags], { ...project.env, ...env });

    expect(result).toMatchObject({ code: 2, output: expect.stringContaining(shown) });
    expect(project.requests).toEqual([]);
  });

  test('each failure names the step and the cause, and leaves no key, no process and no changed file', async () => {
    const project = await agentProject(callThenAnswer('echo'));
    expect(await project.record()).toMatchObject({ code: 0 });
    const committed = project.saved();
    const status = (code, headers) => (_request, response) =>
      response.writeHead(code, headers).end(JSON.stringify({ error: { message: `No luck with ${KEY}` } }));
    const reply = (message, finish_reason) => () => ({ choices: [{ index: 0, message, finish_reason }] });

    for (const [listener, cause] of [
      [status(401), 'HTTP 401'],
      [status(429, { 'retry-after': '120' }), 'wait of 120 s'],
      [status(500, { 'retry-after': '0' }), 'HTTP 500 after 3 tries'],
      [reply({ refusal: 'No.' }, 'stop'), 'refused to answer'],
      [reply({ content: '{"ok' }, 'length'), 'token limit'],
      [inTurn({ answer: { ok: 'yes' } }), '/ok must be boolean'],
      [callThenAnswer('die'), 'exited with code 3'],
    ]) {
      project.model.listener = listener;
      const result = await project.record();

      expect(result).toMatchObject({
        code: 1,
        output: expect.stringMatching(new RegExp(`Step 'decide': .*${cause}`, 's')),
      });
      expect(JSON.stringify([result.output, project.files('.realm-replay')])).not.toContain(KEY);
      expect(serversRunning(project)).toEqual([]);
      expect(project.saved()).toEqual(committed);
    }
  });

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s during a tool call stops even a stubborn server', async (signal) => {
    const project = await agentProject(callThenAnswer('hang'), { server: STUBBORN });
    const child = project.start(project.args, project.env);
    const ended = finished(child);
    await expect.poll(() => project.requests.length, { timeout: 30_000 }).toBe(1);
    expect(serversRunning(project)).toHaveLength(1);

    child.kill(signal);
    expect(await ended).toMatchObject({ code: 1, output: expect.stringMatching(/interrupted/i) });
    await expect.poll(() => serversRunning(project)).toEqual([]);
    expect(project.saved()).toEqual({});
  });

  test('Ctrl-C does not wait for a server that never finishes starting', async () => {
    const server = { ...SCRIPTED, args: [...SCRIPTED.args, '--stubborn', '--mute'] };
    const project = await agentProject(inTurn(GOOD), { server });
    const child = project.start(project.args, project.env);
    const ended = finished(child);
    await expect.poll(() => existsSync(project.path('server-pids')), { timeout: 30_000 }).toBe(true);

    child.kill('SIGINT');
    expect((await ended).output).toContain("Interrupted while MCP server 'scripted' was starting.");
    expect(serversRunning(project)).toEqual([]);
  });

  test('a second Ctrl-C, which ends the command at once, takes the server with it', async () => {
    const project = await agentProject(callThenAnswer('hang'), { server: STUBBORN });
    const child = project.start(project.args, project.env);
    const ended = finished(child);
    await expect.poll(() => project.requests.length, { timeout: 30_000 }).toBe(1);

    const impatience = setInterval(() => child.kill('SIGINT'), 20);
    await ended.finally(() => clearInterval(impatience));
    expect(child.signalCode).toBe('SIGINT');
    await expect.poll(() => serversRunning(project)).toEqual([]);
  });
});

test('the command that a failed recording names goes on with the same model', async () => {
  const project = await agentProject((_request, response) => response.writeHead(401).end('{}'), {
    provider: 'anthropic',
  });
  const [, next] = /Next: npx realm-replay (.*)/.exec((await project.record()).output);

  project.model.listener = callThenAnswer('echo');
  expect(await project.run(next.split(' '), project.env)).toMatchObject({ code: 0 });
  expect(project.read(FIXTURE)).toContain('model: anthropic/stand-in');
});
