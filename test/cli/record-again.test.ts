import { once } from 'node:events';
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { modelStandIn } from '../../flow/stand-ins/model.js';
import { finished } from '../helpers/project.js';
import { startServer } from '../helpers/server.js';
import { CASSETTE, createFlow, createShop, FIXTURE, fails, MODEL_KEY, passes } from '../helpers/shop.js';

const MODEL = '/v1/chat/completions';
const WORKFLOW = 'flow/workflow.yaml';

async function recordedShop(routes) {
  const shop = await createShop(routes);
  await shop.recordFirst();
  shop.takeCalls();
  return shop;
}

test('recording again takes its inputs from the fixture, and rewrites nothing when only noise differs', async () => {
  let requests = 0;
  const shop = await recordedShop({
    '/rate': (_, response) => response.setHeader('x-request-id', requests++) && { rate: 1, created: requests },
  });
  const times = () => [FIXTURE, CASSETTE].map((file) => statSync(shop.path(file)).mtimeMs);
  const before = times();

  expect(passes(await shop.record()).stdout).toMatch(/No change in behaviour/);
  expect(shop.takeCalls()).toEqual(['/order', '/rate', MODEL, '/refunds']);
  expect(times()).toEqual(before);
});

test('recording again prints what changed, the path first, and keeps comments', async () => {
  const shop = await recordedShop();
  shop.edit(FIXTURE, '    - step_id: quote', '    # The rate is fixed.\n    - step_id: quote');
  shop.replies['/rate'] = () => ({ rate: 2 });

  const { stdout } = passes(await shop.record('--gate', 'decide=reject'));

  expect(stdout).toMatch(/no longer runs.*output\.amount/s);
  expect(shop.read(FIXTURE)).toContain('    # The rate is fixed.\n    - step_id: quote');
});

test('a stored choice is not reused once the gate shows something else, and the paid steps are not repeated', async () => {
  const shop = await recordedShop();
  const before = shop.saved();
  shop.replies['/order'] = () => ({ total: 4000 });

  fails(await shop.record(), 1, 'Refund 4000?', '--gate decide=');
  expect(shop.takeCalls()).toEqual(['/order', '/rate', MODEL]);
  expect(shop.saved()).toEqual(before);

  passes(await shop.record('--changed', '--gate', 'decide=approve', '--allow-writes'));
  expect(shop.takeCalls()).toEqual(['/refunds']);
  passes(await shop.replay());
});

test('the other branch of a gate costs one step, and a prompt edit then costs only the model', async () => {
  const shop = await recordedShop();
  const from = ['--name', 'rejected', '--from', 'default', '--gate', 'decide=reject'];

  fails(await shop.record(...from), 1, 'create orders.letters', '--allow-writes');
  expect(shop.takeCalls()).toEqual([]);
  passes(await shop.record(...from, '--allow-writes'));
  expect(shop.takeCalls()).toEqual(['/letters']);

  shop.edit(WORKFLOW, 'Refund it?', 'Repay it?');
  fails(await shop.replay(), 1, '0/2 passed');
  passes(await shop.record('--all', '--changed', '--reuse-writes'));
  expect(shop.takeCalls()).toEqual([MODEL, MODEL]);
  expect(passes(await shop.replay()).stdout).toContain('2/2 passed');
});

test('--reuse-writes keeps the reply of a write whose request changed, and marks it', async () => {
  const shop = await recordedShop();
  shop.edit(WORKFLOW, 'input_map: { amount:', 'input_map: { order: run.params.order, amount:');

  passes(await shop.record('--changed', '--reuse-writes'));

  expect(shop.takeCalls()).toEqual([]);
  expect(shop.fixture().mocks.orders.refunds).toEqual({ status: 200, data: { paid: true }, reused: true });
  passes(await shop.replay());
  shop.edit(WORKFLOW, 'order: run.params.order, amount', 'amount');
  fails(await shop.replay('--update'), 1, 'Not updated');
});

test("--all asks before a handler's POST, and a refusal starts no recovery step or finalizer", async () => {
  const server = await startServer(() => ({}));
  const call = (path, method) =>
    `await fetch('${server.url}/${path}', { method: '${method}' }).catch(() => {}); return {};`;
  const project = createFlow(
    {
      post: { handler: 'post' },
      next: { handler: 'next', depends_on: ['post'], trigger_rule: 'all_done' },
      last: { execution: 'finalizer', on_outcome: 'always', handler: 'next' },
    },
    { post: call('post', 'POST'), next: call('next', 'GET') },
  );
  passes(await project.run(['record', 'flow']));
  server.requests.length = 0;

  fails(await project.run(['record', 'flow', '--all']), 1, `POST ${server.url}/post`, '--allow-writes');
  expect(server.requests).toEqual([]);
});

test.each([
  ['its output', 'return { data: await login() };', 'context.resources.login.access_token'],
  ['a module variable', 'kept = (await login()).access_token; return {};', 'kept'],
])('a step that handed on a credential through %s runs again when a live step needs it', async (_, login, token) => {
  let issued = 0;
  const server = await startServer(({ url }) =>
    url === '/token' ? { access_token: `aT9kLm2Qw8Er5Ty1Ui7Op${++issued}` } : {},
  );
  const project = createFlow(
    { other: { handler: 'other' }, login: { handler: 'login' }, use: { handler: 'use', depends_on: ['login'] } },
    {
      other: `await fetch('${server.url}/other'); return {};`,
      login,
      use: `await fetch('${server.url}/old', { headers: { authorization: 'Bearer ' + ${token} } }); return {};`,
    },
    { prelude: `let kept; const login = async () => (await fetch('${server.url}/token')).json();` },
  );
  passes(await project.run(['record', 'flow']));
  server.requests.length = 0;
  project.edit('flow/handlers.js', '/old', '/new');

  passes(await project.run(['record', 'flow', '--changed']));

  expect(server.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ['/token', undefined],
    ['/new', 'Bearer aT9kLm2Qw8Er5Ty1Ui7Op2'],
  ]);
  passes(await project.run(['replay']));
});

test('an --answer survives later recordings', async () => {
  const shop = await createShop();
  passes(
    await shop.record(
      '--params',
      '{"order":"A-17"}',
      '--gate',
      'decide=approve',
      '--answer',
      'decide={"refund":false}',
    ),
  );
  shop.edit(WORKFLOW, 'Refund it?', 'Repay it?');

  passes(await shop.record('--changed'));

  expect(shop.fixture().agent_responses).toEqual({ decide: { refund: false } });
  passes(await shop.replay());
});

test('a run that fails is saved only with --expect, and a failed step is tried again without it', async () => {
  const shop = await createShop({ '/refunds': (_, response) => response.writeHead(503).end() });
  shop.edit(WORKFLOW, / {2}decline:.*/s, '');

  fails(await shop.record(...shop.firstFlags), 1, "ended 'failed'", '--expect failed');
  expect(shop.saved()).toEqual({});
  shop.takeCalls();
  fails(await shop.record('--changed', '--allow-writes'), 1, "ended 'failed'");
  expect(shop.takeCalls()).toEqual(['/refunds']);

  passes(await shop.record('--changed', '--expect', 'failed'));
  expect(shop.takeCalls()).toEqual([]);
  passes(await shop.replay());
});

test.each(['SIGINT', 'SIGKILL'])(
  'after %s during a write, the files are whole, and the write is named before it is sent again',
  async (signal) => {
    const shop = await recordedShop();
    const before = shop.saved();
    shop.edit(WORKFLOW, 'input_map: { amount:', 'input_map: { sum:');
    const child = shop.start(['record', 'flow'], { OPENAI_API_KEY: MODEL_KEY });
    shop.replies['/refunds'] = (_, response) => child.kill(signal) && response;

    expect((await finished(child)).code).not.toBe(0);
    expect(shop.saved()).toEqual(before);
    shop.replies['/refunds'] = () => ({ paid: 'again' });
    shop.takeCalls();

    fails(await shop.record('--changed'), 1, /unknown whether/, 'create orders.refunds');
    expect(shop.takeCalls()).toEqual([]);
    passes(await shop.record('--changed', '--allow-writes'));
    expect(shop.takeCalls()).toEqual(['/refunds']);
  },
);

async function killedAfterPaying() {
  const shop = await createShop();
  shop.edit(
    WORKFLOW,
    '  decline:',
    '  after:\n    description: Look again\n    execution: auto\n    depends_on: [pay]\n    uses_service: orders\n  decline:',
  );
  const child = shop.start(['record', 'flow', ...shop.firstFlags], { OPENAI_API_KEY: MODEL_KEY });
  shop.replies['/after'] = (_, response) => child.kill('SIGKILL') && response;
  await once(child, 'close');
  shop.replies['/after'] = () => ({});
  shop.takeCalls();
  return shop;
}

test('a write that finished before a kill is not sent again', async () => {
  const shop = await killedAfterPaying();

  passes(await shop.record('--changed'));

  expect(shop.takeCalls()).toEqual(['/after']);
  passes(await shop.replay());
});

test('starting anew after a kill asks before it repeats a finished write, however often it is tried', async () => {
  const shop = await killedAfterPaying();

  for (const _ of [1, 2])
    fails(await shop.record(...shop.firstFlags), 1, 'had sent create orders.refunds', '--changed');

  expect(shop.takeCalls()).not.toContain('/refunds');
  passes(await shop.record('--changed'));
  expect(shop.takeCalls()).toEqual(['/after']);
});

test('a save that was killed between its two files is finished by the next command', async () => {
  const shop = await recordedShop();
  const old = shop.saved();
  shop.replies['/rate'] = () => ({ rate: 2 });
  passes(await shop.record('--gate', 'decide=approve'));
  const renewed = shop.saved();
  shop.write(old);
  const killer = `const fs = require('node:fs'); const { renameSync } = fs;
    fs.renameSync = (from, to) => (to.endsWith('.yaml') ? process.kill(process.pid, 'SIGKILL') : renameSync(from, to));
    require('node:module').syncBuiltinESMExports();`;
  shop.write({ 'killer.cjs': killer });
  await shop.run(['record', 'flow', '--gate', 'decide=approve'], {
    OPENAI_API_KEY: MODEL_KEY,
    NODE_OPTIONS: '--require ./killer.cjs',
  });
  expect(shop.read(FIXTURE)).toBe(old[FIXTURE]);
  expect(shop.read(CASSETTE)).toContain('"rate": 2');

  passes(await shop.replay());
  expect(shop.read(FIXTURE)).toBe(renewed[FIXTURE]);
});

test('a second recording of the same fixture is refused while the first runs', async () => {
  const shop = await createShop();
  const others = [];
  shop.replies['/rate'] = async () => {
    others.push(await shop.record(...shop.firstFlags));
    return { rate: 1 };
  };

  await shop.recordFirst();

  fails(others[0], 2, 'already being recorded');
});

test('names that differ only in case or punctuation get files of their own', async () => {
  const project = createFlow({ work: {} });
  const names = ['a b', 'a-b', 'A B', '../up', 'CON'];

  for (const name of names) passes(await project.run(['record', 'flow', '--name', name]));

  const files = Object.keys(project.files('fixtures'));
  expect(files).toContain('fixtures/shop/a-b.yaml');
  expect(new Set(files.map((file) => file.toLowerCase())).size).toBe(names.length);
  expect(passes(await project.run(['replay', '-t', 'a-b'])).stdout).toBe('PASS a-b\n\n1/1 passed\n');
});

test('a new model name stays with the recorded provider, though another has a key too', async () => {
  const shop = await createShop({ '/v1/messages': modelStandIn(() => ({ answer: { refund: true } })) });
  const keys = {
    OPENAI_API_KEY: MODEL_KEY,
    OPENAI_BASE_URL: `${shop.server.url}/v1`,
    ANTHROPIC_API_KEY: `${MODEL_KEY}2`,
  };
  passes(await shop.run(['record', 'flow', ...shop.firstFlags, '--provider', 'anthropic'], keys));
  shop.write({ 'realm-replay.yaml': 'model: other\n' });
  shop.takeCalls();

  passes(await shop.run(['record', 'flow', '--changed'], keys));

  expect(shop.takeCalls()).toEqual(['/v1/messages']);
  expect(shop.read(FIXTURE)).toContain('model: anthropic/other');
});

test('--all records a dozen fixtures with no warning from Node', async () => {
  const project = createFlow({ work: { handler: 'work' } }, { work: 'return { data: {} };' });
  passes(await project.run(['record', 'flow']));
  for (let copy = 1; copy < 12; copy += 1) {
    project.write({
      [`fixtures/shop/${copy}.yaml`]: project.read(FIXTURE).replace('name: default', `name: copy ${copy}`),
    });
  }

  expect(passes(await project.run(['record', 'flow', '--all'])).stderr).toBe('');
});
