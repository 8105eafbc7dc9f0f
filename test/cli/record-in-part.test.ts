import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startServer } from '../helpers/server.js';
import { createFlow, createShop, FIXTURE, fails, passes } from '../helpers/shop.js';

const WORKFLOW = 'flow/workflow.yaml';
const HANDLERS = 'flow/handlers.js';

const nextCommand = ({ stdout }) => /Next: npx realm-replay (.*)/.exec(stdout)[1].split(' ');

async function startTokenServer() {
  let issued = 0;
  const server = await startServer(({ url }) =>
    url === '/token' ? { access_token: `aT9kLm2Qw8Er5Ty1Ui7Op${++issued}` } : { url },
  );
  return { url: server.url, takeCalls: () => server.requests.splice(0).map(({ url }) => url) };
}

/** Handlers may use `send(path, method)`, which keeps its token in a module variable, and `plain(path, method)`. */
function clientOf({ url }) {
  return `let token;
const plain = async (path, method, headers) => (await fetch('${url}' + path, { method, headers })).json();
async function send(path, method) {
  token ??= (await plain('/token')).access_token;
  return { data: await plain(path, method, { authorization: 'Bearer ' + token }) };
}`;
}

test.each([
  ['first', []],
  ['after a live step', ['/before-2']],
])('--changed records a step whose failed trial cached the stand-in of its own token: %s', async (_, earlier) => {
  const server = await startTokenServer();
  const project = createFlow(
    { before: { handler: 'before' }, use: { handler: 'use' } },
    { before: "return { data: await plain('/before') };", use: "return send('/old');" },
    { prelude: clientOf(server) },
  );
  passes(await project.run(['record']));
  server.takeCalls();
  project.edit(HANDLERS, '/old', '/new');
  for (const path of earlier) project.edit(HANDLERS, '/before', path);

  passes(await project.run(['record', '--changed']));

  expect(server.takeCalls()).toEqual([...earlier, '/token', '/new']);
  passes(await project.run(['replay']));
});

test('--changed records a step whose failed trial cached an ordinary reply', async () => {
  const server = await startTokenServer();
  const project = createFlow(
    { use: { handler: 'use' } },
    { use: "labels ??= await plain('/labels'); return { data: await plain('/old') };" },
    { prelude: `${clientOf(server)}\nlet labels;` },
  );
  passes(await project.run(['record']));
  project.edit(HANDLERS, '/old', '/new');

  passes(await project.run(['record', '--changed']));
  passes(await project.run(['replay']));
});

test.each([
  ['as it did before', "return send('/read');", 0, ['/token', '/login', '/new', '/read']],
  ['for the first time', 'return {};', 1, ['/new']],
])('a write is not sent twice when its step then needs a credential, %s', async (_, rest, code, calls) => {
  const server = await startTokenServer();
  const project = createFlow(
    { login: { handler: 'login' }, post: { handler: 'post' } },
    { login: "return send('/login');", post: `await plain('/old', 'POST'); ${rest}` },
    { prelude: clientOf(server) },
  );
  passes(await project.run(['record']));
  server.takeCalls();
  project.edit(HANDLERS, `/old', 'POST'); ${rest}`, "/new', 'POST'); return send('/read');");

  const result = await project.run(['record', '--changed', '--allow-writes']);

  expect([result.code, server.takeCalls()], result.output).toEqual([code, calls]);
});

test.each([
  ['model', []],
  ['answer', ['--answer', 'decide={"refund":false}']],
])('--changed still knows the %s when the run failed before the agent step', async (_, flags) => {
  const shop = await createShop({ '/rate': (_, response) => response.writeHead(500).end('down') });
  fails(await shop.record(...shop.firstFlags, ...flags), 1);
  shop.replies['/rate'] = () => ({ rate: 1 });

  passes(await shop.record('--changed', '--gate', 'decide=approve', '--allow-writes'));

  expect(shop.fixture().agent_responses.decide).toEqual({ refund: flags.length === 0 });
});

test('--reuse-writes keeps the failure that a write was recorded with', async () => {
  const shop = await createShop({ '/refunds': (_, response) => response.writeHead(500).end('down') });
  await shop.recordFirst('--expect', 'failed');
  shop.takeCalls();
  shop.edit(WORKFLOW, '{ amount: context', '{ sum: context');

  passes(await shop.record('--all', '--changed', '--reuse-writes'));

  expect(shop.takeCalls()).toEqual([]);
  expect(shop.fixture().expected.final_state).toBe('failed');
  passes(await shop.replay());
});

test('--update does not store an approval at a new gate, on which record would then act', async () => {
  const shop = await createShop();
  await shop.recordFirst();
  shop.edit(WORKFLOW, 'handler: quote', 'handler: quote\n    trust: human_confirmed');

  fails(await shop.replay('--update'), 1, 'Nobody has chosen at this gate');
  fails(await shop.record(), 2, '--gate quote=');

  shop.edit(FIXTURE, 'gate_responses:', 'gate_responses:\n  quote: approve');
  passes(await shop.replay('--update'));
});

test.each([
  ['the copy', 'copy', false],
  ['the original', 'default', false],
  ['a new fixture under its old name', 'default', true],
])('after a fixture is copied or renamed by hand, recording %s spares the shared cassette', async (_, name, moved) => {
  const shop = await createShop();
  await shop.recordFirst();
  if (moved) renameSync(shop.path(FIXTURE), shop.path('fixtures/shop/copy.yaml'));
  else shop.write({ 'fixtures/shop/copy.yaml': shop.read(FIXTURE) });
  shop.edit('fixtures/shop/copy.yaml', 'name: default', 'name: copy');

  await shop.recordFirst('--name', name, '--gate', 'decide=reject');

  expect(passes(await shop.replay()).stdout).toContain('2/2 passed');
});

test('no hand edit that the run cannot use passes unnoticed, and --update takes it out', async () => {
  const shop = await createShop();
  await shop.recordFirst();
  const recorded = shop.read(FIXTURE);
  for (const [from, to, words] of [
    ['expected:', 'agent_errors: { nope: [boom] }\nexpected:', 'agent_errors.nope'],
    ['[ orders ]', '[ orders, nope ]', 'cassette.services.nope'],
    ['- step_id: quote', '- step_id: quote\n      output_of: fetch', 'output_of'],
    ['- step_id: fetch', '- step_id: fetch\n      output: null', 'The output changed'],
  ]) {
    shop.edit(FIXTURE, from, to);
    fails(await shop.replay(), 1, words);
    passes(await shop.replay('--update'));
    expect(shop.read(FIXTURE)).toBe(recorded);
  }
});

test('the advised volatile line covers every changing value, in lists and queries too', async () => {
  const server = await startTokenServer();
  const project = createFlow(
    { list: { handler: 'list' }, ask: { handler: 'ask' } },
    {
      list: 'return { data: { items: [{ id: fresh() }, { id: fresh() }], trace: fresh() } };',
      ask: "await plain('/ask?n=' + fresh()); return {};",
    },
    {
      prelude: `import { randomBytes } from 'node:crypto';\nconst fresh = () => randomBytes(6).toString('hex');\n${clientOf(server)}`,
    },
  );
  const refused = fails(await project.run(['record']), 1);
  project.write({ 'realm-replay.yaml': /volatile: .*/.exec(refused.stdout)[0] });

  passes(await project.run(nextCommand(refused)));
});

test.each([
  ['a promise that fails unheeded', "Promise.reject(new Error('stray')); return {};", 'threw outside any step: stray'],
  ['an output with a cycle', 'const data = {}; data.self = data; return { data };', 'cannot be stored as JSON'],
])('%s is named, and nothing is saved', async (_, body, words) => {
  const project = createFlow({ only: { handler: 'only' } }, { only: body });

  fails(await project.run(['record']), 1, words);

  expect(project.files('fixtures', 'recordings')).toEqual({});
});

test('a write that a module sends as it loads is asked about, even if the module catches the refusal', async () => {
  const server = await startServer(() => ({}));
  const prelude = `await fetch('${server.url}/hello', { method: 'POST' }).catch(() => {});`;
  const project = createFlow({ work: { handler: 'work' } }, { work: 'return { data: {} };' }, { prelude });
  const record = (...flags) => project.run(['record', 'flow', ...flags]);
  passes(await record());

  for (const flags of [['--changed'], ['--all'], ['--name', 'other', '--from', 'default']]) {
    fails(await record(...flags), 2, /would write as it loads: POST .*\/hello/, '--allow-writes');
  }
  expect(server.requests).toHaveLength(1);

  passes(await record('--changed', '--allow-writes'));
  expect(server.requests).toHaveLength(2);
});
