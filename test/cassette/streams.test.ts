import { createServer, get, request as httpRequest } from 'node:http';
import { createSecureServer } from 'node:http2';
import { createServer as createHttpsServer, Agent as HttpsAgent } from 'node:https';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import axios from 'axios';
import { Agent, ProxyAgent, fetch as undiciFetch, request as undiciRequest } from 'undici';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startServer } from '../helpers/server.js';
import { getJson, listen, newCassette, newCertificate, nodeRequest, recordAndReplay, WAYS_IN } from './helpers.js';

const EVENTS = { 'content-type': 'text/event-stream' };
const OPEN_STREAM = {
  fetch: async (url) => (await fetch(url)).body,
  'node:http': (url) => new Promise((resolve) => get(url, resolve)),
  undici: async (url) => (await undiciRequest(url)).body,
};
const codeOf = (error) => error.cause?.code ?? error.code;

describe.each(Object.entries(OPEN_STREAM))('an event stream through %s', (_, open) => {
  test('that stays open does not hang the recording or the replay', async () => {
    const server = await startServer((_, response) => void response.writeHead(200, EVENTS).write('data: one\n\n'));
    const { replayed, cassette } = await recordAndReplay(server, async () => {
      for await (const chunk of await open(server.url)) return String(Buffer.from(chunk));
    });
    expect(replayed).toBe('data: one\n\n');
    expect(cassette.calls()[0]).toMatchObject({ abandoned: true, response: { body: { events: ['data: one\n\n'] } } });
  });

  test('that waits for the client does not deadlock, and gives whole events in their turn', async () => {
    const second = Buffer.from('data: 🎉\n\n');
    let stream = null;
    const server = await startServer(async (request, response) => {
      if (request.url === '/events') {
        stream = response.writeHead(200, EVENTS);
        stream.write('data: one\n\n');
        return undefined;
      }
      stream.write(second.subarray(0, 8));
      setTimeout(() => stream.end(second.subarray(8)), 20);
      return {};
    });
    const { replayed } = await recordAndReplay(server, async () => {
      const log = [];
      const reading = (async () => {
        for await (const chunk of await open(`${server.url}/events`)) log.push(String(Buffer.from(chunk)));
      })();
      await vi.waitUntil(() => log.length > 0);
      log.push('confirmed');
      await getJson(`${server.url}/confirm`);
      await reading;
      return log;
    });
    expect(replayed).toEqual(['data: one\n\n', 'confirmed', 'data: 🎉\n\n']);
  });

  test('that is cut off gives its events, and then the same error', async () => {
    const server = await startServer((_, response) => {
      response.writeHead(200, EVENTS).write('data: one\n\n');
      setTimeout(() => response.destroy(), 50);
    });
    const { live, replayed } = await recordAndReplay(server, async () => {
      const log = [];
      try {
        for await (const chunk of await open(server.url)) log.push(String(Buffer.from(chunk)));
      } catch (error) {
        log.push(codeOf(error));
      }
      return log;
    });
    expect(live).toEqual(['data: one\n\n', expect.stringMatching(/^[A-Z_]+$/)]);
    expect(replayed).toEqual(live);
  });

  test('finishes under fake timers without advancing them', async () => {
    const server = await startServer((request, response) =>
      request.url === '/json' ? { a: 1 } : response.writeHead(200, EVENTS).end('data: 1\n\ndata: 2\n\n'),
    );
    const read = async () => {
      let text = '';
      for (const path of ['/json', '/events']) {
        for await (const chunk of await open(server.url + path)) text += Buffer.from(chunk);
      }
      return text;
    };
    const cassette = newCassette();
    await cassette.record(read);
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    expect(await cassette.replay(read)).toBe('{"a":1}data: 1\n\ndata: 2\n\n');
  });
});

test('a stream that is left open and unread does not hold up the end', async () => {
  const server = await startServer((_, response) => void response.writeHead(200, EVENTS).write(': hello\n\n'));
  const { replayed } = await recordAndReplay(server, async () => (await fetch(server.url)).status);
  expect(replayed).toBe(200);
});

test('a replayed Response is used up, locked and cloned as a live one is', async () => {
  const server = await startServer((_, response) =>
    response.writeHead(200, { 'content-type': 'application/x-www-form-urlencoded' }).end('\uFEFFa=1'),
  );
  const attempt = (fn) =>
    Promise.resolve()
      .then(fn)
      .catch(({ name }) => name);
  const uses = [
    async (reply) => [
      reply.bodyUsed,
      await reply.text(),
      reply.bodyUsed,
      await attempt(() => reply.blob()),
      await attempt(() => reply.clone()),
    ],
    async (reply) => [
      Boolean(reply.body.getReader()),
      await attempt(() => reply.text()),
      await attempt(() => reply.clone()),
    ],
    async (reply) => [await attempt(() => reply.clone().json()), (await reply.blob()).type, reply.bodyUsed],
    async (reply) => [reply instanceof Response, (await new Response(reply.body, reply).arrayBuffer()).byteLength],
    async (reply) => [...(await reply.formData()).values()],
  ];
  const { live, replayed } = await recordAndReplay(server, async () => {
    const results = [];
    for (const use of uses) results.push(await use(await fetch(server.url)));
    return results;
  });
  expect(live[0]).toEqual([false, 'a=1', true, 'TypeError', 'TypeError']);
  expect(replayed).toEqual(live);
});

test('a stream of many events is given in full', async () => {
  const text = Array.from({ length: 20_000 }, (_, index) => `data: ${index}\n\n`).join('');
  const server = await startServer((_, response) => response.writeHead(200, EVENTS).end(text));
  const { replayed } = await recordAndReplay(server, async () => (await fetch(server.url)).text());
  expect(replayed === text).toBe(true);
});

test('a reply that is read only after the function has returned is recorded whole', async () => {
  const server = await startServer((_, response) => {
    response.write('first ');
    setTimeout(() => response.end('second'), 50);
  });
  const { live, replayed } = await recordAndReplay(server, () => fetch(server.url));
  expect([await live.text(), await replayed.clone().text()]).toEqual(['first second', 'first second']);
  expect(replayed.clone()).toMatchObject({ url: live.url, type: live.type, ok: true, statusText: 'OK' });
});

test.each([301, 302, 303, 307, 308])('a %i to another server keeps the final URL, method and body', async (status) => {
  const target = await startServer(({ method, body }) => ({ method, body: String(body) }));
  const first = await startServer((_, response) =>
    response.writeHead(status, { location: `${target.url}/there` }).end('moved'),
  );
  const post = async (redirect) => {
    const response = await fetch(first.url, { method: 'POST', body: 'hello', redirect });
    return [response.status, response.url, response.redirected, await response.text()];
  };
  const unrecorded = [await post('follow'), await post('manual')];
  const { live, replayed } = await recordAndReplay([first, target], async () => [
    await post('follow'),
    await post('manual'),
  ]);
  expect(live).toEqual(unrecorded);
  expect(replayed).toEqual(unrecorded);
});

describe.each(Object.entries(WAYS_IN))('a failure through %s', (_, send) => {
  const outcome = (url) =>
    send(url).then(
      ({ status }) => status,
      (error) => [error.name, error.message, codeOf(error)],
    );

  test('a socket reset between two replies is not lost', async () => {
    const server = await startServer((request) =>
      server.requests.length === 2 ? void request.socket.resetAndDestroy() : {},
    );
    const { live, replayed } = await recordAndReplay(server, async () => [
      await outcome(server.url),
      await outcome(server.url),
      await outcome(server.url),
    ]);
    expect(live).toEqual([200, [expect.any(String), expect.any(String), 'ECONNRESET'], 200]);
    expect(replayed).toEqual(live);
  });

  test('a refused connection replays as one', async () => {
    const server = await startServer(() => ({}));
    await server.stop();
    const { live, replayed } = await recordAndReplay([], () => outcome(server.url));
    expect(live[2]).toBe('ECONNREFUSED');
    expect(replayed).toEqual(live);
  });

  test('a body shorter than its length does not become a success', async () => {
    const server = await startServer((_, response) => {
      response.writeHead(200, { 'content-length': 100 }).write('short');
      setTimeout(() => response.destroy(), 30);
    });
    const { live, replayed } = await recordAndReplay(server, () => outcome(server.url));
    expect(live).toHaveLength(3);
    expect(replayed).toEqual(live);
  });

  test("a client's own time-out replays as one", async () => {
    const server = await startServer(() => {});
    const { live, replayed } = await recordAndReplay(server, () =>
      send(server.url, { signal: AbortSignal.timeout(150) }).catch((error) => error.name),
    );
    expect(live).toMatch(/TimeoutError|AbortError/);
    expect(replayed).toBe(live);
  });
});

test('a reply that came after the code stopped waiting is as late in replay', async () => {
  const server = await startServer(() => sleep(300, {}));
  const { live, replayed } = await recordAndReplay(server, () =>
    Promise.race([getJson(server.url), sleep(100, 'gave up')]),
  );
  expect([live, replayed]).toEqual(['gave up', 'gave up']);
});

test('a TLS server that offers HTTP/2 gives the same result as with no recorder', async () => {
  const { key, cert } = newCertificate();
  const server = await listen(
    createSecureServer({ key, cert, allowHTTP1: true }, (request, response) => response.end(request.httpVersion)),
  );
  const url = `https://127.0.0.1:${server.port}/`;
  const callAll = async () => [
    String((await nodeRequest(url, { ca: cert })).bytes),
    await (await fetch(url, { dispatcher: new Agent({ connect: { ca: cert } }) })).text(),
    await (await undiciFetch(url, { dispatcher: new Agent({ allowH2: true, connect: { ca: cert } }) })).text(),
    await nodeRequest(url).catch(codeOf),
  ];
  const unrecorded = await callAll();
  expect(unrecorded).toEqual(['1.1', '1.1', '2.0', 'DEPTH_ZERO_SELF_SIGNED_CERT']);
  const { live, replayed } = await recordAndReplay(server, callAll);
  expect([live, replayed]).toEqual([unrecorded, unrecorded]);
});

describe('a recording made through a proxy', () => {
  const PASSWORD = 'pr0xyPassw0rd81kqp';
  const credentials = `user:${PASSWORD}`;
  const viaAxios = (url, port, ca) =>
    axios
      .get(url, {
        httpsAgent: new HttpsAgent({ ca }),
        proxy: port
          ? { protocol: 'http', host: '127.0.0.1', port, auth: { username: 'user', password: PASSWORD } }
          : false,
      })
      .then(({ data }) => data);
  const viaTunnel = (url, port) =>
    getJson(url, port && { dispatcher: new ProxyAgent(`http://${credentials}@127.0.0.1:${port}`) });

  test.each([
    ['that forwards', viaAxios],
    ['that tunnels', viaTunnel],
    ['that tunnels TLS for node:https', viaAxios, 'https'],
  ])("%s stores the origin's URL, and replays without the proxy", async (_, call, protocol = 'http') => {
    const answer = (_request, response) => response.end('{"from":"origin"}');
    const { key, cert } = newCertificate();
    const origin = await listen(protocol === 'https' ? createHttpsServer({ key, cert }, answer) : createServer(answer));
    origin.url = `${protocol}://127.0.0.1:${origin.port}`;
    const seen = [];
    const proxy = await listen(
      createServer((request, response) => {
        seen.push(request.headers['proxy-authorization']);
        request.pipe(httpRequest(request.url, (reply) => reply.pipe(response)));
      }).on('connect', (request, socket) => {
        seen.push(request.headers['proxy-authorization']);
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
        socket.pipe(connect(new URL(origin.url).port, '127.0.0.1').on('error', () => {})).pipe(socket);
      }),
    );
    const cassette = newCassette();
    await cassette.record(() => call(`${origin.url}/a`, proxy.port, cert));
    await Promise.all([origin.stop(), proxy.stop()]);
    expect(seen).toEqual([`Basic ${btoa(credentials)}`]);
    expect(cassette.calls().map(({ request }) => request.url)).toEqual([`${origin.url}/a`]);
    expect(cassette.text()).not.toMatch(new RegExp(`${PASSWORD}|proxy-authorization`));
    expect(await cassette.replay(() => call(`${origin.url}/a`))).toEqual({ from: 'origin' });
  });
});
