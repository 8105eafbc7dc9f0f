import { expect, test } from 'vitest';
import { GenericHttpAdapter } from '../../src/index.js';
import { startServer } from '../helpers/server.js';

async function serve(answer = () => ({ ok: true }), config = {}) {
  const server = await startServer(answer);
  return { ...server, adapter: new GenericHttpAdapter('orders', { base_url: server.url, ...config }) };
}

test('fetch sends the params as a query, each as text', async () => {
  const { adapter, requests } = await serve();
  const reply = await adapter.fetch('v1/orders', { q: 'a b&c', ids: [1, 2], missing: undefined }, {});
  await adapter.fetch('all', {}, {});

  expect(reply).toEqual({ status: 200, data: { ok: true } });
  expect(requests[0]).toMatchObject({ method: 'GET', url: '/v1/orders?q=a+b%26c&ids=1%2C2&missing=undefined' });
  expect(requests[1].url).toMatch(/^\/all\??$/);
});

test.each([
  ['create', 'POST'],
  ['update', 'PATCH'],
])('%s sends the params as a JSON %s', async (method, verb) => {
  const { adapter, requests } = await serve();
  await adapter[method]('refunds', { amount: 40 }, {});

  expect(requests[0]).toMatchObject({ method: verb, url: '/refunds', headers: { 'content-type': 'application/json' } });
  expect(String(requests[0].body)).toBe('{"amount":40}');
});

test.each([
  [{ type: 'bearer', token: 't' }, { authorization: 'Bearer t' }],
  [{ type: 'basic', token: 'me:pw' }, { authorization: 'Basic bWU6cHc=' }],
  [{ type: 'basic', token: 1234 }, { authorization: 'Basic MTIzNA==' }],
  [{ type: 'header', token: 't' }, { 'x-auth-token': 't' }],
  [{ type: 'header', token: 't', header_name: 'Api-Key' }, { 'api-key': 't' }],
])('auth %o', async (auth, headers) => {
  const { adapter, requests } = await serve(undefined, { auth });
  await adapter.fetch('me', {}, {});
  expect(requests[0].headers).toMatchObject(headers);
});

test.each(['bearer', 'basic'])('a %s token that is left blank in YAML sends no credential', async (type) => {
  const { adapter, requests } = await serve(undefined, { auth: { type, token: null } });
  await adapter.fetch('me', {}, {});
  expect(requests[0].headers).not.toHaveProperty('authorization');
});

test("the step's headers replace the config's, and auth replaces both, in any letter case", async () => {
  const config = { headers: { 'X-A': 'config', 'X-B': 'config' }, auth: { type: 'bearer', token: 't' } };
  const { adapter, requests } = await serve(undefined, config);
  await adapter.fetch('me', {}, { headers: { 'x-b': 'step', authorization: 'step' } });
  expect(requests[0].headers).toMatchObject({ 'x-a': 'config', 'x-b': 'step', authorization: 'Bearer t' });
});

test.each([
  [503, { code: 'SERVICE_HTTP_5XX', retryable: true, message: 'HTTP 503: Service Unavailable' }],
  [429, { code: 'SERVICE_HTTP_4XX', retryable: false, message: 'HTTP 429: Too Many Requests' }],
  [404, { code: 'SERVICE_HTTP_4XX', retryable: false, message: 'HTTP 404: Not Found' }],
])('status %i', async (status, error) => {
  const { adapter } = await serve((_request, response) => response.writeHead(status).end('no'));
  await expect(adapter.fetch('x', {}, {})).rejects.toMatchObject(error);
});

test('a connection that is lost, before the reply or during it, can be retried', async () => {
  const { adapter } = await serve((request, response) => {
    if (request.url.startsWith('/before')) request.socket.destroy();
    else response.writeHead(200).write('{"a":', () => request.socket.destroy());
  });
  for (const operation of ['before', 'during']) {
    await expect(adapter.fetch(operation, {}, {})).rejects.toMatchObject({
      code: 'NETWORK_UNREACHABLE',
      retryable: true,
    });
  }
});

test('a body that is not JSON is a plain error', async () => {
  const { adapter } = await serve((_request, response) => response.end('<html>'));
  await expect(adapter.fetch('x', {}, {})).rejects.toThrow(SyntaxError);
});

test('an abort ends the call', async () => {
  const controller = new AbortController();
  const { adapter } = await serve(() => controller.abort());
  const error = { code: 'STEP_ABORTED', message: 'Adapter request aborted' };
  await expect(adapter.fetch('x', {}, {}, controller.signal)).rejects.toMatchObject(error);
});

test('bad config is refused when the adapter is built', () => {
  expect(() => new GenericHttpAdapter('a', {})).toThrow('config.base_url is required');
  const config = { base_url: 'http://127.0.0.1', auth: { type: 'Bearer', token: 't' } };
  expect(() => new GenericHttpAdapter('a', config)).toThrow("must be bearer, basic or header, not 'Bearer'");
});
