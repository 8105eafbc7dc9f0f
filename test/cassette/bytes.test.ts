import { readFileSync } from 'node:fs';
import zlib from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { startServer } from '../helpers/server.js';
import { failureOf, newCassette, recordAndReplay, WAYS_IN } from './helpers.js';

const ALL_BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const SECRET = 'Zx81kqp0Lm3nB7vC5tRe';
const CODECS = {
  gzip: [zlib.gzipSync, zlib.gunzipSync],
  deflate: [zlib.deflateSync, zlib.inflateSync],
  br: [zlib.brotliCompressSync, zlib.brotliDecompressSync],
  'gzip, br': [
    (bytes) => zlib.brotliCompressSync(zlib.gzipSync(bytes)),
    (bytes) => zlib.gunzipSync(zlib.brotliDecompressSync(bytes)),
  ],
};

const serve = (body, headers = {}, status = 200) =>
  startServer((_, response) => response.writeHead(status, headers).end(body));

describe.each(Object.entries(WAYS_IN))('through %s', (way, send) => {
  test.each(Object.entries(CODECS))(
    'a chunked %s reply is readable, and its headers agree with its bytes',
    async (name, [pack, unpack]) => {
      const server = await serve(pack('{"a":1}'), { 'content-encoding': name });
      const { live, replayed, cassette } = await recordAndReplay(server, () => send(server.url));
      expect(cassette.calls()[0].response.body).toEqual({ json: { a: 1 } });
      expect(replayed.headers).toEqual(live.headers);
      for (const { bytes } of [live, replayed]) {
        expect(String(way.startsWith('fetch') ? bytes : unpack(bytes))).toBe('{"a":1}');
      }
    },
  );

  test.each([
    ['every byte', ALL_BYTES],
    ['the text 1f8b', '1f8b'],
    ['a gzip file that is not an encoding', zlib.gzipSync('archive')],
    ['JSON with its own spacing, digits and key order', '{ "b": 1.0, "2": 0, "1": 0 }\n'],
    ['a number too long for a double', '{"id":12345678901234567890}'],
    ['a byte-order mark', '\uFEFF{"a":1}'],
    ['mixed line endings', 'a\r\nb\n\n\u2028\0'],
    ['Latin-1', Buffer.from('café', 'latin1')],
    ['the key __proto__', '{"__proto__":{"a":1}}'],
    ['JSON null', 'null'],
    ['nothing', ''],
  ])('a reply of %s is not altered', async (_, body) => {
    const server = await serve(body, { 'content-length': Buffer.byteLength(body) });
    const { live, replayed } = await recordAndReplay(server, () => send(server.url));
    expect(replayed.bytes).toEqual(Buffer.from(body));
    expect(replayed).toEqual(live);
  });

  test('a reply keeps its layout and a true length once a secret is removed from it', async () => {
    const body = `{ "b": 1.0, "2": 0, "access_token": "${SECRET}" }\n`;
    const server = await serve(body, { 'content-length': body.length });
    const { replayed } = await recordAndReplay(server, () => send(server.url));
    expect(String(replayed.bytes)).toMatch(/^\{ "b": 1\.0, "2": 0, "access_token": "__\w+__" \}\n$/);
    expect(Number(replayed.headers['content-length'])).toBe(replayed.bytes.length);
  });

  test('an upload that differs in one invalid byte is not taken for the recorded one', async () => {
    const server = await startServer(() => ({}));
    const upload = (last) => () => send(server.url, { method: 'POST', body: Buffer.from([0xff, last]) });
    const { cassette } = await recordAndReplay(server, upload(0));
    await expect(cassette.replay(upload(1))).rejects.toThrow('was never recorded');
  });

  test('a compressed upload is compared by what it holds, and goes out as it was given', async () => {
    const server = await startServer(() => ({}));
    const upload = (level) => () =>
      send(server.url, {
        method: 'PUT',
        headers: { 'content-encoding': 'gzip' },
        body: zlib.gzipSync('aaaaaaaaaaaa', { level }),
      });
    const cassette = newCassette();
    await cassette.record(upload(0));
    expect(server.requests[0].body).toEqual(zlib.gzipSync('aaaaaaaaaaaa', { level: 0 }));
    expect((await cassette.replay(upload(9))).status).toBe(200);
  });

  test.each([
    ['HEAD', 200, { 'content-length': 5000, 'content-encoding': 'gzip' }],
    ['GET', 204, {}],
    ['GET', 205, { 'content-length': 0 }],
    ['GET', 304, { etag: '"a"' }],
    ['DELETE', 599, {}],
    ['GET', 999, {}],
    ['GET', 200, { 'set-cookie': ['a=1', 'b=2'], 'x-name': 'caf\xe9', constructor: 'x' }],
  ])('%s with status %i keeps its headers', async (method, status, headers) => {
    const server = await serve(undefined, headers, status);
    const { live, replayed } = await recordAndReplay(server, () => send(server.url, { method }));
    expect(live.status).toBe(status);
    expect(replayed).toEqual(live);
  });

  test('a zstd reply is cleaned or refused, and never stored as a blob', async () => {
    const text = Buffer.from(`{"access_token":"${SECRET}"}`);
    // A frame of one raw block, which needs no compressor to write.
    const frame = Buffer.concat([
      Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length]),
      Buffer.from([(text.length * 8 + 1) % 256, text.length >> 5, 0]),
      text,
    ]);
    const server = await serve(frame, { 'content-encoding': 'zstd' });
    const cassette = newCassette();
    const recording = cassette.record(() => send(server.url));
    if (zlib.zstdDecompressSync) {
      await recording;
      expect(cassette.calls()[0].response.body.json.access_token).toMatch(/^__/);
    } else {
      await expect(recording).rejects.toThrow(/compressed with zstd.*cannot read/);
      expect(cassette.exists()).toBe(false);
    }
  });
});

test.each([
  ['compact', '{"a":[1,2],"b":"x, y"}'],
  ['indented', '{\n  "a": [\n    1,\n    2\n  ],\n  "b": "x, y"\n}\n'],
  ['spaced', '{"a": [1, 2], "b": "x, y"}'],
])('%s JSON is stored as JSON', async (_, body) => {
  const server = await serve(body);
  const { replayed, cassette } = await recordAndReplay(server, () => WAYS_IN.fetch(server.url));
  expect(cassette.calls()[0].response.body.json).toEqual({ a: [1, 2], b: 'x, y' });
  expect(String(replayed.bytes)).toBe(body);
});

test('a small gzip reply that inflates past the limit is refused, and the old cassette survives', async () => {
  const bomb = Buffer.concat(Array(2000).fill(zlib.gzipSync(Buffer.alloc(2 ** 20))));
  const server = await startServer((request, response) =>
    request.url === '/bomb' ? response.writeHead(200, { 'content-encoding': 'gzip' }).end(bomb) : {},
  );
  const cassette = newCassette();
  await cassette.record(() => WAYS_IN.fetch(server.url));
  const before = readFileSync(cassette.file);
  let inflated = 0;
  const read = async () => {
    for await (const chunk of (await fetch(`${server.url}/bomb`)).body) inflated += chunk.length;
  };
  const error = await failureOf(cassette.record(read));
  expect(inflated).toBeLessThanOrEqual(64 * 2 ** 20);
  expect(error.message).toMatch(/\/bomb cannot be recorded.*one body, 64 MB/);
  expect(readFileSync(cassette.file)).toEqual(before);
});

test('an endless reply is stopped at the limit', async () => {
  const chunk = Buffer.alloc(2 ** 20);
  const server = await startServer((_, response) => {
    const more = () => response.write(chunk, (error) => error || more());
    more();
  });
  const drain = async () => (await fetch(server.url)).body.pipeTo(new WritableStream());
  await expect(newCassette().record(drain)).rejects.toThrow('one body, 64 MB');
});

test('a recording is stopped once it outgrows the limit for a cassette', async () => {
  const server = await serve(zlib.gzipSync(Buffer.alloc(60 * 2 ** 20)), { 'content-encoding': 'gzip' });
  const downloadForEver = async () => {
    for (;;) await WAYS_IN['node:http'](server.url);
  };
  await expect(newCassette().record(downloadForEver)).rejects.toThrow('a cassette, 256 MB');
  expect(server.requests).toHaveLength(5);
});

test('a reply that is not the gzip it claims to be is refused', async () => {
  const server = await serve('plain text', { 'content-encoding': 'gzip' });
  await expect(newCassette().record(() => WAYS_IN['node:http'](server.url))).rejects.toThrow('not the gzip data');
});

test('JSON nested past the limit is refused', async () => {
  const server = await serve(`${'['.repeat(201)}${']'.repeat(201)}`);
  await expect(newCassette().record(() => WAYS_IN.fetch(server.url))).rejects.toThrow('nesting limit, 200');
});

test("a JSON reply is read once, is the reader's own to change, and keeps its headers", async () => {
  const text = '{"__proto__":{"a":[1,null]},"toJSON":"x"}';
  const server = await startServer((_, response) => response.setHeader('content-type', 'application/json').end(text));
  const { live, replayed } = await recordAndReplay(server, async () => {
    const response = await fetch(server.url);
    const copy = response.clone();
    const first = await response.json();
    const printed = JSON.stringify(first);
    first.toJSON = 'changed';
    const again = await response.json().catch(({ name }) => name);
    return [printed, again, response.bodyUsed, response.headers.get('content-length'), await copy.text()];
  });

  expect(replayed).toEqual([text, 'TypeError', true, String(text.length), text]);
  expect(replayed).toEqual(live);
});
