import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CASSETTE, createShop, fails, passes } from '../helpers/shop.js';

const WORKFLOW = 'flow/workflow.yaml';
const NAME = 'Quillon Exampleson';
const REDACT = { 'realm-replay.yaml': 'redact: [{ path: customer.name }]' };

async function shopWithNameInPrompt() {
  const shop = await createShop({ '/order': () => ({ total: 40, customer: { name: NAME } }) });
  shop.edit(WORKFLOW, 'Refund it?', 'Refund {{ context.resources.fetch.customer.name }}?');
  return shop;
}

test('--changed does not keep a value that a new redact rule covers', async () => {
  const shop = await shopWithNameInPrompt();
  await shop.recordFirst();
  shop.takeCalls();
  shop.write(REDACT);

  passes(await shop.record('--changed', '--reuse-writes'));

  expect(JSON.stringify(shop.saved())).not.toContain(NAME);
  expect(shop.takeCalls()).toEqual(['/order', '/v1/chat/completions']);
  expect(passes(await shop.record('--changed')).stdout).toContain('No change in behaviour');
  expect(shop.takeCalls()).toEqual([]);
});

test.each([
  ['redact rule', REDACT],
  ['secret', { 'realm-replay.yaml': 'secrets: [WHO]' }],
])('recording again removes what a new %s covers, even where no evidence shows it', async (_, files) => {
  const shop = await createShop({ '/rate': () => ({ rate: 1, customer: { name: NAME } }) });
  await shop.recordFirst();
  shop.write({ ...files, '.env': `${shop.read('.env')}WHO="${NAME}"\n` });

  passes(await shop.record());

  expect(JSON.stringify(shop.saved())).not.toContain(NAME);
});

test('a step that runs again for a redacted value keeps its stand-in', async () => {
  const shop = await shopWithNameInPrompt();
  shop.write(REDACT);
  await shop.recordFirst();
  const { mocks } = shop.fixture();
  shop.edit(WORKFLOW, 'came to', 'is');

  passes(await shop.record('--changed', '--reuse-writes'));

  expect(shop.fixture().mocks).toEqual(mocks);
});

test('a new volatile rule does not make a recorded prompt stale', async () => {
  const shop = await shopWithNameInPrompt();
  await shop.recordFirst();
  shop.write({ 'realm-replay.yaml': "volatile: [{ pattern: 'Exampleson' }]" });

  passes(await shop.replay('--update'));
  passes(await shop.replay());
});

test('a workflow whose id changed still has its fixtures', async () => {
  const shop = await createShop();
  await shop.recordFirst();
  shop.edit(WORKFLOW, 'id: shop', 'id: store');

  passes(await shop.replay('flow'));
  expect(passes(await shop.record('--all', '--changed')).stdout).toContain('No change in behaviour');
});

test("--all --gate does not overwrite the other branch's choice", async () => {
  const shop = await createShop();
  await shop.recordFirst();
  await shop.recordFirst('--name', 'rejected', '--gate', 'decide=reject');
  shop.takeCalls();

  fails(await shop.record('--all', '--allow-writes', '--gate', 'decide=approve'), 2, 'one at a time');

  expect(shop.takeCalls()).toEqual([]);
});

test('after a step is renamed, the next command is the one that costs nothing', async () => {
  const shop = await createShop();
  await shop.recordFirst();
  shop.edit(WORKFLOW, /decide/g, 'judge');

  fails(await shop.replay(), 1, /Next: .* --update/);
});

test("with its cassette lost, a fixture's model is not asked at the provider's default address", async () => {
  const shop = await createShop();
  await shop.recordFirst();
  rmSync(shop.path(CASSETTE));

  fails(await shop.run(['record']), 2, 'The cassette is lost', '--base-url');
});

test('damaged notes in a cassette are named, and damaged work files are passed over', async () => {
  const shop = await createShop();
  await shop.recordFirst();
  shop.write({
    '.realm-replay/saving-0.json': '{',
    '.realm-replay/shop/default.jsonl': '5\n{"params":{"order":"A-17"}}\n',
  });
  passes(await shop.record('--changed'));

  shop.edit(CASSETTE, '"openai/stand-in"', '5');
  fails(await shop.replay(), 1, /default\.json:\d+: .*model/);
});

test('a long id in --params is refused, not rounded and sent', async () => {
  const shop = await createShop();

  fails(await shop.record('--params', '{"order":"A-17","id":1234567890123456789}'), 2, 'too long to keep');
});
