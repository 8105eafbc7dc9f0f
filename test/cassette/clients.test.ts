import { randomUUID } from 'node:crypto';
import { createServer } from 'node:https';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { Octokit } from '@octokit/rest';
import { generateText, stepCountIs, streamText, tool } from 'ai';
import axios from 'axios';
import got from 'got';
import OpenAI, { toFile } from 'openai';
import * as undici from 'undici';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { startServer } from '../helpers/server.js';
import { listen, newCertificate, nodeRequest, recordAndReplay } from './helpers.js';
import { startModelStandIn } from './model-stand-in.js';

const KEY = 'sk-Zx81kqp0Lm3nB7vC5tReQw9e8r7t';
const ANSWER = 'It is sunny ☀️';
const question = [{ role: 'user', content: 'What is the weather?' }];

async function expectBothTimes(server, fn, expected) {
  const { live, replayed, cassette } = await recordAndReplay(server, fn);
  expect(live).toEqual(expected);
  expect(replayed).toEqual(expected);
  expect(cassette.text()).not.toContain(KEY);
}

/** Redirects `/old`, fails `/flaky` once, never answers `/hang`, and echoes all else in gzip. */
function startService() {
  let failures = 1;
  return startServer(({ url, body }, response) => {
    if (url === '/hang') return undefined;
    if (url === '/old') return response.writeHead(307, { location: '/new' }).end();
    if (url === '/flaky' && failures-- > 0) return response.writeHead(503).end();
    response.writeHead(200, { 'content-type': 'application/json', 'content-encoding': 'gzip' });
    return response.end(gzipSync(JSON.stringify({ url, size: body.length })));
  });
}

function formWithFile(Form = FormData) {
  const form = new Form();
  form.set('file', new Blob([new Uint8Array([0xff, 0])]), 'a.bin');
  return form;
}

test('node:https, with 100-continue and a chunked upload', async () => {
  const { key, cert } = newCertificate();
  const server = await listen(createServer({ key, cert }, (request, response) => request.pipe(response)));
  const options = { ca: cert, method: 'POST', auth: `me:${KEY}`, headers: { expect: '100-continue' }, body: 'hello' };
  await expectBothTimes(
    server,
    async () => String((await nodeRequest(`https://127.0.0.1:${server.port}`, options)).bytes),
    'hello',
  );
});

test('axios, with a redirect, an upload, a stream and a time-out', async () => {
  const server = await startService();
  const api = axios.create({ baseURL: server.url, headers: { authorization: `Bearer ${KEY}` } });
  await expectBothTimes(
    server,
    async () => [
      (await api.post('/old', { a: 1 })).data,
      (await api.post('/form', formWithFile())).data.url,
      (await api.put('/stream', Readable.from(['a', 'b']))).data,
      await api.get('/flaky').catch(({ status }) => status),
      await api.get('/hang', { timeout: 100 }).catch(({ code }) => code),
    ],
    [{ url: '/new', size: 7 }, '/form', { url: '/stream', size: 2 }, 503, 'ECONNABORTED'],
  );
});

test('got, with a redirect, a retry and a time-out', async () => {
  const server = await startService();
  const api = got.extend({ prefixUrl: server.url, retry: { backoffLimit: 50, noise: 10 } });
  await expectBothTimes(
    server,
    async () => [
      await api.post('old', { json: { a: 1 } }).json(),
      (await api.get('flaky')).retryCount,
      await api.get('hang', { timeout: { request: 100 }, retry: { limit: 0 } }).catch(({ code }) => code),
    ],
    [{ url: '/new', size: 7 }, 1, 'ETIMEDOUT'],
  );
});

test('the undici package, with its fetch, forms, queries and interceptors', async () => {
  const server = await startService();
  const { redirect, retry, decompress } = undici.interceptors;
  const composed = () =>
    new undici.Agent().compose(redirect({ maxRedirections: 1 }), retry({ minTimeout: 30 }), decompress());
  const urlOf = async (path, options) =>
    (await (await undici.request(server.url + path, { dispatcher: composed(), ...options })).body.json()).url;
  await expectBothTimes(
    server,
    async () => [
      await (await undici.fetch(`${server.url}/old`, { method: 'POST', body: 'abc' })).json(),
      await urlOf('/old'),
      await urlOf('/flaky'),
      await urlOf('/find', { query: { q: 'a b' } }),
      await urlOf('/form', { method: 'POST', body: formWithFile(undici.FormData) }),
    ],
    [{ url: '/new', size: 3 }, '/new', '/flaky', '/find?q=a%20b', '/form'],
  );
});

test('Octokit, across pages', async () => {
  const server = await startServer(({ url }, response) => {
    if (!url.includes('page=2')) response.setHeader('link', `<${server.url}${url}?page=2>; rel="next"`);
    return [{ number: server.requests.length }];
  });
  const list = () => new Octokit({ baseUrl: server.url, auth: KEY }).paginate('GET /repos/o/r/issues');
  await expectBothTimes(server, list, [{ number: 1 }, { number: 2 }]);
});

describe.each([false, true])('with stream: %s', (stream) => {
  test('openai, in a tool loop', async () => {
    const server = await startModelStandIn();
    const weather = { name: 'weather', description: 'Looks outside', parameters: {}, function: () => 'sunny' };
    const ask = () =>
      new OpenAI({ baseURL: server.url, apiKey: KEY }).chat.completions
        .runTools({ model: 'stand-in', messages: question, stream, tools: [{ type: 'function', function: weather }] })
        .finalContent();
    await expectBothTimes(server, ask, ANSWER);
    expect(server.requests).toHaveLength(2);
  });

  test('@anthropic-ai/sdk, in a tool loop', async () => {
    const server = await startModelStandIn();
    const ask = async () => {
      const { messages: api } = new Anthropic({ baseURL: server.url, apiKey: KEY });
      const tools = [{ name: 'weather', input_schema: { type: 'object' } }];
      const send = (messages) => {
        const params = { model: 'stand-in', max_tokens: 50, tools, messages };
        return stream ? api.stream(params).finalMessage() : api.create(params);
      };
      const { content } = await send(question);
      const result = { type: 'tool_result', tool_use_id: content[0].id, content: 'sunny' };
      return (await send([...question, { role: 'assistant', content }, { role: 'user', content: [result] }])).content[0]
        .text;
    };
    await expectBothTimes(server, ask, ANSWER);
  });

  test.each([
    ['OpenAI', (settings) => createOpenAI(settings).chat('stand-in')],
    ['Anthropic', (settings) => createAnthropic(settings)('stand-in')],
  ])('ai with its %s provider, in a tool loop', async (_, modelFor) => {
    const server = await startModelStandIn();
    const tools = { weather: tool({ inputSchema: z.object({ city: z.string() }), execute: () => 'sunny' }) };
    const ask = async () => {
      const model = modelFor({ baseURL: server.url, apiKey: KEY });
      const params = { model, messages: question, tools, maxOutputTokens: 50, stopWhen: stepCountIs(3) };
      return (await (stream ? streamText : generateText)(params)).text;
    };
    await expectBothTimes(server, ask, ANSWER);
    expect(server.requests).toHaveLength(2);
  });
});

test('openai, with a file upload and a retry', async () => {
  const server = await startServer((_, response) =>
    server.requests.length === 1 ? response.writeHead(429, { 'retry-after-ms': '40' }).end() : { id: 'file_1' },
  );
  const upload = async () => {
    const file = await toFile(Buffer.from([0xff, 0]), 'a.bin');
    return (await new OpenAI({ baseURL: server.url, apiKey: KEY }).files.create({ file, purpose: 'batch' })).id;
  };
  await expectBothTimes(server, upload, 'file_1');
});

describe('the MCP client', () => {
  function toolServer() {
    const server = new McpServer({ name: 'stand-in', version: '1' });
    server.registerTool('shout', { inputSchema: { text: z.string() } }, ({ text }) => ({
      content: [{ type: 'text', text: text.toUpperCase() }],
    }));
    return server;
  }

  const useTools = (transport) => async () => {
    const client = new Client({ name: 'test', version: '1' });
    await client.connect(transport());
    const { tools } = await client.listTools();
    const { content } = await client.callTool({ name: tools[0].name, arguments: { text: 'hello' } });
    await client.close();
    return content[0].text;
  };

  test('over streamable HTTP', async () => {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await toolServer().connect(transport);
    const server = await startServer((request, response) => {
      void transport.handleRequest(request, response, request.body.length ? JSON.parse(request.body) : undefined);
    });
    await expectBothTimes(
      server,
      useTools(() => new StreamableHTTPClientTransport(new URL(server.url))),
      'HELLO',
    );
  });

  test('over an event stream that carries the answers to other requests', async () => {
    let transport = null;
    const server = await startServer(async (request, response) => {
      if (request.method === 'POST') return transport.handlePostMessage(request, response, JSON.parse(request.body));
      transport = new SSEServerTransport('/messages', response);
      return toolServer().connect(transport);
    });
    await expectBothTimes(
      server,
      useTools(() => new SSEClientTransport(new URL(server.url))),
      'HELLO',
    );
  });
});
