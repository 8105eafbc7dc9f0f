import { execSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { emptyCassette, parseCassette, serializeCassette } from '../../src/cassette/cassette-file.js';
import { compareCassettes, readableBody } from '../../src/cassette/compare-cassettes.js';
import { cassetteFromExchanges } from '../../src/cassette/from-exchanges.js';
import { startReplay } from '../../src/cassette/player.js';
import { callThroughCassette } from '../../src/cassette/port-call.js';
import { startRecording } from '../../src/cassette/recorder.js';
import { Secrets } from '../../src/cassette/secrets/secrets.js';
import { currentSession } from '../../src/cassette/session.js';
import { maskVolatile } from '../../src/cassette/volatile.js';
import { startServer } from '../helpers/server.js';
import { getJson, postJson, recordAndReplay } from './helpers.js';

const TOKEN = 'Zx81kqp0Lm3nB7vC5tRe';

async function record(code, options) {
  const recorder = await startRecording({ known: new Secrets({}, {}), ...options });
  await code(recorder);
  return parseCassette(serializeCassette(await recorder.finish()), 'recorded.json');
}

async function replay(cassette, code, options) {
  const player = await startReplay(cassette, options);
  const result = await code(player);
  return { result, problems: await player.finish() };
}

test('a call is matched within its step and attempt, and a transcript is never expected', async () => {
  const server = await startServer(() => server.requests.length);
  const get = () => getJson(server.url).catch(() => 'missed');
  const cassette = await record(async ({ run }) => {
    await run({ step: 'a', attempt: 1 }, get);
    await run({ step: 'a', attempt: 2 }, get);
    await run({ step: 'b', transcript: true }, get);
    await get();
  });
  expect(cassette.calls).toHaveLength(3);
  const { result, problems } = await replay(cassette, async ({ run }) => [
    await run({ step: 'a', attempt: 2 }, get),
    await run({ step: 'b' }, get),
  ]);
  expect(result).toEqual([2, 'missed']);
  expect(problems).toMatchObject([
    { kind: 'unused', step: 'a', attempt: 1, write: false },
    { kind: 'miss', step: 'b' },
  ]);
});

test("one step's draws do not shift another's", async () => {
  const draw = () => [randomUUID(), Date.now()];
  let live = [];
  const cassette = await record(({ run }) => {
    live = [run({ step: 'a' }, draw), run({ step: 'b' }, draw)];
  });
  const { result } = await replay(cassette, ({ run }) => [run({ step: 'b' }, draw), run({ step: 'a' }, draw)]);
  expect(result.reverse()).toEqual(live);
  expect(live[0][0]).not.toBe(live[1][0]);
});

test("the project root is not stored, and a reply's own <root> is not mistaken for it", async () => {
  const server = await startServer(({ url, body }) => (url === '/xml' ? '<root>' : `<root> ${JSON.parse(body)}`));
  const code =
    (root) =>
    ({ run }) =>
      run({ step: 'a' }, async () => [
        await postJson(`${server.url}/?in=${encodeURIComponent(root)}`, `"${root}/a.md"`),
        await getJson(`${server.url}/xml`),
      ]);
  const cassette = await record(code('/home/one/shop'), { root: '/home/one/shop' });
  expect(serializeCassette(cassette)).not.toContain('shop');
  expect(await replay(cassette, code('/ci/build'), { root: '/ci/build' })).toEqual({
    result: ['<root> /ci/build/a.md', '<root>'],
    problems: [],
  });
});

test('beforeSend can stop a request, and a stand-in is never sent', async () => {
  const server = await startServer(() => ({}));
  const beforeSend = vi.fn(() => Promise.reject(new Error('not now')));
  const cassette = await record(
    async ({ run, refusedStandIns }) => {
      await expect(run({ step: 'a' }, () => postJson(server.url, 1))).rejects.toMatchObject({
        cause: { message: 'not now' },
      });
      await expect(run({ step: 'b' }, () => postJson(server.url, ['__redacted_token__']))).rejects.toThrow();
      expect(refusedStandIns).toEqual([{ standIn: '__redacted_token__', step: 'b' }]);
    },
    { beforeSend },
  );
  expect(cassette.calls).toEqual([]);
  expect(beforeSend.mock.calls).toEqual([[{ method: 'POST', url: `${server.url}/`, step: 'a' }]]);
  expect(server.requests).toEqual([]);
});

test('an adopted step replays beside a new one', async () => {
  const server = await startServer(() => server.requests.length);
  const step = (run, name) => run({ step: name }, () => postJson(server.url, [randomUUID(), Date.now()]));
  const both = async ({ run }) => [await step(run, 'a'), await step(run, 'b')];
  const old = await record(both);
  const cassette = await record(async ({ run, adopt }) => {
    adopt(old, { step: 'a' });
    await step(run, 'b');
  });
  expect(await replay(cassette, both)).toEqual({ result: [1, 3], problems: [] });
});

test('a secret that is learnt after a snapshot is removed from the earlier calls', async () => {
  const server = await startServer(() => ({ note: TOKEN }));
  const cassette = await record(async ({ run, snapshot }) => {
    await run({ step: 'a' }, () => getJson(server.url));
    expect((await snapshot()).calls).toHaveLength(1);
    await run({ step: 'b' }, () => getJson(server.url, { headers: { authorization: `Bearer ${TOKEN}` } }));
  });
  expect(serializeCassette(cassette)).not.toContain(TOKEN);
});

test('a fragment of a secret blocks the recording, and is located', async () => {
  const server = await startServer(() => ({}));
  const leak = ({ run }) => run({ step: 'a' }, () => postJson(server.url, { note: TOKEN.slice(0, 16) }));
  await expect(record(leak, { known: new Secrets({}, { SHOP_TOKEN: TOKEN }) })).rejects.toThrow(
    '16 characters of SHOP_TOKEN, in the request body of call 1 (POST, step a)',
  );
});

test('a step that waits on a call that was never answered is told so', async () => {
  const server = await startServer(() => {});
  const hang = (signal) => () => getJson(server.url, { signal }).catch(() => 'stopped');
  const cassette = await record(({ run }) => run({ step: 'a' }, hang(AbortSignal.timeout(100))));
  const timeOut = new AbortController();
  const outcome = await replay(cassette, ({ run }) =>
    run({ step: 'a', onUnanswered: () => timeOut.abort() }, hang(timeOut.signal)),
  );
  expect(outcome).toEqual({ result: 'stopped', problems: [] });
});

test('a program runs while a workflow is recorded, and its replay names the config line', async () => {
  const code = ({ run }) => run({ step: 'a' }, async () => execSync('echo hello')).catch(() => {});
  const { problems } = await replay(await record(code), code);
  expect(problems).toMatchObject([
    { kind: 'program', step: 'a', message: expect.stringContaining("allow_programs: ['echo']") },
  ]);
});

test('a replay with no cassette may be allowed to reach loopback', async () => {
  const server = await startServer(() => 'live');
  const code = ({ run }) => run({ step: 'a' }, () => getJson(server.url));
  expect(await replay(emptyCassette(), code, { allowLoopback: true })).toEqual({ result: 'live', problems: [] });
});

test('a call that is not HTTP is recorded, matched and not performed again', async () => {
  const perform = vi.fn(() => ({ total: 40 }));
  const call = { url: 'port:orders.find', signal: new AbortController().signal, perform };
  const find = (id) => () => callThroughCassette(currentSession(), { ...call, request: { id } }).then(JSON.parse);
  const { replayed, cassette } = await recordAndReplay([], find(1));
  expect(replayed).toEqual({ total: 40 });
  expect(perform).toHaveBeenCalledTimes(1);
  await expect(cassette.replay(find(2))).rejects.toThrow('body.id: 1 → 2');
});

test('an imported call is not compared on what its file lacks, and a missing body matches nothing', async () => {
  const server = await startServer(() => 'live');
  const request = (path, body) => ({ method: 'post', url: server.url + path, headers: [], body: Buffer.from(body) });
  const response = { status: 200, statusText: '', headers: [], body: Buffer.from('1') };
  const exchanges = [
    { request: request('/a', '{"a": 1}'), response, partialHeaders: true },
    { request: request('/b', ''), response, partialHeaders: true, missingBody: true },
  ];
  const { result, problems } = await replay(cassetteFromExchanges(exchanges, new Secrets({}, {})), ({ run }) =>
    run({}, async () => [
      await postJson(`${server.url}/a`, { a: 1 }),
      await postJson(`${server.url}/b`, '').catch(() => 'missed'),
    ]),
  );
  expect(result).toEqual([1, 'missed']);
  expect(problems).toMatchObject([{ kind: 'miss', message: expect.stringContaining('without its request body') }]);
});

test('cassettes are compared by meaning, without noise', async () => {
  const recordWith = async (total, calls) => {
    const server = await startServer(({ url }, response) => {
      response.setHeader('x-request-id', randomUUID());
      return { total: url === '/total' ? total : 0 };
    });
    return record(async ({ run }) => {
      for (const [step, path, body] of calls)
        await run({ step }, () => Date.now() && postJson(server.url + path, body));
    });
  };
  const before = await recordWith(1, [
    ['a', '/same', '{"a":1,"b":2}'],
    ['b', '/total', 1],
    ['c', '/ask', { q: 'x' }],
    ['d', '/gone', 1],
  ]);
  const after = await recordWith(2, [
    ['a', '/same', '{"b":2,"a":1}'],
    ['b', '/total', 1],
    ['c', '/ask', { q: 'y' }],
    ['e', '/new', 1],
  ]);
  expect(compareCassettes(before, after)).toMatchObject([
    { step: 'b', part: 'response', changes: [{ path: 'body.total', before: 1, after: 2 }] },
    { step: 'c', part: 'request', write: true, changes: [{ path: 'body.q', before: 'x', after: 'y' }] },
    { step: 'e', part: 'added' },
    { step: 'd', part: 'removed' },
  ]);
});

test('an event stream reads as its events', () => {
  const body = { events: ['event: a\ndata: {"n":1}\n\n', ': comment\n\n', 'data: [DONE]\n\n'] };
  expect(readableBody({ headers: {}, body })).toEqual([{ event: 'a', data: { n: 1 } }, { data: '[DONE]' }]);
});

test.each([
  [{ path: 'a.id' }, { a: [{ id: '<volatile>' }, { id: '<volatile>' }], id: 3 }],
  [{ path: 'a[1].id' }, { a: [{ id: 1 }, { id: '<volatile>' }], id: 3 }],
  [{ path: '**.id' }, { a: [{ id: '<volatile>' }, { id: '<volatile>' }], id: '<volatile>' }],
  [{ pattern: '3' }, { a: [{ id: 1 }, { id: 2 }], id: '<volatile>' }],
])('the volatile rule %j masks what it names', (rule, masked) => {
  expect(maskVolatile({ a: [{ id: 1 }, { id: 2 }], id: 3 }, [rule])).toEqual(masked);
});
