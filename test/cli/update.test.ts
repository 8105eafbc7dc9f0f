import { expect, test } from 'vitest';
import { CASSETTE, createShop, FIXTURE, fails, passes } from '../helpers/shop.js';
import { hasTerminal, inTerminal } from '../helpers/terminal.js';

const WORKFLOW = 'flow/workflow.yaml';

async function recordedShop() {
  const shop = await createShop();
  await shop.recordFirst();
  shop.takeCalls();
  return shop;
}

test('--update accepts a changed output offline, drops a call that is gone, and keeps comments', async () => {
  const shop = await recordedShop();
  shop.edit(FIXTURE, 'name: default', '# Agreed with finance.\nname: default # the usual case');
  shop.edit('flow/handlers.js', /await \(await .*;/, '{ rate: 1 };');
  shop.edit('flow/handlers.js', 'total * rate', 'total * rate, fee: 2');

  expect(passes(await shop.replay('--update')).stdout).toContain('UPDATED default');

  passes(await shop.replay());
  expect(shop.takeCalls()).toEqual([]);
  expect(shop.read(CASSETTE)).not.toContain('/rate');
  expect(shop.read(FIXTURE)).toContain('# Agreed with finance.\nname: default # the usual case');
  expect(shop.fixture().expected.evidence[1].output).toEqual({ amount: 40, fee: 2 });
});

test('--update follows renamed steps', async () => {
  const shop = await recordedShop();
  shop.edit(WORKFLOW, /\bdecide\b/g, 'judge');
  shop.edit(WORKFLOW, '  pay:', '  settle:');

  expect(passes(await shop.replay('--update')).stdout).toContain("renamed from 'decide'");

  passes(await shop.replay());
  expect(shop.fixture().gate_responses).toEqual({ judge: 'approve' });
  expect(shop.read(CASSETTE)).not.toMatch(/"(decide|pay)"/);
});

test("--update keeps a renamed step's agent_errors", async () => {
  const shop = await recordedShop();
  shop.edit(FIXTURE, 'expected:', 'agent_errors: { decide: [busy] }\nexpected:');
  shop.edit(FIXTURE, /^ +- step_id: decide/m, '    - { step_id: decide, status: error }\n$&');
  passes(await shop.replay());
  shop.edit(WORKFLOW, /\bdecide\b/g, 'judge');

  passes(await shop.replay('--update'));

  expect(shop.fixture().agent_errors).toEqual({ judge: ['busy'] });
});

test.each([
  ['prompt', 'Refund it?', 'Repay it?'],
  ['request', 'input_map: { amount:', 'input_map: { sum:'],
  ['renamed step with another prompt', /\bdecide\b|Refund it/g, 'judge'],
  ['branch with no recorded reply', "== 'reject'", "== 'approve'"],
])('--update never accepts a stale %s', async (_, from, to) => {
  const shop = await recordedShop();
  const before = shop.saved();
  shop.edit(WORKFLOW, from, to);

  fails(await shop.replay('--update'), 1, 'record flow --changed');
  expect(shop.saved()).toEqual(before);
});

test('review without a terminal says what to run instead', async () => {
  fails(await (await createShop()).run(['review']), 2, 'needs a terminal', 'replay --update');
});

test.skipIf(!hasTerminal)('review accepts one change and rejects another', async () => {
  const shop = await recordedShop();
  shop.edit('flow/handlers.js', 'total * rate', 'total * rate, fee: 2');
  shop.edit(WORKFLOW, "message: 'Refund", "message: 'Return");

  const result = await inTerminal(
    shop,
    ['review'],
    [
      [/gate\.message.*intended/s, '\u001b[B\r'],
      [/output\.fee.*intended/s, '\r'],
    ],
  );

  fails(result, 1, '1 accepted, 1 rejected');
  shop.edit(WORKFLOW, "message: 'Return", "message: 'Refund");
  passes(await shop.replay());
});

test.skipIf(!hasTerminal)('record asks at a terminal for params, answers, choices and writes', async () => {
  const shop = await createShop();

  passes(
    await inTerminal(
      shop,
      ['record', 'flow'],
      [
        [/Param 'order'/, 'A-17\r'],
        [/Who answers/, '\u001b[A\r'],
        [/came to 40.*The answer/s, '{"refund":false}\r'],
        [/Refund 40\?.*Your choice/s, '\u001b[B\r'],
      ],
    ),
  );
  expect(shop.fixture()).toMatchObject({
    params: { order: 'A-17' },
    agent_responses: { decide: { refund: false } },
    gate_responses: { decide: 'reject' },
  });

  shop.takeCalls();
  passes(await inTerminal(shop, ['record', 'flow', '--all'], [[/orders\.letters.*Send it/s, 'y']]));
  expect(shop.takeCalls()).toContain('/letters');
});

test.each([
  ['a recorded handler', 'quote', 'flow/handlers.js', 'return {', "throw new Error('boom'); return {"],
  [
    'the handler of a new step',
    'audit',
    WORKFLOW,
    '  decline:',
    '  audit: { description: A, execution: auto, depends_on: [pay], handler: audit }\n  decline:',
  ],
])('when %s throws, the advice is to correct it, not to accept the failure', async (_, step, file, from, to) => {
  const shop = await recordedShop();
  shop.edit('flow/handlers.js', 'handlers: {', "handlers: { audit: { execute() { throw Error('boom'); } },");
  shop.edit(file, from, to);

  const advice = [new RegExp(`Step '${step}' now fails: .*boom`), /Next: npx realm-replay replay flow -t default$/m];
  fails(await shop.replay(), 1, ...advice);

  passes(await shop.replay('--update'));
  passes(await shop.replay());
});
