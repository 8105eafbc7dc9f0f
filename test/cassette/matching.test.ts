import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { startServer } from '../helpers/server.js';
import { failureOf, getJson, newCassette, postJson, recordAndReplay, WAYS_IN } from './helpers.js';

const echo = () => startServer(({ body }) => ({ got: String(body) }));
const inTurn = (...replies) => startServer(() => replies.shift());
const json = (body) => ({ method: 'POST', headers: { 'content-type': 'application/json' }, body });
const form = (body) => ({ method: 'POST', headers: { 'content-type': 'application/x-www-form-urlencoded' }, body });

describe.each(Object.entries(WAYS_IN))('through %s', (_, send) => {
  async function replayOther(recorded, sent, settings) {
    const server = await echo();
    const call =
      ({ path = '/', ...init }) =>
      () =>
        send(server.url + path, init);
    const cassette = newCassette(settings);
    await cassette.record(call(recorded));
    await server.stop();
    return cassette.replay(call(sent));
  }

  test.each([
    ['JSON key order', json('{"a":1,"b":{"c":2,"d":3}}'), json('{"b":{"d":3,"c":2},"a":1}')],
    ['JSON spacing and escapes', json('{"a":"é/"}'), json('{ "a": "\\u00e9\\/" }\n')],
    ['the spelling of a number', json('[1.0, 0.50000000000000000000]'), json('[1,5e-1]')],
    ['query order', { path: '/?a=1&b=x+y' }, { path: '/?b=x%20y&a=1' }],
    ['form order', form('a=1&b=2'), form('b=2&a=1')],
    ['the spelling of an escape', { path: '/%7Ea%2fb' }, { path: '/~a%2Fb' }],
    [
      'a new SDK version',
      { headers: { 'user-agent': 'sdk/1' } },
      { headers: { 'user-agent': 'sdk/2', 'x-retry': '0' } },
    ],
    ['a charset', json('1'), { ...json('1'), headers: { 'content-type': 'Application/JSON; charset=utf-8' } }],
    ['another credential', { headers: { authorization: 'Bearer a' } }, { headers: { authorization: 'Bearer b' } }],
    ['a local port in a body', json('"http://localhost:4001/cb"'), json('"http://localhost:4002/cb"')],
    ['a volatile path', json('{"m":[{"id":1}]}'), json('{"m":[{"id":2}]}'), { volatile: [{ path: 'm.id' }] }],
    ['a volatile query field', { path: '/?ts=1' }, { path: '/?ts=2' }, { volatile: [{ path: 'ts' }] }],
    [
      'a volatile pattern',
      { path: '/req_a', ...json('"req_a"') },
      { path: '/req_b', ...json('"req_b"') },
      { volatile: [{ pattern: /req_\w/ }] },
    ],
  ])('%s is no false alarm', async (_, recorded, sent, settings) => {
    expect((await replayOther(recorded, sent, settings)).status).toBe(200);
  });

  test.each([
    ['list order', json('[1,2]'), json('[2,1]'), 'body[0]: 1 → 2'],
    [
      'the last digit of a long id',
      json('{"id":12345678901234567890}'),
      json('{"id":12345678901234567891}'),
      'body.id',
    ],
    ['a number for a text', json('{"a":"1"}'), json('{"a":1}'), 'body.a: "1" → 1'],
    ['null for nothing', json('{}'), json('{"a":null}'), 'body.a: (absent) → null'],
    ['a value under __proto__', json('{"__proto__":1}'), json('{"__proto__":2}'), 'body.__proto__'],
    ['the order of a repeated field', { path: '/?a=1&a=2' }, { path: '/?a=2&a=1' }, 'query.a[0]'],
    ['an invalid byte in a query', { path: '/?a=%FE' }, { path: '/?a=%FF' }, 'query.a'],
    ['an escaped slash', { path: '/a%2Fb' }, { path: '/a/b' }, 'url'],
    ['the method', json('1'), { ...json('1'), method: 'PUT' }, 'method: "POST" → "PUT"'],
    ['the media type', json('a'), { ...json('a'), headers: { 'content-type': 'text/csv' } }, 'headers.content-type'],
    ['a dropped credential', { headers: { 'x-api-key': 'k' } }, {}, 'headers.(credential)'],
    [
      'a chosen header',
      { headers: { 'x-v': '1' } },
      { headers: { 'x-v': '2' } },
      'headers.x-v',
      { matchHeaders: ['X-V'] },
    ],
    [
      'the neighbour of a volatile value',
      json('{"id":1,"n":{"id":1}}'),
      json('{"id":2,"n":{"id":2}}'),
      'body.n.id',
      { volatile: [{ path: 'id' }] },
    ],
  ])('a change of %s is no false pass', async (_, recorded, sent, shown, settings) => {
    await expect(replayOther(recorded, sent, settings)).rejects.toThrow(shown);
  });

  test('a polled status does not stick on its first reply', async () => {
    const server = await inTurn('pending', 'pending', 'done');
    const poll = async () => JSON.parse((await send(server.url)).bytes);
    const { replayed } = await recordAndReplay(server, async () => [await poll(), await poll(), await poll()]);
    expect(replayed).toEqual(['pending', 'pending', 'done']);
  });

  test('concurrent calls made in another order keep their own replies', async () => {
    const server = await echo();
    const ask =
      (...words) =>
      () =>
        Promise.all(
          words.map(async (body) => JSON.parse((await send(server.url, { method: 'POST', body })).bytes).got),
        );
    const { cassette } = await recordAndReplay(server, ask('cat', 'dog'));
    expect(await cassette.replay(ask('dog', 'cat'))).toEqual(['dog', 'cat']);
  });

  test('servers on new ports match, and stay distinct', async () => {
    const start = () => Promise.all(['a', 'b'].map((name) => startServer(() => name)));
    const ask =
      (...servers) =>
      async () => {
        const names = [];
        for (const [index, { url }] of servers.entries())
          names.push(JSON.parse((await send(`${url}/${index >> 1}`)).bytes));
        return names;
      };
    const [[a, b], [c, d]] = [await start(), await start()];
    const cassette = newCassette();
    await cassette.record(ask(a, b, b, a));
    expect(await cassette.replay(ask(c, d, d, c))).toEqual(['a', 'b', 'b', 'a']);
    await expect(cassette.replay(ask(c, c, c, c))).rejects.toThrow('asked twice');
    expect([...c.requests, ...d.requests]).toEqual([]);
  });

  test('telemetry to an ignored host is not stored, not a miss, and not sent in replay', async () => {
    const telemetry = await startServer(() => ({}));
    const cassette = newCassette({ ignore: [new URL(telemetry.url).host] });
    const report = async () => (await send(telemetry.url, json('{}'))).status;
    expect([await cassette.record(report), await cassette.replay(report)]).toEqual([200, 204]);
    expect(cassette.calls()).toEqual([]);
    expect(telemetry.requests).toHaveLength(1);
  });

  test('an allowed host is always live, and what follows it is still replayed', async () => {
    const [app, service] = [await inTurn(1, 2), await inTurn('recorded')];
    const both = async () => [String((await send(app.url)).bytes), await getJson(service.url)];
    const { replayed, cassette } = await recordAndReplay(service, both, { allowHosts: [app.url] });
    expect(replayed).toEqual(['2', 'recorded']);
    expect(cassette.calls()).toHaveLength(1);
  });

  test('parallel calls give the same file whichever answers first', async () => {
    let slow = '';
    const server = await startServer(async ({ url }, response) => {
      response.sendDate = false;
      return sleep(url === slow ? 60 : 0, url);
    });
    const chain = async (name) => [await send(`${server.url}/${name}`), await send(`${server.url}/${name}/next`)];
    const files = [];
    for (slow of ['/a', '/b']) {
      const cassette = newCassette();
      await cassette.record(() => Promise.all([chain('a'), chain('b')]));
      files.push(cassette.text());
    }
    expect(files[1]).toBe(files[0]);
  });
});

test('requests that mean the same get their replies in order, however each is spelt', async () => {
  const server = await inTurn(1, 2);
  const ask =
    (...bodies) =>
    async () => [await postJson(server.url, bodies[0]), await postJson(server.url, bodies[1])];
  const { cassette } = await recordAndReplay(server, ask('{"a":1,"b":2}', '{"b":2,"a":1}'));
  expect(await cassette.replay(ask('{"b":2,"a":1}', '{"b":2,"a":1}'))).toEqual([1, 2]);
});

test('one changed word of a long prompt is shown', async () => {
  const server = await echo();
  const filler = 'Answer with care. '.repeat(100);
  const ask = (word) => () =>
    postJson(server.url, { messages: [{ role: 'system', content: `${filler}Be ${word}. ${filler}` }] });
  const { cassette } = await recordAndReplay(server, ask('brief'));
  const error = await failureOf(cassette.replay(ask('verbose')));
  expect(error.message).toMatch(/body\.messages\[0\]\.content: "….{30}brief.{30}…" → "….{30}verbose.{30}…"/);
  expect(error.expected.body.messages[0].content).toContain('Be brief.');
  expect(error.actual.body.messages[0].content).toContain('Be verbose.');
  expect(error.problems.map(({ kind }) => kind)).toEqual(['miss']);
});

test('a tool loop whose turns share their first message ends', async () => {
  const server = await startServer(({ body }) => (JSON.parse(body).length === 1 ? 'tool' : 'stop'));
  const { replayed, cassette } = await recordAndReplay(server, async () => {
    const messages = ['What is the weather?'];
    while (messages.at(-1) !== 'stop') messages.push(await postJson(server.url, messages));
    return messages;
  });
  expect(replayed).toEqual(['What is the weather?', 'tool', 'stop']);
  expect(cassette.calls()).toHaveLength(2);
});

test('a form with a file matches whatever its boundary, and not with a changed byte', async () => {
  const server = await startServer(() => ({}));
  const upload =
    (last, name = 'a.bin') =>
    () => {
      const body = new FormData();
      body.set('title', 'Report');
      body.set('file', new Blob([new Uint8Array([0xff, 0xfe, last])]), name);
      return getJson(server.url, { method: 'POST', body });
    };
  const { cassette } = await recordAndReplay(server, upload(0));
  await expect(cassette.replay(upload(1))).rejects.toThrow('body[1].bytes');
  await expect(cassette.replay(upload(0, 'b.bin'))).rejects.toThrow('b.bin');
});

test('a redirect within a server that has moved keeps its credential', async () => {
  const start = () =>
    startServer((request, response) =>
      request.url === '/new'
        ? 'arrived'
        : response.writeHead(302, { location: `http://${request.headers.host}/new` }).end(),
    );
  const ask =
    ({ url }) =>
    () =>
      getJson(url, { headers: { authorization: 'Bearer k' } });
  const cassette = newCassette();
  await cassette.record(ask(await start()));
  expect(await cassette.replay(ask(await start()))).toBe('arrived');
});
