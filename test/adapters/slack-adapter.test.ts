import { expect, test } from 'vitest';
import { SlackAdapter } from '../../src/index.js';
import { startServer } from '../helpers/server.js';

const post = (webhook_url, params) => new SlackAdapter('slack', { webhook_url }).create('post_message', params, {});

test('post_message sends the text and blocks alone, and takes a reply that is not JSON', async () => {
  const { url, requests } = await startServer((_request, response) => response.end('ok'));
  const reply = await post(`${url}/services/T/B/x`, { text: 'Hi', blocks: [{ type: 'divider' }], other: 1 });

  expect(reply).toEqual({ status: 200, data: { ok: true } });
  expect(requests[0]).toMatchObject({ method: 'POST', url: '/services/T/B/x' });
  expect(String(requests[0].body)).toBe('{"text":"Hi","blocks":[{"type":"divider"}]}');
});

test('a failed post is not retryable, and its message never holds the URL', async () => {
  const { url } = await startServer((_request, response) => response.writeHead(500).end());
  const error = { code: 'ADAPTER_REQUEST_FAILED', retryable: false, message: 'Slack webhook returned HTTP 500' };
  await expect(post(url, { text: 'Hi' })).rejects.toMatchObject(error);

  const { message } = await post('no scheme/services/hush', { text: 'Hi' }).catch((thrown) => thrown);
  expect(message).toMatch(/^Slack webhook request failed: /);
  expect(message).not.toContain('hush');
});

test('a call that Slack could not take is never sent', async () => {
  const { url, requests } = await startServer(() => ({}));
  const adapter = new SlackAdapter('slack', { webhook_url: url });

  await expect(post(url, {})).rejects.toThrow('SlackAdapter: text is required for post_message');
  await expect(post(url, { text: 5 })).rejects.toMatchObject({ code: 'ADAPTER_VALIDATION_FAILED' });
  await expect(adapter.create('react', {}, {})).rejects.toThrow('SlackAdapter: unsupported operation: react');
  await expect(adapter.fetch('x', {}, {})).rejects.toThrow('SlackAdapter does not support fetch');
  await expect(adapter.update('x', {}, {})).rejects.toThrow('SlackAdapter does not support update');
  expect(requests).toEqual([]);
});
