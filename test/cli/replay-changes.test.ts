import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CASSETTE, createShop, FIXTURE, fails, MODEL_KEY, passes, TOKEN } from '../helpers/shop.js';

const WORKFLOW = 'flow/workflow.yaml';
const HANDLERS = 'flow/handlers.js';

async function recordedShop() {
  const shop = await createShop();
  await shop.recordFirst();
  shop.takeCalls();
  rmSync(shop.path('.env'));
  return shop;
}

test('a recording replays with no secrets and no connection', async () => {
  const shop = await recordedShop();

  expect(passes(await shop.replay()).stdout).toBe('PASS default\n\n1/1 passed\n');
  passes(await shop.run(['test', 'flow', '-f', 'fixtures/shop']));
  expect(shop.takeCalls()).toEqual([]);
  expect(JSON.stringify(shop.saved())).not.toMatch(new RegExp(`${TOKEN}|${MODEL_KEY}`));
  expect(shop.fixture()).toMatchObject({
    format: 1,
    workflow: '../../flow/workflow.yaml',
    cassette: { file: `../../${CASSETTE}`, services: ['orders'] },
    mocks: { orders: { order: { status: 200, data: { id: 'A-17', total: 40 } } } },
    agent_responses: { decide: { refund: true } },
    gate_responses: { decide: 'approve' },
    expected: { final_state: 'completed', skipped_steps: ['decline'] },
  });
});

describe('a change in behaviour fails the replay, and is named', () => {
  const RECORD = 'record flow --changed';
  const UPDATE = 'replay flow -t default --update';
  const newStep = '  audit:\n    description: Audit\n    execution: auto\n    depends_on: [pay]\n  decline:';
  test.each([
    ['one word of a prompt', WORKFLOW, 'Refund it?', 'Repay it?', [/decide/, /\[-Refund-\]\{\+Repay\+\}/, RECORD]],
    ['a schema', WORKFLOW, 'required: [refund]', 'required: []', [/decide/, /schema\.required/, RECORD]],
    ["a handler's result", HANDLERS, 'total * rate', 'total * rate, fee: 2', [/quote/, /output\.fee/, UPDATE]],
    [
      "a service's request",
      WORKFLOW,
      'id: run.params.order',
      'id: { $literal: B-1 }',
      [/fetch, at call.params.id/, RECORD],
    ],
    ["a handler's request", HANDLERS, '/rate', '/rate?day=2', [/quote/, /day/, RECORD]],
    ['a when', WORKFLOW, "== 'approve'", "== 'never'", [/pay/, /no longer runs/, UPDATE]],
    ['an added step', WORKFLOW, '  decline:', newStep, [/audit/, /new/, UPDATE]],
    ['a removed step', WORKFLOW, / {2}pay:.*(?= {2}decline:)/s, '', [/pay/, /no longer runs/, UPDATE]],
    ["a gate's message", WORKFLOW, "message: 'Refund", "message: 'Return", [/gate\.message/, UPDATE]],
    [
      'a call whose error is swallowed',
      HANDLERS,
      /const .*fetch\('(.*)\/rate.*/,
      "$&\n  await fetch('$1/log').catch(() => {});",
      [/quote/, /\/log/, RECORD],
    ],
    ['a call that is no longer made', HANDLERS, /await \(await .*;/, '{ rate: 1 };', [/quote/, /\/rate/, UPDATE]],
    ['a call made twice', HANDLERS, /const \{ rate \} = (.*)/, '$1 const { rate } = $1', [/recorded once/i, /twice/]],
    [
      'key order in an output',
      CASSETTE,
      /("id": "A-17"),(\s+)("total": 40)/,
      '$3,$2$1',
      [/fetch/, /same values, other key order/],
    ],
    ['a hand-edited hash', FIXTURE, /evidence_hash: \w/, 'evidence_hash: x', [/fetch/, /edited/]],
    ['a hand-edited mock', FIXTURE, 'total: 40', 'total: 41', [/fetch/, /reply\.data\.total/]],
    ['a hand-edited answer', FIXTURE, 'refund: true', 'refund: false', [/decide/, /edited/]],
    ['a hand-edited model', FIXTURE, 'openai/stand-in', 'openai/other', [/model/]],
    [
      'a mock that nothing uses',
      FIXTURE,
      '    refunds:',
      '    spare: { status: 200, data: 1 }\n    refunds:',
      [/mocks\.orders\.spare/],
    ],
    ['a hand-edited reply in the cassette', CASSETTE, '"rate": 1', '"rate": 2', [/output\.amount/]],
  ])('%s', async (_, file, from, to, named) => {
    const shop = await recordedShop();
    shop.edit(file, from, to);

    fails(await shop.replay(), 1, 'FAIL default', ...named);
    expect(shop.takeCalls()).toEqual([]);
  });
});

test('a missed request is reported alone, without all that follows from it', async () => {
  const shop = await recordedShop();
  shop.edit(WORKFLOW, 'operation: order', 'operation: orders');

  const { fixtures } = JSON.parse((await shop.replay('--reporter', 'json')).stdout);

  expect(new Set(fixtures[0].differences.map(({ step }) => step))).toEqual(new Set(['fetch']));
});

test("a service's changed param is shown once, and needs a new recording", async () => {
  const shop = await recordedShop();
  shop.edit(WORKFLOW, 'id: run.params.order', 'id: { $literal: B-1 }');

  const { fixtures } = JSON.parse((await shop.replay('--reporter', 'json')).stdout);

  expect(fixtures[0].differences).toMatchObject([{ step: 'fetch', path: 'call.params.id', stale: true }]);
});

test('a log line fails nothing, and stays out of the JSON report', async () => {
  const shop = await recordedShop();
  shop.edit(HANDLERS, '  return', '  console.log(new Date(), context.run_id);\n  return');

  expect(JSON.parse(passes(await shop.replay('--reporter', 'json')).stdout).passed).toBe(true);
});

test('a service taken off the cassette list is answered by its mock, which can then be edited', async () => {
  const shop = await recordedShop();
  shop.edit(FIXTURE, /services:\s+(- orders|\[ ?orders ?\])/, 'services: []');
  passes(await shop.replay());

  shop.edit(FIXTURE, 'total: 40', 'total: 41');
  fails(await shop.replay(), 1, /output\.amount/);
});

test('a model in the config that the recording did not use fails the replay, and refuses another --model', async () => {
  const shop = await recordedShop();
  shop.write({ 'realm-replay.yaml': 'model: newer\n' });

  fails(await shop.replay(), 1, /The model changed/, /newer/);
  fails(await shop.record('--model', 'older'), 2, /--model older differs/);
});

test('several fixtures that need recording again end the report with one command', async () => {
  const shop = await createShop();
  await shop.recordFirst();
  passes(await shop.record('--name', 'other', '--from', 'default', '--gate', 'decide=reject', '--allow-writes'));
  shop.write({ [WORKFLOW]: shop.read(WORKFLOW).replace('Refund it?', 'Repay it?') });

  const command = 'npx realm-replay record flow --all --changed';
  for (const [reporter, ending] of [
    ['terminal', `0/2 passed\nNext: ${command}\n`],
    ['markdown', `${command}\n\`\`\`\n`],
  ]) {
    const { stdout } = await shop.run(['replay', '--reporter', reporter]);
    expect(stdout.slice(-ending.length)).toBe(ending);
    expect(stdout.match(/realm-replay record/g)).toHaveLength(1);
  }
});
