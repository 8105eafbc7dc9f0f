import { randomBytes, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fetch as undiciFetch } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { emptyCassette } from '../../src/cassette/cassette-file.js';
import { startReplay } from '../../src/cassette/player.js';
import { startServer } from '../helpers/server.js';
import { getJson, newCassette, nodeRequest, postJson, recordAndReplay, WAYS_IN } from './helpers.js';

const HOUR = 3_600_000;

test('a prompt with the time and a UUID is no false alarm, even with one more read of the clock', async () => {
  const server = await startServer(() => sleep(30, {}));
  const ask =
    (word, log = () => {}) =>
    async () => {
      const prompts = [];
      for (const turn of [1, 2]) {
        log();
        prompts.push([
          word,
          turn,
          Date.now(),
          new Date().toISOString(),
          Date(),
          randomUUID(),
          crypto.randomUUID(),
          Math.random(),
        ]);
        await postJson(server.url, prompts.at(-1));
      }
      return prompts;
    };
  const { live, cassette } = await recordAndReplay(server, ask('hello'));
  expect(live[1][2] - live[0][2]).toBeGreaterThan(0);
  expect(live[0][5]).toMatch(/^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
  expect(await cassette.replay(ask('hello', () => Date.now()))).toEqual(live);
  await expect(cassette.replay(ask('goodbye'))).rejects.toThrow('"hello" → "goodbye"');
});

test('each recording has fresh ids, and key material is never repeated', async () => {
  const draw = () => [randomUUID(), randomBytes(16).toString('hex'), crypto.getRandomValues(new Uint32Array(4)).join()];
  const [one, two] = [await recordAndReplay([], draw), await recordAndReplay([], draw)];
  expect(one.live[0]).not.toBe(two.live[0]);
  expect(one.replayed.map((value, index) => value === one.live[index])).toEqual([true, false, false]);
});

test('ids and times taken by concurrent chains stay with their chain', async () => {
  const server = await startServer(({ url }) => sleep(url === '/a' ? 80 : 0, {}));
  const chain = async (name) => {
    await getJson(`${server.url}/${name}`);
    const stamp = [name, randomUUID(), Date.now()];
    await postJson(server.url, stamp);
    return [...stamp, Date.now()];
  };
  const { live, replayed } = await recordAndReplay(server, () => Promise.all([chain('a'), chain('b')]));
  expect(replayed).toEqual(live);
});

test('a time read during a call does not depend on how long the call takes', async () => {
  const server = await startServer(() => sleep(100, {}));
  const { live, replayed } = await recordAndReplay(server, async () => {
    const reply = getJson(server.url);
    await sleep(10);
    const during = Date.now();
    await reply;
    return [during, Date.now()];
  });
  expect(replayed).toEqual(live);
});

test('timers move the clock, and a loop that spins until a deadline ends', async () => {
  const { live, replayed } = await recordAndReplay([], async () => {
    const start = Date.now();
    await new Promise((resolve) => setTimeout(resolve, 5));
    await sleep(7);
    const slept = Date.now() - start;
    while (Date.now() < start + 50);
    return slept;
  });
  expect([live, replayed]).toEqual([12, 12]);
});

test.each([
  ['a pause between polls', async (url, ms) => [await getJson(url), await sleep(ms), await getJson(url)]],
  [
    'a time-out signal',
    (url, ms) => getJson(`${url}/hang`, { signal: AbortSignal.timeout(ms) }).catch(({ name }) => name),
  ],
  ['a time-out race', (url, ms) => Promise.race([getJson(`${url}/hang`).catch(() => {}), sleep(ms, 'late')])],
])('%s takes no time in replay', async (_, code) => {
  const server = await startServer(({ url }) => (url === '/hang' ? undefined : {}));
  const cassette = newCassette();
  const live = await cassette.record(() => code(server.url, 123));
  // The same recording, had the wait been an hour long.
  writeFileSync(cassette.file, cassette.text().replace('"ms": 123', `"ms": ${HOUR}`));
  expect(await cassette.replay(() => code(server.url, HOUR))).toEqual(live);
});

test('a time-out that never ran out while recording does not in replay', async () => {
  const server = await startServer(() => ({}));
  const { replayed } = await recordAndReplay(server, async () => {
    const signal = AbortSignal.timeout(HOUR);
    await nodeRequest(server.url, { signal });
    await sleep(40);
    await nodeRequest(server.url, { signal });
    return signal.aborted;
  });
  expect(replayed).toBe(false);
});

test('nothing about time or chance is stored for code that uses neither', async () => {
  const server = await startServer(() => ({}));
  const { cassette } = await recordAndReplay(server, async () => [
    await postJson(server.url, 1),
    await (await undiciFetch(server.url)).text(),
    await nodeRequest(server.url),
  ]);
  expect(cassette.text()).not.toMatch(/scopes|clock/);
});

test("a test's fake time wins, and the recorded time is back afterwards", async () => {
  const cassette = newCassette();
  const recorded = await cassette.record(() => new Date());
  vi.useFakeTimers({ now: 5 });
  onTestFinished(() => vi.useRealTimers());
  expect(await cassette.replay(() => Date.now())).toBe(5);
  vi.useRealTimers();
  await sleep(5);
  expect(await cassette.replay(() => new Date())).toEqual(recorded);
  expect(Date.now()).toBeGreaterThan(recorded.getTime());
  expect(recorded.constructor).toBe(Date);
});

test.each(Object.entries(WAYS_IN))('a race through %s has the same winner in replay', async (_, send) => {
  const server = await startServer(({ url }) => sleep(url === '/slow' ? 200 : 0, url));
  const { replayed } = await recordAndReplay(server, () =>
    Promise.race(['/slow', '/quick'].map((path) => send(server.url + path))),
  );
  expect(String(replayed.bytes)).toBe('"/quick"');
});

test.each([
  ['chunked', {}],
  ['of a stated length', { 'content-length': 2 }],
])('a body %s that lost to a timer loses again', async (_, headers) => {
  const server = await startServer(async (_request, response) => {
    response.writeHead(200, headers).write('a');
    response.end(await sleep(300, 'b'));
  });
  const { live, replayed } = await recordAndReplay(server, async () =>
    Promise.race([(await fetch(server.url)).text(), sleep(30, 'late')]),
  );
  expect([live, replayed]).toEqual(['late', 'late']);
});

test('code with no recording sees time pass while it calls a local server', async () => {
  const server = await startServer(() => sleep(10, {}));
  const player = await startReplay(emptyCassette(), { allowLoopback: true });
  const [before, after] = await player.run({}, async () => [Date.now(), await getJson(server.url).then(Date.now)]);
  expect(after).toBeGreaterThan(before);
  expect(await player.finish()).toEqual([]);
});

test('recording again rewrites nothing for a time or random value that reaches no call', async () => {
  const server = await startServer(() => sleep(5, {}));
  const cassette = newCassette();
  const timed = (send) => async () => [Math.random(), await postJson(server.url, send()), Date.now()];
  await cassette.record(() => postJson(server.url, 1));
  const first = await cassette.record(timed(() => 1));
  await cassette.record(timed(() => 1));
  expect(await cassette.replay(timed(() => 1))).toEqual(first);

  await cassette.record(timed(Date.now));
  const last = await cassette.record(timed(Date.now));
  expect(await cassette.replay(timed(Date.now))).toEqual(last);
});
