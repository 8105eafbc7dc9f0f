import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startServer } from '../helpers/server.js';
import { createFlow, fails, passes } from '../helpers/shop.js';

const TIMED_OUT = /timed out after 1000ms/;

/** One handler with a time limit. `get(ms)` gets a reply that takes so long. */
async function limitedFlow(seconds, body) {
  const server = await startServer(({ url }) => delay(Number(url.slice(1)), {}));
  const helpers = `const get = async (ms, init) => (await fetch('${server.url}/' + ms, init)).json();
    const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));`;
  const project = createFlow(
    { work: { handler: 'work', timeout_seconds: seconds } },
    { work: `${helpers} ${body}; return {};` },
  );
  const record = (...flags) => project.run(['record', 'flow', ...flags]);
  return { project, server, record, replay: () => project.run(['replay']) };
}

test('a step that timed out is not reused as a success, and is reused once it has the time', async () => {
  const { project, server, record } = await limitedFlow(1, 'await get(600); await sleep(600)');
  fails(await record(), 1, TIMED_OUT);

  fails(await record('--changed'), 1, TIMED_OUT);
  expect(server.requests).toHaveLength(2);

  project.edit('flow/workflow.yaml', 'timeout_seconds: 1', 'timeout_seconds: 10');
  passes(await record('--changed'));
  expect(server.requests).toHaveLength(2);
});

test('waits that replay cuts short count towards a lowered limit', async () => {
  const { project, record, replay } = await limitedFlow(9, 'await get(0); await sleep(1200); await get(1)');
  passes(await record());
  passes(await replay());

  project.edit('flow/workflow.yaml', 'timeout_seconds: 9', 'timeout_seconds: 1');

  fails(await replay(), 1, TIMED_OUT);
  fails(await record('--changed'), 1, TIMED_OUT);
});

test.each([
  ['polling', 'for (;;) { await get(0); await sleep(700); }'],
  ['a slow reply and a pause', 'await get(600); await sleep(600)'],
  ['computing before a call', 'for (const end = performance.now() + 1100; performance.now() < end; ); await get(20)'],
])('a time-out after %s is recorded, replayed and reused', async (_, body) => {
  const { server, record, replay } = await limitedFlow(1, body);
  passes(await record('--expect', 'failed'));
  await server.stop();

  passes(await replay());
  passes(await record('--changed'));
});

test('a call that is made after the time-out is still compared', async () => {
  const { project, record, replay } = await limitedFlow(1, 'await get(5000, { signal }).catch(() => get(1))');
  passes(await record('--expect', 'failed'));
  passes(await replay());

  project.edit('flow/handlers.js', 'get(1)', 'get(2)');

  fails(await replay(), 1, /\/2 was never recorded/);
});

test('a time-out that only the live run has is not saved, and the advice is to raise the limit', async () => {
  const slowOnce = `globalThis.slowUntil ??= performance.now() + 1100;
    while (performance.now() < globalThis.slowUntil);
    await sleep(20)`;
  const { record } = await limitedFlow(1, slowOnce);

  fails(await record('--expect', 'failed'), 1, /Raise its 'timeout_seconds'/);
});
