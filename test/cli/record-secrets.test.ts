import { expect, test } from 'vitest';
import { startServer } from '../helpers/server.js';
import { createFlow, createShop, FIXTURE, fails, passes, TOKEN } from '../helpers/shop.js';

const SECRET = 'sX8vN3qZ6kWp1Rt5Ym9Jd2Hb';
const ISSUED = 'iT4cF7gL0nAe3Uo6Bs8Vw1Qx';

const written = (project) => JSON.stringify(project.files('fixtures', 'recordings', '.realm-replay'));

test('a key in a header reaches the service and no file, and replay needs none', async () => {
  const server = await startServer(() => ({ ok: true }));
  const project = createFlow(
    { work: { handler: 'work' } },
    {
      work: `if (!process.env.SHOP_API_KEY) throw new Error('no key'); return { data: await (await fetch('${server.url}', { headers: { 'Api-Key': process.env.SHOP_API_KEY } })).json() };`,
    },
  );

  const { output } = passes(await project.run(['record', 'flow'], { SHOP_API_KEY: SECRET }));

  expect(server.requests[0].headers['api-key']).toBe(SECRET);
  expect(output + written(project)).not.toContain(SECRET);
  passes(await project.run(['replay']));
  passes(await project.run(['replay'], { SHOP_API_KEY: `${SECRET}other` }));
});

test('a token that is issued mid-run is sent on, and is not stored', async () => {
  const server = await startServer(({ url }) => (url === '/token' ? { access_token: ISSUED } : { name: 'Shop' }));
  const project = createFlow(
    { login: { handler: 'login' }, me: { handler: 'me', depends_on: ['login'] } },
    {
      login: `return { data: await (await fetch('${server.url}/token', { method: 'POST', body: new URLSearchParams({ client_secret: process.env.CLIENT_SECRET }) })).json() };`,
      me: `return { data: await (await fetch('${server.url}/me?key=' + context.resources.login.access_token)).json() };`,
    },
  );

  passes(await project.run(['record', 'flow'], { CLIENT_SECRET: SECRET }));

  expect(server.requests[1].url).toBe(`/me?key=${ISSUED}`);
  expect(written(project)).not.toMatch(new RegExp(`${SECRET}|${ISSUED}`));
  passes(await project.run(['replay']));
});

test('a secret that a service echoes into a prompt is in no file, and the hashes hold', async () => {
  const shop = await createShop({
    '/order': ({ headers }) => ({ total: 40, note: `you sent ${headers.authorization}` }),
  });
  shop.edit('flow/workflow.yaml', 'Refund it?', '{{ context.resources.fetch.note }}');

  const { output } = await shop.recordFirst();

  expect(output + written(shop)).not.toContain(TOKEN);
  expect(shop.read(FIXTURE)).toContain('you sent Bearer ');
  passes(await shop.replay());
});

test('a secret that a template cuts short blocks saving, and is located', async () => {
  const shop = await createShop({ '/order': () => ({ total: 40, note: TOKEN }) });
  shop.edit('flow/workflow.yaml', 'Refund it?', '{{ context.resources.fetch.note | truncate: 18 }}');

  const { output } = fails(await shop.record(...shop.firstFlags), 1, /ORDERS_TOKEN/i, /decide/);

  expect(shop.saved()).toEqual({});
  expect(output + written(shop)).not.toContain(TOKEN.slice(0, 16));
});

test('a secret in an error is in no message and no unsaved work', async () => {
  const project = createFlow(
    { work: { handler: 'work' } },
    { work: "throw new Error('bad key ' + process.env.SHOP_API_KEY);" },
  );

  const { output } = fails(await project.run(['record', 'flow'], { SHOP_API_KEY: SECRET }), 1, 'bad key');

  expect(output + written(project)).not.toContain(SECRET);
});

test('a secret that new code reads during a replay is in no report', async () => {
  const project = createFlow({ work: { handler: 'work' } }, { work: "return { data: { note: 'plain' } };" });
  passes(await project.run(['record', 'flow']));
  project.edit('flow/handlers.js', "'plain'", 'process.env.SHOP_API_KEY');

  const { output } = fails(
    await project.run(['replay', '--reporter', 'json'], { SHOP_API_KEY: SECRET }),
    1,
    'output.note',
  );

  expect(output).not.toContain(SECRET);
});

test('a credential that the workflow spells out is in no file, and replays', async () => {
  const shop = await createShop();
  shop.edit(
    'flow/workflow.yaml',
    'operation: order',
    `operation: order\n    config: { headers: { X-Api-Key: ${SECRET} } }`,
  );

  await shop.recordFirst();

  expect(written(shop)).not.toContain(SECRET);
  passes(await shop.replay());
});

test('a secret in the params is not stored, and must be given again to record again', async () => {
  const server = await startServer(() => ({ ok: true }));
  const project = createFlow(
    { work: { handler: 'work' } },
    { work: `await fetch('${server.url}', { headers: { authorization: inputs.params.api_key } }); return {};` },
  );
  passes(await project.run(['record', 'flow', '--params', JSON.stringify({ api_key: SECRET })]));

  expect(written(project)).not.toContain(SECRET);
  passes(await project.run(['replay']));
  fails(await project.run(['record', 'flow']), 2, 'api_key', '--params');
  expect(server.requests).toHaveLength(1);
});
