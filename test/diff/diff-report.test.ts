import { renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { diffReport } from '../../src/diff/diff-report.js';
import { createProject } from '../helpers/project.js';
import { createRepository } from './repository.js';

const FIXTURE = 'fixtures/refund/a.yaml';
const CASSETTE = 'recordings/refund/a.json';

const FLOW = {
  'flow/workflow.yaml': `id: refund
name: Refund
version: 1
extensions: ./handlers.js
services: { orders: { adapter: orders } }
steps:
  fetch: { description: Fetch., execution: auto, uses_service: orders, operation: order }
  decide: { description: Decide., execution: agent, depends_on: [fetch], prompt: Refund it? }
  notify: { description: Notify., execution: auto, depends_on: [decide], handler: notify }
`,
  'flow/handlers.js': "throw new Error('Project code must not run.');",
};

/** The two files of a recording, with any of its values replaced. */
function recording(name, given = {}) {
  const { order = 'A-17', prompt = 'Refund it?', total = 40, text = 'Done', noise = '1', file = name } = given;
  const { folder = 'fixtures/refund', time = '2026-01-01T00:00:00.000Z' } = given;
  const message = (json) => ({
    headers: { 'content-type': 'application/json', 'x-request-id': noise },
    body: { json },
  });
  const post = (url, json) => ({ method: 'POST', url, ...message(json) });
  const reply = (json) => ({ status: 200, ...message(json) });
  const key = `${noise.repeat(8)}-0000-4000-8000-000000000000`;
  const calls = [
    {
      step: 'fetch',
      request: { method: 'GET', url: `http://127.0.0.1:500${noise}/orders/${encodeURIComponent(order)}`, headers: {} },
      response: reply({ total }),
    },
    {
      step: 'decide',
      transcript: true,
      request: post('https://model.test/', { prompt }),
      response: reply({ id: noise }),
    },
    { step: 'notify', request: post('https://chat.test/', { text, key, time }), response: reply({ id: noise }) },
  ];
  const scopes = [{ step: 'notify', seed: noise.repeat(32), time }];
  return {
    [`recordings/refund/${file}.json`]: JSON.stringify({ format: 1, scopes, calls }, null, 2),
    [`${folder}/${file}.yaml`]: `format: 1
name: ${JSON.stringify(name)}
workflow: ../../flow/workflow.yaml
params: { order: ${order} }
cassette: { file: ${JSON.stringify(`../../recordings/refund/${file}.json`)}, services: [orders] }
mocks: { orders: { order: { status: 200, data: { total: ${total} } } } }
agent_responses: { decide: { refund: true } }
expected:
  final_state: completed
  evidence:
    - { step_id: fetch, call: { method: fetch, operation: order, params: { id: ${order} } }, evidence_hash: h${total} }
    - { step_id: decide, prompt: ${prompt}, evidence_hash: h2 }
    - { step_id: notify, handler: { name: notify }, output: {}, evidence_hash: h3 }
`,
  };
}

const start = (files = {}) => createRepository({ ...FLOW, ...recording('a'), ...files });
const fixturesIn = async (project, ref = 'HEAD', folder = '.') =>
  (await diffReport(ref, project.path(folder))).fixtures;
const statuses = async (...args) => (await fixturesIn(...args)).map(({ status, file }) => `${status} ${file}`);
const changesIn = async (project) =>
  (await fixturesIn(project)).flatMap(
    ({ differences, error }) =>
      error ?? differences.map(({ kind, step, path, expected, actual }) => [kind, step, path, expected, actual]),
  );
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

describe('what changed', () => {
  test('a changed prompt comes with the graph, both paths and the transcript; other fixtures are not read', async () => {
    const project = start({ 'fixtures/refund/broken.yaml': '{' });
    project.write(recording('a', { prompt: 'Reject it?' }));
    const [fixture, ...others] = await fixturesIn(project);
    expect(others).toEqual([]);
    expect(fixture).toMatchObject({
      name: 'a',
      workflow: 'refund',
      status: 'changed',
      before: { ending: 'completed' },
    });
    expect(fixture.graph.map(({ kind }) => kind)).toEqual(['service', 'agent', 'handler']);
    expect(fixture.transcript).toEqual([{ step: 'decide', request: { prompt: 'Reject it?' }, response: { id: '1' } }]);
    expect(await changesIn(project)).toEqual([['prompt', 'decide', 'prompt', 'Refund it?', 'Reject it?']]);
  });

  test('request ids, ports, fresh keys, the time, unused replies, comments and line endings are no change', async () => {
    const project = start();
    project.write(recording('a', { noise: '2', time: '2026-03-03T10:00:00.000Z' }));
    project.write({ [FIXTURE]: `\uFEFF# A note.\n${project.read(FIXTURE)}`.replaceAll('\n', '\r\n') });
    expect(await statuses(project)).toEqual([`unchanged ${FIXTURE}`]);
  });

  test('a value under a volatile rule is no change', async () => {
    const project = start({ 'realm-replay.yaml': 'volatile: [{ path: total }]' });
    project.edit(FIXTURE, 'total: 40', 'total: 41');
    project.edit(CASSETTE, '"total": 40', '"total": 41');
    expect(await changesIn(project)).toEqual([]);
  });

  test('a changed call or reply is shown once, not again from the cassette', async () => {
    const project = start();
    project.write(recording('a', { order: 'B 2', total: 50 }));
    expect(await changesIn(project)).toEqual([
      ['request', 'fetch', 'call.params.id', 'A-17', 'B 2'],
      ['output', 'fetch', 'reply.data.total', 40, 50],
      ['params', undefined, 'params.order', 'A-17', 'B 2'],
    ]);
  });

  test.each(['fixtures/refund', 'flow/fixtures'])("a handler's request, for a fixture in %s", async (folder) => {
    const project = createRepository({ ...FLOW, ...recording('a', { folder }) });
    project.edit(CASSETTE, 'Done', 'Paid');
    expect(await changesIn(project)).toEqual([['write', 'notify', 'request.body.text', 'Done', 'Paid']]);
  });

  test('a reply edited in the cassette alone, which the fixture still shows', async () => {
    const project = start();
    project.edit(CASSETTE, '"total": 40', '"total": 41');
    expect(await changesIn(project)).toEqual([['output', 'fetch', 'response.body.total', 40, 41]]);
  });

  test('the mocks, answers and choices of a hand-written fixture, which lists no evidence', async () => {
    const written = (total, refund, choice) => `name: mine
mocks: { orders: { order: { status: 200, data: { total: ${total} } } } }
agent_responses: { decide: { refund: ${refund} } }
gate_responses: { decide: ${choice} }
expected: { final_state: completed }`;
    const project = start({ 'flow/fixtures/mine.yml': written(1, true, 'approve') });
    project.write({ 'flow/fixtures/mine.yml': written(2, false, 'reject') });
    expect(await changesIn(project)).toEqual([
      ['path', 'decide', 'gate_responses', 'approve', 'reject'],
      ['answer', 'decide', 'agent_responses.refund', true, false],
      ['output', undefined, 'mocks.orders.order.data.total', 1, 2],
    ]);
  });
});

test('a secret typed into a fixture does not reach the report', async () => {
  const written = (secret) => `name: mine\nparams: { password: ${secret} }\nexpected: { final_state: completed }`;
  const project = start({ 'flow/fixtures/mine.yaml': written('k3Jd9sLq0PzX7vB2mN5t') });
  project.write({ 'flow/fixtures/mine.yaml': written('Zr8Tq1Wn6Yc4Hs0Ux3Fa') });
  const fixtures = await fixturesIn(project);
  expect(fixtures).toMatchObject([{ status: 'changed', differences: [{ path: 'params.password' }] }]);
  expect(JSON.stringify(fixtures)).not.toMatch(/k3Jd9s|Zr8Tq1/);
});

describe('which fixtures', () => {
  test('names those that are added, staged or not, and removed, and passes over other YAML', async () => {
    const project = start();
    project.write({ ...recording('b', { order: 'B' }), 'test/fixtures/users.yaml': 'a: 1' });
    project.git('add', '--all');
    project.write({ ...recording('c', { order: 'C' }), ...under('node_modules/x', recording('d')) });
    for (const file of [FIXTURE, CASSETTE]) rmSync(project.path(file));
    expect(await statuses(project)).toEqual([
      `removed ${FIXTURE}`,
      'added fixtures/refund/b.yaml',
      'added fixtures/refund/c.yaml',
    ]);
  });

  test.each([
    ['alone', {}, 0],
    ['with a change', { prompt: 'Reject it?' }, 1],
  ])('follows a rename %s', async (_, change, differences) => {
    const project = start();
    for (const file of [FIXTURE, CASSETTE]) rmSync(project.path(file));
    project.write(recording('b', change));
    const fixtures = await fixturesIn(project);
    expect(fixtures).toMatchObject([{ name: 'b', status: 'renamed', renamedFrom: FIXTURE }]);
    expect(fixtures[0].differences).toHaveLength(differences);
  });

  test.each(['with space', 'größe 注文', '--help', '[a]*', 'quo"te\nline', ':(top)x'])(
    'a file named %j',
    async (file) => {
      const project = start(recording('odd', { file }));
      project.write(recording('odd', { file, text: 'Paid' }));
      expect(await statuses(project)).toEqual([`changed fixtures/refund/${file}.yaml`]);
    },
  );

  test('a project in a subfolder sees only its own, from any of its folders, whatever git is set to show', async () => {
    const files = (given) => ({ 'package.json': '{}', ...FLOW, ...recording('a', given) });
    const project = createRepository({ ...under('apps/one', files()), ...under('apps/two', files()) });
    for (const setting of ['diff.relative', 'grep.fullName']) project.git('config', setting, 'true');
    project.git('config', 'color.ui', 'always');
    project.write({ ...under('apps/one', files({ total: 1 })), ...under('apps/two', files({ total: 2 })) });
    expect(await statuses(project, 'HEAD', 'apps/one/flow')).toEqual([`changed ../${FIXTURE}`]);
    expect(await statuses(project)).toEqual([`changed apps/one/${FIXTURE}`, `changed apps/two/${FIXTURE}`]);
  });

  test('a workflow that is gone takes only the graph with it', async () => {
    const project = start();
    renameSync(project.path('flow'), project.path('moved'));
    project.edit(FIXTURE, 'Refund it?', 'Reject it?');
    expect(await fixturesIn(project)).toMatchObject([{ workflow: 'refund', status: 'changed', graph: undefined }]);
  });
});

describe('refs', () => {
  test('takes a branch, a tag, an ancestor or a search', async () => {
    const project = start();
    project.git('tag', '--annotate', '--message', 'One', 'v1');
    project.git('switch', '--create', 'flow');
    project.write(recording('a', { total: 1 }));
    project.commit();
    for (const ref of ['main', 'v1', 'HEAD~1', ':/Start']) expect(await statuses(project, ref)).toHaveLength(1);
    expect(await statuses(project, 'flow')).toEqual([]);
  });

  test('before the first commit, everything is added', async () => {
    const project = start();
    project.git('update-ref', '-d', 'HEAD');
    expect(await statuses(project)).toEqual([`added ${FIXTURE}`]);
  });

  test.each(['nope', '', '--output=out', '-p', '^HEAD', 'HEAD:flow', 'f'.repeat(40)])('refuses %j', async (ref) => {
    await expect(fixturesIn(start(), ref)).rejects.toThrow(`git knows no commit named '${ref}'.\nName a branch`);
  });

  test('a range is answered with the merge base', async () => {
    await expect(fixturesIn(start(), 'main...HEAD')).rejects.toThrow('git merge-base');
  });

  test('a shallow clone works as far as it goes, then says to fetch', async () => {
    const project = start();
    project.commit();
    project.git('clone', '--depth', '1', `file://${project.root}`, 'clone');
    project.edit(`clone/${CASSETTE}`, 'Done', 'Paid');
    expect(await statuses(project, 'HEAD', 'clone')).toEqual([`changed ${FIXTURE}`]);
    await expect(fixturesIn(project, 'HEAD~1', 'clone')).rejects.toThrow('This clone is shallow.');
  });

  test('a folder outside git says so', async () => {
    await expect(fixturesIn(createProject())).rejects.toThrow(/not in a git repository.*\n.*git init/);
  });
});

test.each([
  [FIXTURE, '<<<<<<< ours\n', /a\.yaml:1: The file has git conflict markers/],
  [FIXTURE, 'name: a\nexpected: { final_state: completed, evidence: 5 }', /a\.yaml:2: .*evidence/],
  [FIXTURE, 'format: 2', /has format 2/],
  [CASSETTE, '{ "format": 1,', /a\.json:1: The cassette is cut short/],
])('%s broken with %j is named at either end, and hides no other change', async (file, text, message) => {
  const project = start(recording('b'));
  project.write({ [file]: text, ...recording('b', { total: 1 }) });
  const broken = { status: 'failed', error: expect.stringMatching(message) };
  expect(await diffReport('HEAD', project.root)).toMatchObject({
    passed: true,
    fixtures: [broken, { status: 'changed' }],
  });

  project.commit();
  project.write(recording('a'));
  const [mended] = await fixturesIn(project);
  expect(mended).toMatchObject(broken);
  expect(mended.error).toMatch(/^The version at HEAD cannot be read/);
});

test('a cassette that was deleted alone is named', async () => {
  const project = start();
  rmSync(project.path(CASSETTE));
  expect(await fixturesIn(project)).toMatchObject([{ error: expect.stringContaining('cassette is missing') }]);
});
