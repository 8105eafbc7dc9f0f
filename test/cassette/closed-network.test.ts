import { exec, execFileSync, execSync, fork, spawn, spawnSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import { Agent, createServer as createHttpServer, get } from 'node:http';
import http2 from 'node:http2';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import tls from 'node:tls';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { Client, Pool, Agent as UndiciAgent, WebSocket } from 'undici';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startServer } from '../helpers/server.js';
import {
  failureOf,
  getJson,
  listen,
  newCassette,
  nodeRequest,
  recordAndReplay,
  scratchFolder,
  WAYS_IN,
} from './helpers.js';

const savedFetch = globalThis.fetch;

async function emptyCassette(settings) {
  const cassette = newCassette(settings);
  await cassette.record(() => {});
  return cassette;
}

/** Code that hides its failure. */
const quietly = (fn) => async () => {
  try {
    await fn();
  } catch {}
};

describe.each(['record', 'replay'])('in %s mode', (mode) => {
  test.each([
    ['a TCP socket', (port) => once(connect(port, '127.0.0.1').end('hello'), 'connect')],
    ['a TLS socket', (port) => once(tls.connect({ port, host: '127.0.0.1' }), 'secureConnect')],
    ['an HTTP/2 session', (port) => once(http2.connect(`http://127.0.0.1:${port}`), 'connect')],
    ['a WebSocket', (port) => once(new WebSocket(`ws://127.0.0.1:${port}`), 'error')],
    [
      'an upgrade',
      (port) => nodeRequest(`http://127.0.0.1:${port}`, { headers: { connection: 'upgrade', upgrade: 'x' } }),
    ],
  ])('%s is refused by name, and does not go live', async (_, open) => {
    const server = await listen(createServer());
    const { message } = await failureOf((await emptyCassette())[mode](quietly(() => open(server.port))));
    expect(message).toContain(`127.0.0.1:${server.port}`);
    expect(message).toContain("allowHosts: ['127.0.0.1']");
    expect(server.sockets.size).toBe(0);
  });

  test.each([
    ['spawn', () => spawn(process.execPath, ['-v']), 'node'],
    ['exec', () => promisify(exec)('A=1 echo hello'), 'echo'],
    ['fork', () => fork('absent.js'), 'node'],
    ['spawnSync', () => spawnSync('echo'), 'echo'],
    ['execSync', () => execSync('echo hello'), 'echo'],
    ['execFileSync', () => execFileSync('/bin/echo', ['hello']), 'echo'],
    ['a worker', () => new Worker('', { eval: true }), 'worker'],
  ])('%s is refused, with the setting that allows it', async (_, start, name) => {
    await expect((await emptyCassette())[mode](quietly(start))).rejects.toThrow(`allowPrograms: ['${name}']`);
  });

  test('allowed programs and hosts work', async () => {
    const server = await listen(createServer((socket) => socket.pipe(socket)));
    const cassette = await emptyCassette({
      allowPrograms: ['echo', 'worker'],
      allowHosts: [`localhost:${server.port}`],
    });
    const results = await cassette[mode](async () => [
      String(execSync('echo one')),
      (await promisify(exec)('echo two')).stdout,
      ...(await once(new Worker('', { eval: true }), 'exit')),
      String(await once(connect(server.port, '127.0.0.1').end('three'), 'data')),
    ]);
    expect(results).toEqual(['one\n', 'two\n', 0, 'three']);
  });
});

test.each([
  ['a fetch saved earlier', async (url) => (await savedFetch(url)).json()],
  [
    'a named import of node:http',
    (url) => new Promise((resolve) => get(url, (reply) => reply.on('data', (data) => resolve(JSON.parse(data))))),
  ],
  ["undici's Client", async (url) => (await new Client(url).request({ path: '/', method: 'GET' })).body.json()],
  ["undici's Pool", async (url) => (await new Pool(url).request({ path: '/', method: 'GET' })).body.json()],
])('%s is replayed while the server is still up', async (_, call) => {
  const server = await startServer(() => server.requests.length);
  const { replayed } = await recordAndReplay([], () => call(server.url));
  expect(replayed).toBe(1);
  expect(server.requests).toHaveLength(1);
});

test('a kept-alive HTTP socket is not reused in replay', async () => {
  const server = await startServer(() => ({}));
  const agent = new Agent({ keepAlive: true });
  await nodeRequest(server.url, { agent });
  await expect((await emptyCassette()).replay(() => nodeRequest(server.url, { agent }))).rejects.toThrow(
    'never recorded',
  );
  expect(server.requests).toHaveLength(1);
});

test('a socket that was opened earlier cannot be written to', async () => {
  const received = [];
  const server = await listen(createServer((socket) => socket.on('data', (data) => received.push(data))));
  const socket = connect(server.port, '127.0.0.1').on('error', () => {});
  await once(socket, 'connect');
  await expect((await emptyCassette()).replay(() => socket.end('hello'))).rejects.toThrow('an open connection');
  expect([socket.bytesWritten, received]).toEqual([0, []]);
});

test('an HTTP/2 session that was opened earlier cannot be used', async () => {
  const server = await listen(http2.createServer());
  const session = http2.connect(`http://127.0.0.1:${server.port}`).on('error', () => {});
  await once(session, 'connect');
  await expect((await emptyCassette()).replay(quietly(() => session.request()))).rejects.toThrow('an HTTP/2 request');
});

test('a local socket file is refused', async () => {
  const path = join(scratchFolder(), 'db.sock');
  const server = createServer().listen(path);
  onTestFinished(() => server.close());
  await expect((await emptyCassette()).replay(quietly(() => once(connect(path), 'connect')))).rejects.toThrow(path);
});

test('UDP and DNS are refused', async () => {
  const server = createSocket('udp4').bind(0, '127.0.0.1');
  const client = createSocket('udp4');
  onTestFinished(() => [server.close(), client.close()]);
  await once(server, 'listening');
  const { port } = server.address();
  const resolver = new Resolver({ timeout: 50, tries: 1 });
  resolver.setServers([`127.0.0.1:${port}`]);
  const cassette = await emptyCassette();
  await expect(cassette.replay(quietly(() => client.send('x', port, '127.0.0.1')))).rejects.toThrow(
    `UDP message to 127.0.0.1:${port}`,
  );
  await expect(cassette.replay(quietly(() => resolver.resolve4('a.test')))).rejects.toThrow('DNS look-up of a.test');
});

test('a server that the code starts can listen and answer', async () => {
  const cassette = await emptyCassette({ allowHosts: ['localhost'] });
  const reply = await cassette.replay(async () => {
    const server = await listen(createHttpServer((_, response) => response.end('hello')));
    return (await fetch(`http://127.0.0.1:${server.port}`)).text();
  });
  expect(reply).toBe('hello');
});

test.each(Object.entries(WAYS_IN))(
  'an app that was started earlier makes no live call for a request through %s',
  async (_, send) => {
    const service = await startServer(() => service.requests.length);
    const app = await listen(
      createHttpServer((request, response) => {
        request.resume().on('end', async () => response.end(`${await getJson(service.url)} ${crypto.randomUUID()}`));
      }),
    );
    const url = `http://127.0.0.1:${app.port}`;
    const visit = async () => String((await send(`${url}/chat?a=1`, { method: 'POST', body: 'hello' })).bytes);
    const { live, replayed } = await recordAndReplay([], visit, { allowHosts: [url] });
    expect(replayed).toBe(live);
    expect(service.requests).toHaveLength(1);
    expect(await visit()).toMatch(/^2 /);
  },
);

describe('a queue that was started before the cassette', () => {
  // A name that is not loopback, and yet leads only to the test's own server.
  const lookup = (_name, { all }, done) =>
    all ? done(null, [{ address: '127.0.0.1', family: 4 }]) : done(null, '127.0.0.1', 4);
  const named = (url) => url.replace('127.0.0.1', 'shop.test');
  const clients = {
    'node:http': (url) => nodeRequest(url, { lookup }),
    fetch: (url) => fetch(url, { dispatcher: new UndiciAgent({ connect: { lookup } }) }),
  };

  function startQueue() {
    const jobs = [];
    const timer = setInterval(() => jobs.shift()?.(), 1);
    onTestFinished(() => clearInterval(timer));
    return (job) => new Promise((resolve) => jobs.push(() => resolve(job())));
  }

  test.each(Object.entries(clients))('reaches no service with %s during a replay', async (_, send) => {
    const server = await startServer(() => ({}));
    const enqueue = startQueue();
    const job = () => enqueue(() => send(named(server.url)));
    const cassette = await emptyCassette();

    const error = await failureOf(cassette.replay(job));
    expect((error.cause ?? error).message).toMatch(/Refused a request to shop\.test from code outside any cassette/);
    expect((await cassette.replay(job, { ignore: ['shop.test'] })).status).toBe(204);
    expect(server.requests).toEqual([]);

    await cassette.replay(job, { allowHosts: ['shop.test'] });
    await cassette.replay(() => enqueue(() => send(server.url)));
    await job();
    expect(server.requests).toHaveLength(3);
  });

  test('does not close the network to a recording beside the replay', async () => {
    const server = await startServer(() => ({}));
    const [replayed, recorded] = [await emptyCassette(), newCassette()];
    const enqueue = startQueue();
    await replayed.replay(() => enqueue(() => recorded.record(() => clients['node:http'](named(server.url)))));
    expect(recorded.calls()).toHaveLength(1);
  });
});
