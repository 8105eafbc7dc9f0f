import { recordFlow, replayFlow } from 'realm-replay';
import { expect, test } from 'vitest';
import { createShop } from '../helpers/shop.js';

test('recordFlow and replayFlow take the flags as options, and resolve to the report', async () => {
  const shop = await createShop();
  const flow = shop.path('flow');

  const recorded = await recordFlow(flow, {
    params: { order: 'A-17' },
    gate: { decide: 'approve' },
    answer: { decide: { refund: true } },
  });
  const other = await recordFlow(flow, {
    name: 'rejected',
    from: 'default',
    gate: ['decide=reject'],
    allowWrites: true,
  });
  await shop.server.stop();

  expect([recorded, other]).toMatchObject(
    ['default', 'rejected'].map((name) => ({ passed: true, fixtures: [{ name, status: 'recorded' }] })),
  );
  expect(await replayFlow(flow, { reporter: `junit=${shop.path('out.xml')}` })).toMatchObject({
    command: 'replay',
    passed: true,
  });
  expect(shop.read('out.xml')).toContain('rejected');

  shop.edit('flow/handlers.js', 'total * rate', 'total * rate, fee: 2');
  expect(await replayFlow(flow, { testName: 'default' })).toMatchObject({
    passed: false,
    fixtures: [{ differences: [{ step: 'quote', path: 'output.fee', actual: 2 }] }],
  });
  expect((await replayFlow(flow, { update: true })).fixtures).toMatchObject([
    { status: 'updated' },
    { status: 'updated' },
  ]);
});

test('recordFlow rejects when it cannot start', async () => {
  await expect(recordFlow((await createShop()).path('flow'))).rejects.toThrow('--gate decide=');
});
