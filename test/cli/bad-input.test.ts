import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createProject, finished } from '../helpers/project.js';
import { CASSETTE, createFlow, createShop, FIXTURE, fails, passes } from '../helpers/shop.js';

test('missing params, answers, choices and secrets are reported together, before any call', async () => {
  const shop = await createShop();
  rmSync(shop.path('.env'));

  fails(await shop.record(), 2, /missing: order/, '--answer decide=', '--gate decide=<approve|reject>', 'ORDERS_TOKEN');
  expect(shop.takeCalls()).toEqual([]);
});

test('a handler that is not registered is reported before any call', async () => {
  const shop = await createShop();
  shop.edit('flow/workflow.yaml', 'handler: quote', 'handler: qoute');

  fails(await shop.record(...shop.firstFlags), 2, "Handler 'qoute' is not registered");
  expect(shop.takeCalls()).toEqual([]);
});

test.each([
  [['record', 'flow', '--params', '{order:1}'], '--params is not valid JSON at character 2'],
  [['record', 'flow', '--params', '{"order":A}'], '--params is not valid JSON at character 10'],
  [['record', 'flow', '--params', '@params.json'], 'params.json:3'],
  [['record', 'flow', '--params', '{"order":1}'], '/order must be string'],
  [['record', 'flow', '--gate', 'decide'], '--gate <step>=<choice>'],
  [['record', 'flow', '--gate', 'decid=approve'], "Did you mean 'decide'?"],
  [['record', 'flow', '--gate', 'decide=maybe'], 'Expected one of: approve, reject'],
  [['record', 'flow', '--answer', 'decide={"refund":1}'], 'does not fit its schema'],
  [['record', 'flow', '--expect', 'faild'], "Did you mean 'failed'?"],
  [['record', 'flow', '--from', 'nope'], 'no fixture of that name'],
  [['record', 'flow', '--all'], 'no recorded fixture'],
  [['record', 'flow', '--nmae', 'x'], 'Did you mean --name?'],
  [['record', 'nowhere'], 'nowhere'],
  [['replay'], 'realm-replay record flow'],
  [['replay', 'flow', '-f', 'nope'], 'fixtures directory does not exist: nope'],
  [['replay', '--shard', '3/2'], '--shard 2/4'],
  [['replay', '--reporter', 'htm'], "Did you mean 'html'?"],
])('%j cannot start', async (args, message) => {
  const shop = await createShop();
  shop.write({ 'params.json': '{\n  "order": "A-17",\n}' });

  fails(await shop.run(args), 2, message);
  expect(shop.takeCalls()).toEqual([]);
});

describe('a broken file is named, with its line', () => {
  test.each([
    ['flow/workflow.yaml', 'execution: auto', 'execution: atuo', 2, /workflow\.yaml.*\d+/s],
    ['flow/handlers.js', 'return {', 'return {{', 2, /handlers\.js:\d/],
    [FIXTURE, 'skipped_steps', 'skiped_steps', 1, /default\.yaml:\d+.*Did you mean 'skipped_steps'/s],
    [FIXTURE, 'gate_responses', 'gate_response', 1, /default\.yaml:\d+.*Did you mean 'gate_responses'/s],
    [FIXTURE, 'format: 1', 'format: 2', 1, /default\.yaml:1.*upgrade/s],
    [FIXTURE, 'name:', '<<<<<<< HEAD\nname:', 1, /default\.yaml:2.*conflict/s],
    [CASSETTE, /.{40}$/s, '', 1, /default\.json:\d+.*cut short/s],
  ])('%s: %s → %s', async (file, from, to, code, message) => {
    const shop = await createShop();
    await shop.recordFirst();
    shop.edit(file, from, to);

    fails(await shop.replay(), code, message);
  });
});

test("a lost cassette is recorded again when its path has the word 'upgrade' in it", async () => {
  const project = createFlow({ work: { handler: 'work' } }, { work: 'return { data: {} };' });
  const record = () => project.run(['record', 'flow', '--name', 'upgrade']);
  passes(await record());
  rmSync(project.path('recordings/shop/upgrade.json'));

  passes(await record());
});

test('a missing cassette is named with the way to record it, which works', async () => {
  const shop = await createShop();
  await shop.recordFirst();
  rmSync(shop.path(CASSETTE));
  shop.takeCalls();

  fails(await shop.replay(), 1, CASSETTE, 'realm-replay record flow');
  expect(shop.takeCalls()).toEqual([]);
  passes(await shop.record('--base-url', `${shop.server.url}/v1`));
  passes(await shop.replay());
});

test('files from a later release are not replaced', async () => {
  const project = createFlow({ work: {} });
  passes(await project.run(['record', 'flow']));
  project.edit(CASSETTE, '"format": 1', '"format": 2');

  fails(await project.run(['record', 'flow']), 2, 'upgrade');
});

describe('project code that misbehaves never exits 0, and leaves the files alone', () => {
  test.each([
    ['calls process.exit(0)', 'process.exit(0);', 'process.exit'],
    ['never returns', 'await new Promise(() => {});', 'timed out'],
    [
      'throws later',
      "setImmediate(() => { throw new Error('late'); }); await new Promise((done) => setImmediate(done));",
      'late',
    ],
  ])('%s', async (_, code, message) => {
    const project = createFlow({ work: { handler: 'work' } }, { work: 'return {};' });
    passes(await project.run(['record', 'flow']));
    const before = project.files('fixtures', 'recordings');
    project.edit('flow/handlers.js', 'return', `${code} return`);

    fails(await project.run(['replay']), 1, message);
    fails(await project.run(['record', 'flow']), 1, message);
    expect(project.files('fixtures', 'recordings')).toEqual(before);
  });
});

test('a timer that project code leaves running does not keep the command alive', async () => {
  const project = createFlow({ work: { handler: 'work' } }, { work: 'setInterval(() => {}, 1000); return {};' });

  passes(await project.run(['record', 'flow']));
  passes(await project.run(['replay']));
});

test('a closed pipe is not a success', async () => {
  const project = createFlow({ work: {} });
  passes(await project.run(['record', 'flow']));
  const child = project.start(['replay']);
  child.stdout.destroy();

  expect(await new Promise((closed) => child.on('close', closed))).toBe(1);
});

test.each(['ENOSPC', 'EACCES'])('when the second file cannot be written (%s), the first is put back', async (code) => {
  const shop = await createShop();
  await shop.recordFirst();
  const before = shop.saved();
  shop.replies['/rate'] = () => ({ rate: 2 });
  // Permissions mean nothing to root, and a test cannot fill a disk, so the system call is made to fail.
  shop.write({
    'refuse.cjs': `const fs = require('node:fs'); const { renameSync } = fs;
      fs.renameSync = (from, to) => { if (to.endsWith('.yaml')) throw Object.assign(new Error('${code}'), { code: '${code}' }); renameSync(from, to); };
      require('node:module').syncBuiltinESMExports();`,
  });

  const result = await shop.run(['record', 'flow', '--gate', 'decide=approve'], {
    OPENAI_API_KEY: 'unused',
    NODE_OPTIONS: '--require ./refuse.cjs',
  });

  fails(result, 1, 'default.yaml');
  expect(shop.saved()).toEqual(before);
  passes(await shop.replay());
});

test('--help has examples, and no command is an error', async () => {
  const project = createProject();

  expect(passes(await project.run(['record', '--help'])).stdout).toMatch(/Examples:\n {2}realm-replay record/);
  fails(await finished(project.start([])), 2, 'Usage:');
});

describe("a name under 'mock'", () => {
  const OTHER =
    'id: b\nname: B\nversion: 1\nextensions: ./absent.js\nsteps:\n  post: { description: P, execution: auto, handler: ledger }\n';
  const projectMocking = (name, files) =>
    createFlow(
      { work: { handler: 'work' } },
      { work: 'return { data: {} };' },
      { files: { 'realm-replay.yaml': `mock:\n  - work\n  - ${name}\n`, ...files } },
    );

  test.each([[['record', 'flow']], [['replay', 'flow']], [['replay']]])('that is misspelt stops %j', async (args) => {
    const project = projectMocking('legder', { 'other/workflow.yaml': OTHER });

    fails(await project.run(args), 2, "realm-replay.yaml:3: 'legder'", "Did you mean 'ledger'?");
  });

  test.each([
    ['another flow, whose code is not loaded', { 'other/workflow.yaml': OTHER }],
    ['a workflow file of any name', { 'other/billing.yml': OTHER }],
    ['a workflow that is broken for now', { 'other/workflow.yaml': OTHER.replace('version: 1\n', '') }],
  ])('may belong to %s', async (_, files) => {
    const project = projectMocking('ledger', files);

    passes(await project.run(['record', 'flow']));
    passes(await project.run(['replay', 'flow']));
  });
});
