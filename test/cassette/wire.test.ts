import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { constants, createGzip, deflateRawSync, inflateRawSync } from 'node:zlib';
import axios from 'axios';
import { Pool } from 'undici';
import { expect, test } from 'vitest';
import { startServer } from '../helpers/server.js';
import { failureOf, newCassette, nodeRequest, postJson, recordAndReplay } from './helpers.js';

const LINES = ['{"n":1}\n', '{"n":2}\n'];

async function firstChunks(url, count) {
  const chunks = [];
  for await (const chunk of (await fetch(url)).body) if (chunks.push(String(Buffer.from(chunk))) === count) break;
  return chunks;
}

test.each(['application/x-ndjson', 'application/json'])('JSON lines sent as %s replay one by one', async (type) => {
  const server = await startServer((_, response) =>
    response.writeHead(200, { 'content-type': type }).end(LINES.join('')),
  );
  const { replayed } = await recordAndReplay(server, () => firstChunks(server.url, 3));
  expect(replayed).toEqual(LINES);
});

test.each([
  ['JSON lines', { 'content-type': 'application/x-ndjson' }, LINES],
  ['a log', { 'content-type': 'text/plain' }, ['one\n', 'two\n']],
  [
    'gzipped events',
    { 'content-type': 'text/event-stream', 'content-encoding': 'gzip' },
    ['data: 1\n\n', 'data: 2\n\n'],
  ],
])('a client that reads two chunks of %s, which stay open, does not hang', async (_, headers, pieces) => {
  let stream = null;
  const server = await startServer((_request, response) => {
    stream = response.writeHead(200, headers);
    if (headers['content-encoding']) {
      stream = createGzip({ flush: constants.Z_SYNC_FLUSH });
      stream.pipe(response);
    }
    stream.write(pieces[0]);
  });
  const cassette = newCassette();
  const read = (afterFirst) => async () => {
    const reader = (await fetch(server.url)).body.pipeThrough(new TextDecoderStream()).getReader();
    const first = await reader.read();
    afterFirst();
    const second = await reader.read();
    await reader.cancel();
    return [first.value, second.value];
  };
  await cassette.record(read(() => stream.write(pieces[1])));
  expect(await cassette.replay(read(() => {}))).toEqual(pieces);
});

test('raw deflate is still raw for a client that inflates for itself', async () => {
  const server = await startServer((_, response) =>
    response.writeHead(200, { 'content-encoding': 'deflate' }).end(deflateRawSync('hello')),
  );
  const { replayed } = await recordAndReplay(server, () => nodeRequest(server.url));
  expect(String(inflateRawSync(replayed.bytes))).toBe('hello');
});

test('a reset in the middle of a body gives axios the error that it gets with no recorder', async () => {
  let socket = null;
  const server = await startServer((request, response) => {
    socket = request.socket;
    response.write('part');
  });
  const download = async () => {
    const failure = failureOf(axios.get(server.url, { proxy: false, onDownloadProgress: () => reset() }));
    const { code, cause } = await failure;
    return [code, cause?.syscall];
  };
  const reset = () => socket.destroyed || socket.resetAndDestroy();
  const unrecorded = await download();
  const { live, replayed } = await recordAndReplay(server, download);
  expect([live, replayed]).toEqual([unrecorded, unrecorded]);
});

test('an Agent from an undici that is first imported inside the cassette is recorded', async () => {
  const server = await startServer(() => 'hello');
  const { file } = newCassette();
  const script = `import { withCassette } from 'realm-replay/cassette';
    console.log(await withCassette(${JSON.stringify(file)}, async () => {
      const { Agent, request } = await import('undici');
      return (await request('${server.url}', { dispatcher: new Agent() })).body.json();
    }, { mode: 'missing' }));`;
  const run = async () => (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script])).stdout;
  expect([await run(), await run()]).toEqual(['hello\n', 'hello\n']);
  expect(server.requests).toHaveLength(1);
});

test('closing a pool lets the calls that it was given finish', async () => {
  const server = await startServer(() => 'hello');
  const { live, replayed } = await recordAndReplay(server, async () => {
    const pool = new Pool(server.url);
    const [{ body }] = await Promise.all([pool.request({ path: '/', method: 'GET' }), pool.close()]);
    return body.json();
  });
  expect([live, replayed]).toEqual(['hello', 'hello']);
});

test('a change under a repeated JSON key is no false pass', async () => {
  const server = await startServer(() => 'ok');
  const post = (text) => () => postJson(server.url, text);
  const { cassette } = await recordAndReplay(server, post('{"a":1,"b":{"a":"\\":"},"a":2}'));
  expect(await cassette.replay(post('{"b":{"a":"\\":"},"a":1,"\\u0061" : 2}'))).toBe('ok');
  await expect(cassette.replay(post('{"a":3,"b":{"a":"\\":"},"a":2}'))).rejects.toThrow('body.a: 1 → 3');
  await expect(cassette.replay(post('{"b":{"a":"\\":"},"a":2}'))).rejects.toThrow('never recorded');
});

test('key order in uploaded JSON lines is no false alarm, but the order of the lines counts', async () => {
  const server = await startServer(() => 'ok');
  const post = (body) => async () =>
    (await fetch(server.url, { method: 'POST', headers: { 'content-type': 'application/x-ndjson' }, body })).json();
  const { cassette } = await recordAndReplay(server, post('{"a":1,"b":2}\n{"c":3}\n'));
  expect(await cassette.replay(post('{"b":2,"a":1}\n{"c":3}\n'))).toBe('ok');
  for (const changed of ['{"c":3}\n{"a":1,"b":2}\n', '{"a":1,"b":2}\n{"c":3}'])
    await expect(cassette.replay(post(changed))).rejects.toThrow('never recorded');
});

test("fetch's lower-case 'patch', which servers refuse, is no false pass", async () => {
  const server = await startServer(() => 'ok');
  const send = (method) => async () => (await fetch(server.url, { method })).status;
  const { cassette } = await recordAndReplay(server, send('PATCH'));
  await expect(cassette.replay(send('patch'))).rejects.toThrow('"PATCH" → "patch"');
});
