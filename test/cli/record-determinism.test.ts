import { rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { createProject } from '../helpers/project.js';
import { startServer } from '../helpers/server.js';
import { createFlow, FIXTURE, fails, passes } from '../helpers/shop.js';

const record = (project, ...flags) => project.run(['record', 'flow', ...flags]);
const replay = (project) => project.run(['replay']);
const oneHandler = (body, extras) => createFlow({ work: { handler: 'work' } }, { work: body }, extras);
const outputOf = (project) => parse(project.read(FIXTURE)).expected.evidence[0].output;

test('awkward strings come back from the fixture exactly', async () => {
  const texts = [
    '  a\n  b',
    '  \n',
    'a\r\n',
    'x\n\n',
    '\tb',
    'no',
    '012',
    '\0',
    '\u2028',
    '<root>/x',
    'a\n<<<<<<< b\n',
    '\ud800',
    '<<',
  ];
  const project = oneHandler(
    `return { data: { texts: ${JSON.stringify(texts.slice(0, 9))}, more: ${JSON.stringify(texts.slice(9))} } };`,
  );

  passes(await record(project));

  expect(outputOf(project).texts).toEqual(texts.slice(0, 9));
  passes(await replay(project));
});

test('identical requests get their replies in order', async () => {
  const states = ['pending', 'pending', 'done'];
  const server = await startServer(() => states.shift());
  const project = oneHandler(
    `const seen = []; while (seen.at(-1) !== 'done') seen.push(await (await fetch('${server.url}')).json()); return { data: { seen } };`,
  );
  passes(await record(project));
  await server.stop();

  passes(await replay(project));
  expect(outputOf(project).seen).toEqual(['pending', 'pending', 'done']);
});

test('concurrent requests may come in another order, and with their keys in another order', async () => {
  const server = await startServer(({ body }) => `a ${JSON.parse(body).pet}`);
  const project =
    oneHandler(`const post = async (pet) => [pet, await (await fetch('${server.url}', { method: 'POST', body: JSON.stringify({ pet, n: 1 }) })).json()];
    const { cat, dog } = Object.fromEntries(await Promise.all(['cat', 'dog'].map(post))); return { data: { cat, dog } };`);
  passes(await record(project));
  await server.stop();
  project.edit('flow/handlers.js', "['cat', 'dog']", "['dog', 'cat']");
  project.edit('flow/handlers.js', '{ pet, n: 1 }', '{ n: 1, pet }');

  passes(await replay(project));
});

test('parallel calls give the same files whichever is answered first', async () => {
  let slow = '/a';
  const server = await startServer(({ url }, response) => {
    response.sendDate = false;
    return delay(url === slow ? 80 : 0, url);
  });
  const project = oneHandler(
    `return { data: { both: await Promise.all(['/a', '/b'].map(async (path) => (await fetch('${server.url}' + path)).json())) } };`,
  );
  passes(await record(project));
  const first = project.files('fixtures', 'recordings');
  for (const folder of ['fixtures', 'recordings']) rmSync(project.path(folder), { recursive: true });
  slow = '/b';

  passes(await record(project));

  expect(project.files('fixtures', 'recordings')).toEqual(first);
});

test('results that are listed as their replies come in replay in that order', async () => {
  const server = await startServer(({ url }) => delay(url === '/a' ? 200 : 0, url));
  const project = oneHandler(
    `const done = []; await Promise.all(['/a', '/b'].map(async (path) => done.push(await (await fetch('${server.url}' + path)).json()))); return { data: { done } };`,
  );
  passes(await record(project));
  await server.stop();

  passes(await replay(project));
  expect(outputOf(project).done).toEqual(['/b', '/a']);
});

test('a prompt that holds the time, a UUID and the run id replays, even with one more look at the clock', async () => {
  const prompt = 'Judge {{ context.resources.stamp }}, opened {{ run.params.opened | from_now }}';
  const project = createFlow(
    { stamp: { handler: 'stamp' }, judge: { execution: 'agent', depends_on: ['stamp'], prompt } },
    {
      stamp:
        'return { data: { run: context.run_id, at: new Date().toISOString(), id: crypto.randomUUID(), luck: Math.random() } };',
    },
  );
  passes(
    await record(project, '--answer', 'judge={}', '--params', JSON.stringify({ opened: new Date(Date.now() - 5000) })),
  );
  const first = outputOf(project);
  await delay(1100);
  project.edit('flow/handlers.js', 'return', 'console.log(Date.now()); return');

  passes(await replay(project));
  passes(await record(project));
  for (const key of ['at', 'id', 'luck', 'run']) expect(outputOf(project)[key]).not.toBe(first[key]);
  project.edit('flow/workflow.yaml', 'Judge', 'Weigh');
  fails(await replay(project), 1, 'Weigh');
});

test('a recording replays in another folder, with CRLF files, and holds no path of the first', async () => {
  const first = createFlow(
    {
      read: { uses_service: 'disk', operation: 'read', input_map: { path: 'run.params.path' } },
      judge: {
        execution: 'agent',
        depends_on: ['read'],
        agent_profile: 'strict',
        prompt: '{{ workflow.context.rules }}\n{{ context.resources.read }}\n',
      },
    },
    {},
    {
      workflow: {
        services: { disk: { adapter: 'filesystem' } },
        workflow_context: { rules: { source: { path: 'rules.md' } } },
      },
      files: {
        'flow/profiles/strict.md': 'Be strict.\nBe brief.\n',
        'flow/rules.md': 'One.\nTwo.\n',
        'input.txt': 'hello',
      },
    },
  );
  passes(await record(first, '--answer', 'judge={}', '--params', JSON.stringify({ path: first.path('input.txt') })));
  const second = createProject();
  for (const [name, text] of Object.entries(first.files('flow', 'fixtures', 'recordings'))) {
    expect(text).not.toContain(first.root);
    second.write({ [name]: `\ufeff${text.replaceAll('\n', '\r\n')}` });
  }

  passes(await second.run(['replay'], { TZ: 'Asia/Kolkata', LANG: 'tr_TR.UTF-8' }));
});

test("each fixture gets the project's modules afresh, so a cached token does not leak between them", async () => {
  const server = await startServer(({ url }) =>
    url === '/token' ? { access_token: 'aT9kLm2Qw8Er5Ty1Ui7Op3' } : { ok: true },
  );
  const project = oneHandler(
    `return { data: await (await fetch('${server.url}/me', { headers: { authorization: 'Bearer ' + (await token()) } })).json() };`,
    {
      prelude: "import { token } from './auth.ts';",
      files: {
        'flow/auth.ts': `let cached: string | undefined;\nexport const token = async () => (cached ??= (await (await fetch('${server.url}/token')).json()).access_token);\n`,
      },
    },
  );
  for (const name of ['one', 'two']) passes(await record(project, '--name', name));
  await server.stop();

  expect(passes(await replay(project)).stdout).toContain('2/2 passed');
  for (const name of ['one', 'two'])
    expect(passes(await project.run(['replay', '-t', name])).stdout).toContain('1/1 passed');
});

test('a value that differs offline blocks saving, and the printed rule covers it', async () => {
  const project = oneHandler("return { data: { meta: { nonce: randomBytes(8).toString('hex') } } };", {
    prelude: "import { randomBytes } from 'node:crypto';",
  });

  const { output } = fails(await record(project), 1, 'meta.nonce');
  expect(project.files('fixtures', 'recordings')).toEqual({});
  project.write({ 'realm-replay.yaml': /volatile: .*/.exec(output)[0] });

  passes(await record(project));
  passes(await replay(project));
});

test('a handler that opens its own socket blocks saving, and the printed line mocks it', async () => {
  const server = await startServer(() => ({}));
  const project = oneHandler(
    `const socket = connect(${new URL(server.url).port}, '127.0.0.1'); await once(socket, 'connect'); socket.destroy(); return { data: { rows: 3 } };`,
    {
      prelude: "import { connect } from 'node:net'; import { once } from 'node:events';",
    },
  );

  const { output } = fails(await record(project), 1, /mock: \["work"\]/);
  project.write({ 'realm-replay.yaml': /mock: .*/.exec(output)[0] });
  passes(await record(project));
  await server.stop();

  passes(await replay(project));
  expect(parse(project.read(FIXTURE)).handler_results).toEqual({ work: { data: { rows: 3 } } });
});

test('failures, retries, time-outs and recovery are recorded, and replay without the waits', async () => {
  const turns = [(response) => response.writeHead(500).end(), (response) => response.destroy(), (response) => response];
  const server = await startServer((_, response) => turns.shift()(response));
  const project = createFlow(
    {
      flaky: { uses_service: 'api', timeout_seconds: 1, retry: { max_attempts: 3, base_delay_ms: 10 } },
      recover: { depends_on: ['flaky'], trigger_rule: 'one_failed', handler: 'recover' },
    },
    { recover: 'return { data: { recovered: true } };' },
    {
      workflow: { services: { api: { adapter: 'api' } } },
      files: { 'realm.yaml': `version: 1\nadapters: { api: { use: http, config: { base_url: '${server.url}' } } }\n` },
    },
  );
  passes(await record(project));
  await server.stop();
  // If replay waited, this would outlast the test.
  project.edit('flow/workflow.yaml', 'base_delay_ms: 10', 'base_delay_ms: 600000');

  passes(await replay(project));
  expect(parse(project.read(FIXTURE)).expected.evidence.map(({ status }) => status)).toEqual([
    'error',
    'error',
    'error',
    'success',
  ]);
});

test("a WorkflowError from '@sensigo/realm' is retried", async () => {
  const project = createFlow(
    { work: { handler: 'work', retry: { max_attempts: 2 } } },
    {
      work: "if (tries++ === 0) throw new WorkflowError('busy', { code: 'BUSY', retryable: true }); return { data: { tries } };",
    },
    { prelude: "import { WorkflowError } from '@sensigo/realm'; let tries = 0;" },
  );

  passes(await record(project));
  passes(await replay(project));
  expect(parse(project.read(FIXTURE)).expected.evidence).toMatchObject([{ error: 'busy' }, { output: { tries: 2 } }]);
});
