import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { importCassette } from '../../../src/cassette/import/import-cassette.js';
import { withCassette } from '../../../src/cassette/index.js';
import { CORPUS, createProject } from '../../helpers/project.js';

const folder = join(CORPUS ?? '', 'cassettes');
const names = CORPUS ? readdirSync(folder).filter((name) => /\.(?:har|json|ya?ml)$/.test(name)) : [];

/** Reads a file apart from the importers, so that they are not checked against themselves. */
function callsIn(name) {
  const data = parse(readFileSync(join(folder, name), 'utf8').replaceAll(' !binary ', ' !!binary '));
  const plain = (body) => (body[0] === 0x1f ? gunzipSync(body) : Buffer.from(body));
  const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
  if (data.log) {
    return data.log.entries.map(({ request: { method, url, postData }, response: { status, content } }) => {
      const reply = content._file ? readFileSync(join(folder, content._file)) : Buffer.from(content.text);
      return { method, url, body: postData?.text, status, reply };
    });
  }
  if (Array.isArray(data)) {
    return data.map(({ method, scope, path, body, status, response, responseIsBinary }) => {
      const unzipped = Array.isArray(response) ? gunzipSync(Buffer.from(response.join(''), 'hex')) : text(response);
      const reply = responseIsBinary ? Buffer.from(response, 'hex') : Buffer.from(unzipped);
      return { method, url: scope + path, body: text(body) || undefined, status, reply };
    });
  }
  return (data.interactions ?? data.http_interactions).map(({ request: { method, uri, body }, response }) => {
    return {
      method,
      url: uri,
      body: body.string ?? body,
      status: response.status.code,
      reply: plain(response.body.string),
    };
  });
}

async function replay(name, fn) {
  const calls = callsIn(name);
  const imported = await importCassette(join(folder, name), createProject().path('cassette.json'));
  expect(imported).toMatchObject({ calls: calls.length, warnings: [] });
  await withCassette(imported.out, async () => {
    for (const call of calls) await fn(call);
  });
}

describe.skipIf(!CORPUS)('real cassettes (needs REALM_REPLAY_CORPUS)', () => {
  test('there are some', () => expect(names.length).toBeGreaterThan(10));

  test.each(names)('%s replays its own requests', (name) =>
    replay(name, async ({ method, url, body, status, reply }) => {
      const headers = { authorization: 'Bearer any', ...(body && { 'content-type': 'application/json' }) };
      const response = await fetch(url, { method: method.toUpperCase(), headers, body, redirect: 'manual' });
      expect(response.status).toBe(status);
      expect(Buffer.from(await response.arrayBuffer()).toString('latin1')).toBe(reply.toString('latin1'));
    }),
  );

  test.each(names.filter((name) => /openai|anthropic|together/.test(name)))('%s replays through the SDK', (name) =>
    replay(name, async ({ url, body, reply }) => {
      const params = JSON.parse(body);
      const baseURL = new URL(url).origin;
      const answer = name.includes('anthropic')
        ? await new Anthropic({ apiKey: 'any', baseURL }).messages.create(params)
        : await new OpenAI({ apiKey: 'any', baseURL: `${baseURL}/v1` }).chat.completions.create(params);
      if (!params.stream) return expect(answer).toEqual(JSON.parse(reply));
      const recorded = [...reply.toString().matchAll(/^data: (\{.*)/gm)].map(([, data]) => JSON.parse(data));
      const events = [];
      for await (const event of answer) events.push(event);
      expect(events).toEqual(recorded.filter((event) => event.type !== 'ping'));
    }),
  );
});
