import { createHmac, createSign, generateKeyPairSync, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { readCassette } from '../../../src/cassette/cassette-file.js';
import { withCassette } from '../../../src/cassette/index.js';
import { exchangeOf } from '../../../src/cassette/messages.js';
import { createProject } from '../../helpers/project.js';
import { startServer } from '../../helpers/server.js';
import { failureOf, newCassette, postJson } from '../helpers.js';

const S = 'Zq8vK2mXw4Lp9RtY7bNc';
const T = 'h3Gd6FsJ1aUe5WoP0iVx';
const json = async (url, init) => (await fetch(url, init)).json();
const post = (url, body) => json(url, { method: 'POST', body });

afterEach(() => vi.unstubAllEnvs());

/** Records `code` with `env` set, then replays it with the server stopped and `env` unset. */
async function recordAndReplay(answer, code, env = () => ({})) {
  const server = await startServer(answer);
  const project = createProject();
  const file = project.path('cassette.json');
  for (const [name, value] of Object.entries(env(server.url))) vi.stubEnv(name, value);
  const live = await withCassette(file, () => code(server.url), { mode: 'record' });
  await server.stop();
  vi.unstubAllEnvs();
  const replay = (fn = code) => withCassette(file, () => fn(server.url));
  return {
    live,
    replayed: await replay(),
    replay,
    file,
    stored: project.read('cassette.json'),
    requests: server.requests,
  };
}

test('an API key header is in no file, and replay passes with the key unset or another', async () => {
  const code = (url) => json(url, { headers: { 'Api-Key': process.env.ORDERS_API_KEY } });
  const { stored, replayed, replay } = await recordAndReplay(
    () => 'ok',
    code,
    () => ({ ORDERS_API_KEY: S }),
  );
  expect(stored).not.toContain(S);
  expect(replayed).toBe('ok');
  vi.stubEnv('ORDERS_API_KEY', T);
  expect(await replay()).toBe('ok');
});

test('a session cookie is gone from the reply and the next request, and its name stays', async () => {
  const { stored } = await recordAndReplay(
    (_, response) => response.setHeader('set-cookie', `sid=${S}; HttpOnly`).end('1'),
    async (url) => json(url, { headers: { cookie: (await fetch(url)).headers.getSetCookie()[0].split(';')[0] } }),
  );
  expect(stored).not.toContain(S);
  expect(stored).toContain('"cookie": "sid=__redacted_cookie_sid__"');
});

test('a token issued mid-run reaches the server and no file', async () => {
  const { stored, replayed, requests } = await recordAndReplay(
    (request) => (request.method === 'POST' ? { access_token: T } : 'data'),
    async (url) => json(`${url}/?key=${(await post(url, new URLSearchParams({ client_secret: S }))).access_token}`),
  );
  expect(requests.map(({ url, body }) => `${url} ${body}`)).toEqual([`/ client_secret=${S}`, `/?key=${T} `]);
  expect(stored).not.toMatch(new RegExp(`${S}|${T}`));
  expect(replayed).toBe('data');
});

test('a secret in a gzip reply is removed, not hidden', async () => {
  const { live, replayed } = await recordAndReplay(
    (_, response) => response.setHeader('content-encoding', 'gzip').end(gzipSync(`"key ${S}"`)),
    (url) => json(url),
    () => ({ API_KEY: S }),
  );
  expect([live, replayed]).toEqual([`key ${S}`, 'key __secret_api_key__']);
});

test('a dummy key in the query matches, and a changed query still does not', async () => {
  const { replay } = await recordAndReplay(
    () => 'ok',
    (url) => json(`${url}/?apiKey=${S}&q=cat`),
  );
  expect(await replay((url) => json(`${url}/?apiKey=dummy&q=cat`))).toBe('ok');
  const error = await replay((url) => json(`${url}/?apiKey=${T}&q=dog`)).catch((thrown) => thrown);
  expect(error.message).toContain('dog');
  expect(JSON.stringify([error.message, error.actual, error.expected, error.cause?.cause?.message])).not.toContain(T);
});

test.each([
  ['a variable', () => post(process.env.SLACK_WEBHOOK_URL, 'hi')],
  ['the code', (url) => post(`${url}/services/T0001/B0002/${S}`, 'hi')],
])('a webhook URL from %s is not stored, even when it is echoed', async (_, code) => {
  const env = (url) => (code.length === 0 ? { SLACK_WEBHOOK_URL: `${url}/services/T0001/B0002/${S}` } : {});
  const { stored, replayed } = await recordAndReplay((request) => `posted to ${request.url}`, code, env);
  expect(stored).not.toContain(S);
  expect(replayed).toMatch(/^posted to /);
});

test('an echoed secret that is passed on in a prompt is not stored', async () => {
  const { stored, replayed } = await recordAndReplay(
    (request) => (request.method === 'GET' ? `bad key ${request.headers['x-api-key']}` : 'answer'),
    async (url) =>
      post(url, JSON.stringify({ prompt: `Explain: ${await json(url, { headers: { 'x-api-key': S } })}` })),
  );
  expect(stored).not.toContain(S);
  expect(replayed).toBe('answer');
});

test('code that signs with keys which never travel starts and matches in replay', async () => {
  const pem = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  const code = (url) => {
    const signature = createHmac('sha256', process.env.SIGNING_SECRET).update('a').digest('hex');
    const token = createSign('sha256').update('a').sign(process.env.APP_PRIVATE_KEY, 'base64url');
    return json(`${url}/?signature=${signature}`, { headers: { authorization: `Bearer ${token}` } });
  };
  const env = () => ({ SIGNING_SECRET: S, APP_PRIVATE_KEY: pem, UNRELATED_TOKEN: T });
  const { stored, replayed } = await recordAndReplay(() => 'ok', code, env);
  expect(Object.keys(JSON.parse(stored).env)).toEqual(['APP_PRIVATE_KEY', 'SIGNING_SECRET']);
  expect(stored).not.toContain('PRIVATE KEY');
  expect(replayed).toBe('ok');
});

test('a short token is followed from the reply that issued it into later requests', async () => {
  const { stored, replayed } = await recordAndReplay(
    (request) => (request.method === 'POST' ? { token: 'tok-1' } : 'data'),
    async (url) => {
      const { token } = await post(url, '');
      return json(`${url}/sessions/${token}?t=${token}`);
    },
  );
  expect(stored).not.toContain('tok-1');
  expect(replayed).toBe('data');
});

test('a short password goes from prose, in a prompt and in an error', async () => {
  const { stored, replayed } = await recordAndReplay(
    () => 'Wrong password hunt3r2, unlike hunt3r25.',
    (url) => post(url, `Log in with ${process.env.DB_PASSWORD}, please`),
    () => ({ DB_PASSWORD: 'hunt3r2' }),
  );
  expect(stored).not.toMatch(/hunt3r2\b/);
  expect(replayed).toBe('Wrong password __secret_db_password__, unlike hunt3r25.');
});

test.each(['test', 'ollama', 'sk-test', 'not-needed', 'test-api-key'])(
  'the dummy key %s stays where it is ordinary text',
  async (dummy) => {
    const code = (url) =>
      json(`${url}/${dummy}?copy=${process.env.OPENAI_API_KEY}`, {
        headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
      });
    const { replayed } = await recordAndReplay(
      () => `It is ${dummy}.`,
      code,
      () => ({ OPENAI_API_KEY: dummy }),
    );
    expect(replayed).toBe(`It is ${dummy}.`);
  },
);

test('a request that only quotes a stand-in is sent, and replays', async () => {
  const diff = '+  "authorization": "Bearer __secret_openai_api_key__",\n+  "token": "__redacted_login_token__"';
  const { requests, replayed } = await recordAndReplay(
    () => 'ok',
    (url) => post(url, JSON.stringify({ diff })),
  );
  expect(JSON.parse(requests[0].body)).toEqual({ diff });
  expect(replayed).toBe('ok');
});

test("a secret store's JSON still parses in replay, and none of its credentials is stored", async () => {
  const document = JSON.stringify({ user: 'app', password: 'p"w', acme: S });
  const { stored, replayed } = await recordAndReplay(
    () => ({ SecretString: document, Parameter: { Type: 'SecureString', Value: T } }),
    async (url) => {
      const values = JSON.parse((await json(url)).SecretString);
      await json(`${url}/${values.user}/${values.acme}`);
      return values;
    },
  );
  expect(stored).not.toMatch(new RegExp(`${S}|${T}`));
  expect(replayed).toEqual({ user: 'app', password: '__redacted_password__', acme: '__redacted_acme__' });
});

test('settings that are only named like credentials keep their values', async () => {
  const settings = { JWT_ALGORITHM: 'HS256', REDIS_KEY: 'jobs', TOKEN_BUDGET: '5000', AUTH_STRATEGY: 'client-side' };
  const code = (url) => json(`${url}/${Object.keys(settings).map((name) => process.env[name])}`);
  const { live, replayed } = await recordAndReplay(
    (request) => request.url,
    code,
    () => settings,
  );
  expect([live, replayed]).toEqual(Array(2).fill('/HS256,jobs,5000,client-side'));
});

test('fresh tokens leave a second recording as it was', async () => {
  const server = await startServer(() => ({ access_token: randomBytes(16).toString('hex') }));
  const project = createProject();
  const login = async (user) => json(`${server.url}/${user}?token=${(await post(server.url, user)).access_token}`);
  const record = async (users) => {
    await withCassette(project.path('c.json'), () => Promise.all(users.map(login)), { mode: 'record' });
    return project.read('c.json');
  };
  expect(await record(['ann', 'bob'])).toBe(await record(['ann', 'bob']));
});

test('a secret that was cut short blocks saving, and is located without being shown', async () => {
  vi.stubEnv('API_KEY', S);
  const server = await startServer(() => 'ok');
  const file = createProject().path('cassette.json');
  const error = await withCassette(file, () => post(server.url, `${S.slice(0, 15)}…`), { mode: 'record' }).catch(
    (thrown) => thrown,
  );
  expect(error.message).toContain('15 characters of API_KEY, in the request body of call 1');
  expect(error.message).not.toContain(S.slice(0, 8));
  expect(existsSync(file)).toBe(false);
});

test('a secret planted in any position and encoding is in no file, and the call replays', async () => {
  const base64 = (text) => Buffer.from(text).toString('base64');
  const ENCODINGS = {
    raw: (text) => text,
    json: (text) => JSON.stringify(text),
    nested: (text) => JSON.stringify({ a: JSON.stringify([text]) }),
    percent: encodeURIComponent,
    form: (text) => new URLSearchParams({ a: text }).toString(),
    base64,
    base64url: (text) => Buffer.from(text).toString('base64url'),
    'base64 of json': (text) => base64(JSON.stringify({ text })),
  };
  const upload = (text) => {
    const body = new FormData();
    body.set('file', new Blob([Buffer.from([0xff, 0]), text]), 'a.bin');
    return body;
  };
  const POSITIONS = {
    path: (url, text) => fetch(`${url}/a/${encodeURIComponent(text)}`),
    query: (url, text) => fetch(`${url}/?${new URLSearchParams({ q: text })}`),
    header: (url, text) => fetch(url, { headers: { 'x-note': text } }),
    body: (url, text) => fetch(url, { method: 'POST', body: text }),
    json: (url, text) => fetch(url, { method: 'POST', body: JSON.stringify({ [text]: [text] }) }),
    upload: (url, text) => fetch(url, { method: 'POST', body: upload(text) }),
  };
  let planted = '';
  const REPLIES = {
    body: (response) => response.end(planted),
    header: (response) => response.setHeader('x-note', planted).end(),
    status: (response) => response.writeHead(401, planted).end(),
    gzip: (response) => response.setHeader('content-encoding', 'gzip').end(gzipSync(planted)),
    binary: (response) => response.end(Buffer.concat([Buffer.from([0xfe]), Buffer.from(planted)])),
    events: (response) => response.setHeader('content-type', 'text/event-stream').end(`data: ${planted}\n\n`),
  };
  let reply = '';
  const server = await startServer((_, response) => REPLIES[reply](response));
  const file = createProject().path('cassette.json');

  /** All that a reader could get out of the file by undoing encodings. */
  const readings = (text, depth = 3) => {
    const unescaped = text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
    const runs = unescaped.match(/[\w+/-]{8,}/g) ?? [];
    const decoded = runs.flatMap((run) =>
      [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), 'base64').toString('latin1')),
    );
    return depth === 0
      ? text
      : [text, readings(unescaped, depth - 1), readings(decoded.join(' '), depth - 1)].join(' ');
  };
  const check = async (middle, before, encoding, position, place) => {
    const encode = (secret) => ENCODINGS[encoding](`${before}${secret}.`);
    const code = async () => (await POSITIONS[position](server.url, encode(process.env.PLANTED_TOKEN))).arrayBuffer();
    vi.stubEnv('PLANTED_TOKEN', `${S.slice(0, 9)}${middle}${T.slice(0, 9)}`);
    [planted, reply] = [encode(process.env.PLANTED_TOKEN), place];
    await withCassette(file, code, { mode: 'record' });
    vi.unstubAllEnvs();
    const [call] = readCassette(file).calls;
    const { request, response } = exchangeOf(call);
    const stored = readings(
      [JSON.stringify(call), request.body.toString('latin1'), response.body.toString('latin1')].join(' '),
    );
    expect(stored).not.toMatch(new RegExp(`${S.slice(0, 9)}|${T.slice(0, 9)}`));
    await withCassette(file, code);
  };
  const oneOf = (choices) => fc.constantFrom(...Object.keys(choices));
  const middle = fc.string({ unit: fc.constantFrom(...'aB3+/="\\&%:~ ?'), maxLength: 6 });
  const property = fc.asyncProperty(
    middle,
    fc.stringMatching(/^[a-z]{0,5}$/),
    oneOf(ENCODINGS),
    oneOf(POSITIONS),
    oneOf(REPLIES),
    check,
  );
  await fc.assert(property, { seed: 11, numRuns: 200 });
});

test("a miss does not show a piece of a secret that is in this machine's environment", async () => {
  const key = 'Hh5Tt81QqWw3Ee6RrYy9UuIi2Oo';
  vi.stubEnv('OTHER_TOKEN', key);
  const server = await startServer(() => ({}));
  const cassette = newCassette();
  await cassette.record(() => postJson(server.url, { note: '' }));

  const piece = key.slice(0, -1);
  const error = await failureOf(cassette.replay(() => postJson(`${server.url}/${piece}`, { note: piece })));

  expect(error.message).toContain('26 characters of the secret OTHER_TOKEN');
  expect(inspect([error, error.problems], { depth: null })).not.toContain(key.slice(0, 12));
});
