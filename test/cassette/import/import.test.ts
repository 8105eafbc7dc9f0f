import { existsSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { readCassette } from '../../../src/cassette/cassette-file.js';
import { importCassette } from '../../../src/cassette/import/import-cassette.js';
import { withCassette } from '../../../src/cassette/index.js';
import { createProject } from '../../helpers/project.js';
import { harEntry, harOf, interaction, nockOf, REPLY, REQUEST, SAMPLES, SECRET, URL_OF_CALL } from './samples.js';

const send = (body = REQUEST) =>
  fetch(`${URL_OF_CALL}dummy`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: 'Bearer only-in-the-new-code' },
    body,
  });

async function importText(text, files = {}) {
  const project = createProject({ 'old/calls.txt': text, ...files });
  return { project, ...(await importCassette(project.path('old/calls.txt'))) };
}

test.each(Object.entries(SAMPLES))('a call recorded by %s replays, without its secret', async (_, text) => {
  const { project, out, calls, warnings } = await importText(`\uFEFF${text.replaceAll('\n', '\r\n')}`);
  expect({ out, calls, warnings }).toEqual({ out: project.path('old/calls.cassette.json'), calls: 1, warnings: [] });
  expect(project.read('old/calls.cassette.json')).not.toContain(SECRET);
  await withCassette(out, async () => {
    const response = await send();
    const body = await response.text();
    expect([response.status, body]).toEqual([201, REPLY.replace(SECRET, '__redacted_api_key__')]);
    expect(response.headers.get('content-length')).toBe(String(Buffer.byteLength(body)));
  });
  await expect(withCassette(out, () => send('{"item":"coffee"}'))).rejects.toThrow('coffee');
});

test.each([
  ['a HAR', harOf(harEntry(undefined, { postData: undefined, bodySize: 14 }))],
  ['a HAR with no text', harOf(harEntry(undefined, { postData: { mimeType: 'application/json', params: [] } }))],
  ['nock', nockOf({ body: undefined })],
  ['vcrpy', stringify({ interactions: [interaction(null, { body: { string: REPLY } })] })],
  [
    'vcrpy with a stream',
    stringify({ interactions: [interaction('STREAM', { body: { string: REPLY } })] }).replace(
      'STREAM',
      '!!python/object/new:_io.BytesIO { state: !!python/tuple [a, 0] }',
    ),
  ],
])('a request body that %s lacks is reported and matches nothing', async (_, text) => {
  const { out, warnings } = await importText(text);
  expect(warnings).toEqual([expect.stringMatching(/call 1 \(POST https:\/\/api.test\/orders\).*request's body/i)]);
  await expect(withCassette(out, () => send())).rejects.toThrow();
  await expect(withCassette(out, () => send(''))).rejects.toThrow();
});

test('calls that cannot be replayed are left out and reported, and a failure stays a failure', async () => {
  const { out, calls, warnings } = await importText(
    harOf(
      harEntry({ size: 40 }),
      harEntry({}, { url: 'data:text/plain,hi' }),
      harEntry({}, {}, { status: 0, _error: 'net::ERR_CONNECTION_RESET' }),
    ),
  );
  expect(calls).toBe(1);
  expect(warnings).toEqual([expect.stringContaining("reply's body"), expect.stringContaining('not a plain HTTP call')]);
  await withCassette(out, () => expect(send()).rejects.toThrow('fetch failed'));
});

test("identical requests keep Polly's order, and form fields become a body", async () => {
  const postData = { mimeType: 'application/x-www-form-urlencoded', params: [{ name: 'q', value: 'a b' }] };
  const entry = (text, _order) => ({ ...harEntry({ text }, { postData }), _order });
  const { out } = await importText(harOf(entry('done', 1), entry('pending', 0)));
  const ask = async () =>
    (await fetch(URL_OF_CALL, { method: 'POST', body: new URLSearchParams({ q: 'a b' }) })).text();
  expect(await withCassette(out, async () => [await ask(), await ask()])).toEqual(['pending', 'done']);
});

test("a body's file is read from the HAR's folder and from nowhere else", async () => {
  const { out } = await importText(harOf(harEntry({ _file: 'body.bin' })), { 'old/body.bin': 'beside' });
  expect(await withCassette(out, async () => (await send()).text())).toBe('beside');
  await expect(importText(harOf(harEntry({ _file: '../package.json' })))).rejects.toThrow("outside the HAR's folder");
  await expect(importText(harOf(harEntry({ _file: 'gone.bin' })))).rejects.toThrow('"gone.bin" cannot be read');
});

test.each([
  ['an unknown file', '{"hello":1}', /calls.txt:1: This is not a recording in a known format/],
  ['an empty file', '', /known format/],
  ['our own cassette', '{"format":1,"calls":[]}', /already a realm-replay cassette/],
  ['a file cut short', SAMPLES.Polly.slice(0, 200), /calls.txt:\d+: .*cut short/],
  ['a conflict', `<<<<<<< ours\n${SAMPLES.vcrpy}`, /conflict markers/],
  [
    'a wrong field',
    harOf(harEntry({}, {}, { status: 'ok' })),
    /calls.txt:20: 'log.entries\[0\].response.status' must be/,
  ],
  ['a broken URL', harOf(harEntry({}, { url: '/orders' })), /calls.txt:4: Call 1 cannot be imported. Its URL/],
  ['broken gzip', nockOf({ response: ['1f8b0800'] }), /not the gzip data/],
  ['gzip that inflates too far', nockOf({ response: [gzipSync(Buffer.alloc(65 << 20)).toString('hex')] }), /64 MB/],
])('%s is refused with its place, and nothing is written', async (_, text, message) => {
  const project = createProject({ 'calls.txt': text });
  await expect(importCassette(project.path('calls.txt'))).rejects.toThrow(message);
  expect(existsSync(project.path('calls.cassette.json'))).toBe(false);
});

test('neither the original nor an earlier cassette is overwritten by accident', async () => {
  const { project, out } = await importText(SAMPLES.nock);
  const original = project.path('old/calls.txt');
  await expect(importCassette(original)).rejects.toThrow('already exists');
  await expect(importCassette(original, original)).rejects.toThrow('the file to import');
  expect(await importCassette(original, out)).toMatchObject({ calls: 1 });
  expect(project.read('old/calls.txt')).toBe(SAMPLES.nock);
});

test("the command applies the project's redact rules", async () => {
  const project = createProject({ 'calls.har': SAMPLES.Polly, 'realm-replay.yaml': 'redact: [{ path: item }]' });
  expect(await project.run(['import', 'calls.har'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 call'),
  });
  expect(project.read('calls.cassette.json')).toContain('"item": "__redacted_item__"');
});

test('a damaged file gives a valid cassette or a plain message', async () => {
  const project = createProject();
  const junk = fc.oneof(
    fc.constantFrom('', 'null', '[]', '{}', '-1', '"é\\n"', 'true', '"__proto__"'),
    fc.json({ maxDepth: 1 }),
  );
  const check = async (sample, place, text) => {
    const values = [...sample.matchAll(/"[^"\n]*"|(?<=: |- )[^\n"[{]+|\[[^[\]]*\]|\{[^{}]*\}/g)];
    const { 0: value, index } = values[place % values.length];
    project.write({ in: sample.slice(0, index) + text + sample.slice(index + value.length) });
    const outcome = await importCassette(project.path('in'), project.path('out.json')).catch((error) => error);
    if (outcome instanceof Error) expect(outcome.stack).toMatch(/^UserError: .*\bin\b/);
    else expect(readCassette(outcome.out).calls).toHaveLength(outcome.calls);
  };
  await fc.assert(fc.asyncProperty(fc.constantFrom(...Object.values(SAMPLES)), fc.nat(), junk, check), {
    seed: 5,
    numRuns: 600,
  });
});

test('a secret goes from a HAR body that is still compressed, and when only a call that is left out shows it', async () => {
  const get = (path, headers, content) => ({
    request: { method: 'GET', url: `https://api.test/${path}` },
    response: { status: 200, headers: [headers], content },
  });
  const text = gzipSync(`Hello ${SECRET}`).toString('base64');
  const { out } = await importText(
    harOf(
      get('login', { name: 'set-cookie', value: `sid=${SECRET}` }, { size: 5 }),
      get('me', { name: 'content-encoding', value: 'gzip' }, { text, encoding: 'base64' }),
    ),
  );
  expect(readCassette(out).calls[0].response.body).toEqual({ text: 'Hello __redacted_cookie_sid__' });
});

test("nock's form body may be a map", async () => {
  const reqheaders = { 'content-type': 'application/x-www-form-urlencoded' };
  const { out } = await importText(nockOf({ body: { item: 'green tea' }, reqheaders }));
  expect(readCassette(out).calls[0].request.body).toEqual({ text: 'item=green%20tea' });
});

test('a message about a broken file quotes none of its text', async () => {
  const error = await importText(nockOf({ reqheaders: `authorization: ${SECRET}` })).catch((thrown) => thrown);
  expect(error.message).toContain('must be a map or null, but it is text.');
  expect(error.message).not.toContain(SECRET);
});
