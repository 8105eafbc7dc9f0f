import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { request as undiciRequest } from 'undici';
import { onTestFinished } from 'vitest';
import { withCassette } from '../../src/cassette/index.js';

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'realm-replay-cassette-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A cassette file for one test. */
export function newCassette(settings = {}) {
  const file = join(scratchFolder(), 'calls.json');
  return {
    file,
    record: (fn, options) => withCassette(file, fn, { ...settings, ...options, mode: 'record' }),
    replay: (fn, options) => withCassette(file, fn, { ...settings, ...options, mode: 'replay' }),
    exists: () => existsSync(file),
    text: () => readFileSync(file, 'utf8'),
    calls: () => JSON.parse(readFileSync(file, 'utf8')).calls,
  };
}

/** Records `fn`, stops the servers, and replays it. */
export async function recordAndReplay(servers, fn, settings) {
  const cassette = newCassette(settings);
  const live = await cassette.record(fn);
  for (const server of [servers].flat()) await server.stop();
  return { live, replayed: await cassette.replay(fn), cassette };
}

export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => error,
  );

export const getJson = async (url, init) => (await fetch(url, init)).json();

export const postJson = (url, value) =>
  getJson(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: typeof value === 'string' ? value : JSON.stringify(value),
  });

export function nodeRequest(url, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    const request = (url.startsWith('https:') ? https : http).request(url, options, (response) => {
      const { statusCode: status, headers } = response;
      buffer(response).then((bytes) => resolve({ status, headers, bytes }), reject);
    });
    request.on('error', reject).end(body);
  });
}

async function readResponse(response) {
  const headers = Object.fromEntries(response.headers);
  return { status: response.status, headers, bytes: Buffer.from(await response.arrayBuffer()) };
}

/** Each way in which a request is met, as `(url, { method, headers, body }) => ({ status, headers, bytes })`. */
export const WAYS_IN = {
  fetch: async (url, init) => readResponse(await fetch(url, init)),
  'fetch with a Request': async (url, init) => readResponse(await fetch(new Request(url, init))),
  'node:http': nodeRequest,
  async undici(url, init) {
    const { statusCode, headers, body } = await undiciRequest(url, init);
    return { status: statusCode, headers, bytes: Buffer.from(await body.arrayBuffer()) };
  },
};

/** A throwaway certificate for 127.0.0.1. */
export function newCertificate() {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratchFolder(), name));
  const words = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', [...words.split(' '), ...names, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  return { key: readFileSync(key), cert: readFileSync(cert) };
}

/** Starts any kind of server on a free loopback port, and counts its connections. */
export async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => sockets.add(socket.on('error', () => {})));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const stop = () =>
    new Promise((resolve) => {
      server.close(resolve);
      for (const socket of sockets) socket.destroy();
    });
  onTestFinished(stop);
  return { port: server.address().port, stop, sockets };
}
