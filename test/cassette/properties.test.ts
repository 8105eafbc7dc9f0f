import { isDeepStrictEqual } from 'node:util';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCassette, serializeCassette } from '../../src/cassette/cassette-file.js';
import { exchangeOf, storeExchange } from '../../src/cassette/messages.js';
import { startReplay } from '../../src/cassette/player.js';
import { UserError } from '../../src/support/user-error.js';
import { startServer } from '../helpers/server.js';
import { newCassette, WAYS_IN } from './helpers.js';

const seed = 20_270_104;
const jsonText = fc
  .tuple(fc.jsonValue(), fc.constantFrom(0, 2, '\t'), fc.constantFrom('', '\n', '\r\n'))
  .map(([value, indent, end]) => JSON.stringify(value, null, indent) + end);
const pieces = fc
  .array(fc.constantFrom('data: ', '\n', '\r', '\n\n', '{', '}', '"', '\\', ', ', '1.0', '🎉', '\0', '--b', '%FF', '='))
  .map((list) => list.join(''));
const body = fc
  .oneof(fc.uint8Array(), fc.string({ unit: 'binary' }), jsonText, pieces)
  .map((content) => Buffer.from(content));
const type = fc.constantFrom(
  'application/json',
  'text/event-stream',
  'text/plain',
  'multipart/form-data; boundary=b',
  'application/x-www-form-urlencoded',
);
const extraHeaders = fc.dictionary(fc.stringMatching(/^x-[b-d]{1,6}$/), fc.stringMatching(/^[!-~\xa1-\xff]{1,12}$/), {
  maxKeys: 3,
});

const exchange = (sent, received, contentType) => {
  const headers = [['content-type', contentType]];
  return {
    request: { method: 'POST', url: 'http://127.0.0.1:1/', headers, body: sent },
    response: { status: 200, statusText: 'OK', headers, body: received },
  };
};

test('any body comes back from the file with its exact bytes', () => {
  const property = fc.property(body, body, type, (...parts) => {
    const text = serializeCassette({ format: 1, calls: [storeExchange(exchange(...parts))] });
    expect(exchangeOf(parseCassette(text, 'a.json').calls[0])).toEqual(exchange(...parts));
  });
  fc.assert(property, { seed, numRuns: 1000 });
});

test.each(Object.entries(WAYS_IN))('any body and headers replay exactly through %s', async (way, send) => {
  const cases = fc.sample(fc.record({ sent: body, received: body, type, extraHeaders, isPacked: fc.boolean() }), {
    seed,
    numRuns: 100,
  });
  const server = await startServer(({ url }, response) => {
    const { received, type, extraHeaders, isPacked } = cases[url.slice(1)];
    response.writeHead(200, { ...extraHeaders, 'content-type': type, ...(isPacked && { 'content-encoding': 'gzip' }) });
    return response.end(isPacked ? gzipSync(received) : received);
  });
  const sendAll = async () => {
    const replies = [];
    for (const [index, { sent, type }] of cases.entries()) {
      replies.push(
        await send(`${server.url}/${index}`, { method: 'POST', headers: { 'content-type': type }, body: sent }),
      );
    }
    return replies;
  };
  const cassette = newCassette();
  const live = await cassette.record(sendAll);
  await server.stop();
  expect(await cassette.replay(sendAll), way).toEqual(live);
});

test('two requests match exactly when they mean the same', async () => {
  const leaf = fc.constantFrom(null, true, 0, 1, '1', '', 'a', 'null');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      leaf,
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('a', 'b', '__proto__'), tie('value')),
    ),
  }));
  const reversed = (_, item) =>
    item?.constructor === Object ? Object.fromEntries(Object.entries(item).reverse()) : item;
  const pair = fc.oneof(
    fc.tuple(value, value),
    value.map((same) => [same, same]),
  );
  const property = fc.asyncProperty(pair, async (values) => {
    const [recorded, sent] = [JSON.stringify(values[0]), JSON.stringify(values[1], reversed, 1)];
    const call = storeExchange(exchange(Buffer.from(recorded), Buffer.from('1'), 'application/json'));
    const player = await startReplay({ format: 1, calls: [call] });
    const init = { method: 'POST', headers: call.request.headers, body: sent };
    await player.run({}, () => fetch(server.url, init).catch(() => {}));
    expect((await player.finish()).length === 0).toBe(isDeepStrictEqual(JSON.parse(recorded), JSON.parse(sent)));
  });
  const server = await startServer(() => ({}));
  await fc.assert(property, { seed, numRuns: 300 });
});

test('a damaged cassette gives a cassette or a clear error', () => {
  const text = serializeCassette({
    format: 1,
    calls: [storeExchange(exchange(Buffer.from([0xff]), Buffer.from('{"a":1}'), 'a/b'))],
  });
  const property = fc.property(fc.nat(text.length), fc.nat(20), pieces, (at, length, filler) => {
    try {
      parseCassette(text.slice(0, at) + filler + text.slice(at + length), 'a.json').calls.map(exchangeOf);
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
      expect(error.message).toMatch(/^a\.json:\d+: /);
    }
  });
  fc.assert(property, { seed, numRuns: 1000 });
});
