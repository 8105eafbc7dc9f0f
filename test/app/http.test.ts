import {
  command,
  createApplication,
  createHttpHandler,
  feature,
  TEST_PRINCIPAL_HEADER,
  testHttp,
} from 'realm-replay/app';
import * as v from 'valibot';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { appOf, thrower } from './helpers.js';

const POST = { method: 'POST', path: '/x' };
const secret = new Error('password is hunter2');
const serve = (definition, options, appOptions) =>
  createHttpHandler(appOf({ http: POST, ...definition }, appOptions).app, options);
const post = (handler, body, init) =>
  handler.fetch(new Request('http://app.test/x', { method: 'POST', body, ...init }));

describe('routes', () => {
  const routes = [
    'GET /n/:id',
    'DELETE /n/:id',
    'POST /n/:id',
    'GET /n/latest',
    'PUT /n/all',
    'GET /:kind/top',
    'GET /',
    'GET /café',
  ];
  const operations = routes.map((route, index) => {
    const [method, path] = route.split(' ');
    const execute = ({ input }) => ({ route, input });
    return [`op${index}`, command({ input: z.unknown(), output: z.unknown(), http: { method, path }, execute })];
  });
  const app = createApplication({ features: [feature('f', { operations: Object.fromEntries(operations) })] });
  const http = testHttp(createHttpHandler(app));

  test.each([
    ['/n/latest', 'GET /n/latest', {}],
    ['/n/7/', 'GET /n/:id', { id: '7' }],
    ['/n/a%2Fb%20c', 'GET /n/:id', { id: 'a/b c' }],
    ['/n/all', 'GET /n/:id', { id: 'all' }],
    ['/n/top', 'GET /n/:id', { id: 'top' }],
    ['/café', 'GET /café', {}],
    ['/?a=1&b=2&b=3', 'GET /', { a: '1', b: ['2', '3'] }],
  ])('GET %s goes to %s', async (path, route, input) => {
    expect((await http.get(path)).body).toEqual({ ok: true, value: { route, input } });
  });

  test('path params override the query, which overrides the body', async () => {
    const { body } = await http.post('/n/path?id=query&q=query', { id: 'body', q: 'body', b: 'body' });
    expect(body.value.input).toEqual({ id: 'path', q: 'query', b: 'body' });
  });

  test('__proto__ in the query is a key like any other', async () => {
    expect((await http.get('/?__proto__=a&__proto__=b')).text).toContain('"input":{"__proto__":["a","b"]}');
  });

  test.each([[[1]], ['text'], [null]])('the body %j goes to the schema as it is', async (body) => {
    expect((await http.post('/n/1?a=1', body)).body.value.input).toEqual(body);
  });

  test.each(['/nothing', '/n//', '/n/1/2', '/n/%E0%A4%A'])('%s is not found', async (path) => {
    expect(await http.get(path)).toMatchObject({ status: 404, body: { ok: false, error: { code: 'NOT_FOUND' } } });
  });

  test('another method gets the allowed ones', async () => {
    const { status, headers, body } = await http.patch('/n/all');
    expect([status, headers.get('allow'), body.error.code]).toEqual([
      405,
      'DELETE, GET, POST, PUT',
      'METHOD_NOT_ALLOWED',
    ]);
  });
});

test('a declared error has its status, or 422', async () => {
  const errors = { GONE: { http: 410, details: z.object({ id: z.number() }) }, BAD: z.object({ id: z.number() }) };
  const http = testHttp(serve({ errors, execute: ({ fail, input }) => fail(input, { id: 1 }) }));
  expect(await http.post('/x', 'GONE')).toMatchObject({
    status: 410,
    body: { ok: false, error: { code: 'GONE', details: { id: 1 } } },
  });
  expect((await http.post('/x', 'BAD')).status).toBe(422);
});

test('bad input and bad JSON are 400s that do not echo the rest of the input', async () => {
  const handler = serve({ input: v.object({ age: v.number() }) });
  const invalid = await testHttp(handler).post('/x', { age: true, password: 'hunter2' });
  expect(invalid).toMatchObject({
    status: 400,
    body: { error: { code: 'INVALID_INPUT', issues: [{ path: ['age'] }] } },
  });
  expect(invalid.text).not.toContain('hunter2');
  const broken = await post(handler, '{');
  expect([broken.status, await broken.json()]).toEqual([400, { ok: false, error: { code: 'INVALID_JSON' } }]);
  expect((await post(handler, '\uFEFF{"age":1}\r\n')).status).toBe(200);
});

test('a caller is authorized before the body is read', async () => {
  const authenticate = vi.fn(async ({ headers }) => (headers('X-User') ? { id: 'u', permissions: ['a'] } : null));
  const handler = serve({ permissions: ['a'] }, { authenticate });
  expect((await post(handler, '{')).status).toBe(403);
  expect((await post(handler, '{}', { headers: { 'x-user': 'u' } })).status).toBe(200);
  const [request] = authenticate.mock.calls[0];
  expect([request.method, request.path, request.headers('absent')]).toEqual(['POST', '/x', undefined]);
});

test.each([
  ['a fault', [{ execute: thrower(secret) }], { code: 'EXECUTION_FAILED', cause: secret }],
  ['a throwing authenticate', [{}, { authenticate: thrower(secret) }], secret],
  ['a throwing authorize', [{}, {}, { authorize: thrower(secret) }], secret],
  ['an output that JSON cannot hold', [{ execute: () => 1n }], { name: 'TypeError' }],
])('%s is a bare 500, and its cause goes to onError', async (_, [definition, options, appOptions], reported) => {
  const onError = vi.fn(thrower(new Error('the logger is down too')));
  const { status, text } = await testHttp(serve(definition, { ...options, onError }, appOptions)).post('/x');
  expect([status, text]).toEqual([500, '{"ok":false,"error":{"code":"INTERNAL"}}']);
  expect(onError.mock.calls).toMatchObject([[reported, { method: 'POST', path: '/x', operationId: 'f.op' }]]);
});

test("the request's signal aborts the dispatch", async () => {
  const onError = vi.fn();
  await post(serve({}, { onError }), '{}', { signal: AbortSignal.abort() });
  expect(onError.mock.calls[0][0].code).toBe('DISPATCH_ABORTED');
});

describe('testHttp', () => {
  const http = testHttp({
    fetch: async (request) =>
      Response.json({
        method: request.method,
        url: request.url,
        headers: Object.fromEntries(request.headers),
        text: await request.text(),
      }),
  });

  test('sends a body, a token and a principal', async () => {
    const principal = { id: '山田 😀', permissions: new Set(['a']) };
    const { body } = await http.request({ method: 'patch', path: 'x?y=1', body: 0, token: 't', principal });
    expect(body).toMatchObject({
      method: 'PATCH',
      url: 'http://app.test/x?y=1',
      text: '0',
      headers: { 'content-type': 'application/json', authorization: 'Bearer t' },
    });
    expect(JSON.parse(body.headers[TEST_PRINCIPAL_HEADER])).toEqual({ id: '山田 😀', permissions: ['a'] });
  });

  test('explicit headers win', async () => {
    const headers = { 'Content-Type': 'a/b', Authorization: 'Basic x', [TEST_PRINCIPAL_HEADER]: 'y' };
    const { body } = await http.put('/', {}, { headers, token: 't', principal: { id: 'u', permissions: [] } });
    expect(body.headers).toEqual(Object.fromEntries(new Headers(headers)));
  });

  test('keeps a whole URL, and a path that starts with two slashes', async () => {
    expect((await http.delete('https://other.test/a')).body.url).toBe('https://other.test/a');
    expect((await http.get('//a/b')).body.url).toBe('http://app.test//a/b');
  });

  test.each(['', 'not JSON'])('has no body for the text %j', async (text) => {
    expect(await testHttp({ fetch: () => new Response(text) }).get('/')).toMatchObject({ text, body: undefined });
  });
});
