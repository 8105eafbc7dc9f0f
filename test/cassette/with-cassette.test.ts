import { chmodSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { HttpResponse, http as mswHttp } from 'msw';
import { setupServer } from 'msw/node';
import OpenAI from 'openai';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { withCassette } from '../../src/cassette/index.js';
import { startServer } from '../helpers/server.js';
import { failureOf, getJson, newCassette, recordAndReplay, scratchFolder, WAYS_IN } from './helpers.js';

async function recordOneGet() {
  const server = await startServer(({ url }) => ({ url }));
  const cassette = newCassette();
  await cassette.record(() => getJson(`${server.url}/one`));
  server.requests.length = 0;
  return { server, cassette, getOne: () => getJson(`${server.url}/one`) };
}

function setEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

describe('false passes', () => {
  test('a call made once too often says so', async () => {
    const { cassette, getOne } = await recordOneGet();
    await expect(cassette.replay(async () => [await getOne(), await getOne()])).rejects.toThrow(
      'was recorded once, asked twice',
    );
  });

  test('a missing cassette names the file and the way to record it, and nothing runs', async () => {
    const cassette = newCassette();
    const fn = vi.fn();
    const { message } = await failureOf(cassette.replay(fn));
    expect(message).toContain(cassette.file);
    expect(message).toContain('REALM_REPLAY_MODE=record');
    expect(fn).not.toHaveBeenCalled();
  });

  test.each(Object.entries(WAYS_IN))('a miss through %s fails though the code catches it', async (_, send) => {
    const { server, cassette, getOne } = await recordOneGet();
    const swallow = async () => [await getOne(), await send(`${server.url}/other`).catch(() => 'fine')];
    await expect(cassette.replay(swallow)).rejects.toThrow('/other was never recorded');
    expect(server.requests).toEqual([]);
  });

  test('a miss that nobody waits for fails too', async () => {
    const { server, cassette, getOne } = await recordOneGet();
    const forget = async () => {
      await getOne();
      fetch(`${server.url}/other`, { method: 'POST', body: 'x' }).catch(() => {});
    };
    await expect(cassette.replay(forget)).rejects.toThrow('/other was never recorded');
  });

  test("a miss behind an SDK's retries fails before the first retry, with the real cause", async () => {
    const { server, cassette } = await recordOneGet();
    const counted = vi.fn((...args) => fetch(...args));
    const client = new OpenAI({ apiKey: 'test', baseURL: server.url, maxRetries: 2, fetch: counted });
    await expect(cassette.replay(() => client.models.list())).rejects.toThrow('/models was never recorded');
    expect(counted).toHaveBeenCalledTimes(1);
  });

  test('a call that the code no longer makes is listed', async () => {
    const { cassette, server } = await recordOneGet();
    const error = await failureOf(cassette.replay(() => 'nothing'));
    expect(error.message).toContain(`GET ${server.url}/one was recorded, but is no longer made`);
    expect([error.expected, error.actual]).toEqual([[`GET ${server.url}/one`], []]);
  });

  test("the code's own error is not hidden by the calls that it never reached", async () => {
    const { cassette } = await recordOneGet();
    await expect(cassette.replay(() => Promise.reject(new Error('my bug')))).rejects.toThrow('my bug');
  });

  test('a request left over from a replay does not go live', async () => {
    const { server, cassette, getOne } = await recordOneGet();
    const { late } = await cassette.replay(async () => {
      await getOne();
      return { late: failureOf(new Promise((resolve) => setTimeout(resolve, 50)).then(getOne)) };
    });
    expect((await late).cause.message).toContain('after the replay');
    expect(server.requests).toEqual([]);
  });
});

describe('modes', () => {
  test('missing records once, and then replays', async () => {
    const server = await startServer(() => server.requests.length);
    const file = pathToFileURL(join(scratchFolder(), 'new folder', 'é.json'));
    const run = () => withCassette(file, () => getJson(server.url), { mode: 'missing' });
    expect([await run(), await run()]).toEqual([1, 1]);
  });

  test('REALM_REPLAY_MODE chooses the mode, unless the options do', async () => {
    const { server, cassette, getOne } = await recordOneGet();
    setEnv('REALM_REPLAY_MODE', 'record');
    await cassette.replay(getOne);
    await withCassette(cassette.file, getOne);
    expect(server.requests).toHaveLength(1);
  });

  test.each([
    [{ mode: 'recrod' }, "Unknown mode 'recrod'.\nUse one of: replay, record, missing."],
    [{ allow_hosts: [] }, "Did you mean 'allowHosts'?"],
    [{ ignore: 'example.com' }, "'ignore' must be a list of names, not 'example.com'"],
    [{ volatile: ['id'] }, "'volatile[0]' must have one path or one pattern"],
    [{ volatile: [{ pattern: 'a*' }] }, "'volatile[0]' has a pattern that matches empty text"],
    [{ redact: [{ pattern: '(' }] }, "'redact[0]' has a pattern that cannot be used"],
    ['record', 'The options must be an object'],
  ])('the options %j are refused', async (options, message) => {
    await expect(withCassette('unused.json', () => {}, options)).rejects.toThrow(message);
  });
});

describe('recording again', () => {
  test('code that throws halfway leaves the old cassette alone', async () => {
    const { server, cassette } = await recordOneGet();
    const before = cassette.text();
    const broken = async () => {
      await getJson(`${server.url}/new`);
      throw new Error('halfway');
    };
    await expect(cassette.record(broken)).rejects.toThrow('halfway');
    expect(cassette.text()).toBe(before);
  });

  test('a new date, request id and port rewrite nothing, and a new body does', async () => {
    const cassette = newCassette();
    const record = async (id, body) => {
      const server = await startServer((_, response) =>
        response.writeHead(200, { date: id, 'x-request-id': id }).end(body),
      );
      await cassette.record(() => getJson(server.url));
      return statSync(cassette.file).ino;
    };
    const first = await record('a', '1');
    expect(await record('b', '1')).toBe(first);
    await record('c', '2');
    expect(cassette.calls()[0].response.body).toEqual({ json: 2 });
  });

  test.skipIf(process.getuid?.() === 0)('a read-only folder is named, and the old cassette survives', async () => {
    const { cassette } = await recordOneGet();
    chmodSync(dirname(cassette.file), 0o555);
    const error = await failureOf(cassette.record(() => {}));
    chmodSync(dirname(cassette.file), 0o755);
    expect(error.message).toContain('read-only');
    expect(cassette.calls()).toHaveLength(1);
  });

  test('a folder in place of the file is named', async () => {
    const cassette = newCassette();
    mkdirSync(cassette.file);
    await expect(cassette.record(() => {})).rejects.toThrow('cannot be written');
  });
});

describe('a cassette as people save it', () => {
  test('CRLF and a byte-order mark change nothing, and an edited reply takes effect', async () => {
    const { cassette, getOne } = await recordOneGet();
    writeFileSync(
      cassette.file,
      `\uFEFF${cassette.text().replaceAll('\n', '\r\n').replace('"/one"', '"edited by hand"')}`,
    );
    expect(await cassette.replay(getOne)).toEqual({ url: 'edited by hand' });
  });

  test.each([
    ['cut short', (text) => text.slice(0, 200), /calls\.json:\d+: The cassette is cut short/],
    ['empty', () => '', /The cassette is empty/],
    [
      'given a huge body',
      (text) => text.replace('"/one"', `"${'x'.repeat(65 << 20)}"`),
      /calls\.json:\d+: .*one body, 64 MB/,
    ],
    ['short of a comma', (text) => text.replace('"GET",', '"GET"'), /calls\.json:7: The cassette is not valid JSON/],
    ['conflicted', (text) => text.replace('  "calls"', '<<<<<<< HEAD\n  "calls"'), /calls\.json:3: .*conflict markers/],
    ['of a later format', (text) => text.replace('"format": 1', '"format": 2'), /calls\.json:2: .*\n.*upgrade/],
    ["another tool's", () => '{"log":{"entries":[]}}', /realm-replay import/],
    [
      'wrong in a type',
      (text) => text.replace('200', '"200"'),
      /calls\.json:11: 'calls\[0\]\.response\.status' must be/,
    ],
    ['wrong in a key', (text) => text.replace('"body"', '"bdy"'), /Unknown key 'bdy'.*\nDid you mean 'body'/],
    ['wrong in a URL', (text) => text.replace('http://', ''), /calls\.json:7: .*whole URL/],
    ['wrong in a header', (text) => text.replace('"connection"', '"con nection"'), /calls\.json:\d+: .*valid header/],
    [
      'nested too deep',
      (text) => text.replace('"/one"', `${'['.repeat(9999)}${']'.repeat(9999)}`),
      /nesting limit, 200/,
    ],
  ])('one that is %s gets a message with the place', async (_, damage, message) => {
    const { cassette, getOne } = await recordOneGet();
    writeFileSync(cassette.file, damage(cassette.text()));
    const damaged = readFileSync(cassette.file);
    await expect(withCassette(cassette.file, getOne, { mode: 'missing' })).rejects.toThrow(message);
    expect(readFileSync(cassette.file).equals(damaged)).toBe(true);
  });
});

describe('living with other code', () => {
  test.each(Object.entries(WAYS_IN))(
    'concurrent cassettes on one URL keep their own replies through %s',
    async (_, send) => {
      const server = await startServer(() => server.requests.length);
      const twice = async () => `${(await send(server.url)).bytes} ${(await send(server.url)).bytes}`;
      const cassettes = [newCassette(), newCassette()];
      for (const cassette of cassettes) await cassette.record(twice);
      const results = await Promise.all([...cassettes.map((cassette) => cassette.replay(twice)), twice()]);
      expect(results).toEqual(['1 2', '3 4', '5 6']);
    },
  );

  test('the innermost cassette wins', async () => {
    const { cassette, getOne } = await recordOneGet();
    const { cassette: outer } = await recordAndReplay([], () => cassette.replay(getOne));
    expect(outer.calls()).toEqual([]);
  });

  describe.each(['fetch', 'node:http'])("the user's own MSW server, through %s", (way) => {
    test.each(['before', 'inside', 'before, and stops inside'])(
      'answers its own URL when it starts %s',
      async (order) => {
        const server = await startServer(() => 'real');
        const mocks = setupServer(mswHttp.get(`${server.url}/mocked`, () => HttpResponse.json('mocked')));
        const read = async (path) => JSON.parse((await WAYS_IN[way](server.url + path)).bytes);
        const start = () => mocks.listen({ onUnhandledRequest: 'bypass' });
        const code = async () => {
          if (order === 'inside') start();
          const replies = [await read('/mocked'), await read('/recorded')];
          if (order !== 'before') mocks.close();
          return [...replies, await read('/recorded')];
        };
        const cassette = newCassette();
        for (const run of [cassette.record, cassette.replay]) {
          if (order !== 'inside') start();
          expect(await run(code).finally(() => mocks.close())).toEqual(['mocked', 'real', 'real']);
        }
        expect(cassette.calls()).toHaveLength(2);
        expect(server.requests).toHaveLength(2);
      },
    );
  });
});

describe('the environment', () => {
  test('a key and a base URL that the recording read are not needed to replay', async () => {
    const server = await startServer(() => ({ data: [] }));
    setEnv('OPENAI_API_KEY', 'sk-Zx81kqp0Lm3nB7vC5tRe');
    setEnv('OPENAI_BASE_URL', `${server.url}/v1`);
    setEnv('UNRELATED_TOKEN', 'Qw9e8r7t6y5u4i3o2p1a');
    const cassette = newCassette();
    const list = async () => [
      (await new OpenAI().models.list()).data,
      Object.keys({ ...process.env }).includes('OPENAI_API_KEY'),
    ];
    await cassette.record(list);
    vi.unstubAllEnvs();
    expect(await cassette.replay(list)).toEqual([[], true]);
    expect(Object.keys(JSON.parse(cassette.text()).env)).toEqual(['OPENAI_API_KEY']);
    expect(process.env.OPENAI_API_KEY).toBeUndefined();
  });

  test('a stand-in from a replay is not sent to a live service', async () => {
    const server = await startServer(() => ({ access_token: 'Zx81kqp0Lm3nB7vC5tRe' }));
    const { replayed } = await recordAndReplay([], () => getJson(server.url));
    const use = () => fetch(server.url, { headers: { authorization: replayed.access_token } }).catch(() => {});
    await expect(newCassette().record(use)).rejects.toThrow('stands in for a secret');
    expect(server.requests).toHaveLength(1);
  });
});
