import { expect, it, onTestFinished } from 'vitest';
import { GitHubAdapter, startGitHubMockServer } from '../../src/index.js';
import { createProject } from '../helpers/project.js';

const ROUTES = JSON.stringify({
  'GET /repos/:owner/:repo/pulls/:pr': { status: 200, body: { number: 7, title: 'Fix the total' } },
  'POST /repos/:owner/:repo/issues/:n/comments': { status: 201, echo: ['body'] },
  'DELETE /a.b': { status: 204 },
});
const COMMENTS = '/repos/acme/shop/issues/7/comments';
const NO_ROUTE = '{"error":"no matching fixture route"}';

async function serve(text = ROUTES, port = undefined) {
  const project = createProject({ 'routes.json': text });
  const server = await startGitHubMockServer(project.path('routes.json'), port);
  onTestFinished(server.close);
  project.write({ 'routes.json': 'no longer read' });
  return server;
}

it.each([
  ['GET', '/repos/acme/shop/pulls/7?per_page=1', undefined, 200, '{"number":7,"title":"Fix the total"}'],
  ['POST', COMMENTS, '{"body":"Looks good","extra":1}', 201, '{"body":"Looks good"}'],
  ['POST', COMMENTS, 'null', 201, '{}'],
  ['POST', COMMENTS, 'not JSON', 400, '{"error":"invalid JSON body"}'],
  ['GET', '/repos/acme/shop', undefined, 404, NO_ROUTE],
  ['GET', COMMENTS, undefined, 404, NO_ROUTE],
  ['DELETE', '/a.b', undefined, 204, ''],
  ['DELETE', '/axb', undefined, 404, NO_ROUTE],
])('answers %s %s with the body %s by %i', async (method, path, body, status, text) => {
  const response = await fetch((await serve()).url + path, { method, body });
  expect([response.status, await response.text()]).toEqual([status, text]);
});

it('serves the github adapter from a file with a byte-order mark, until it is closed', async () => {
  const { url, close } = await serve(`\uFEFF${ROUTES}\r\n`);
  expect(url).toMatch(/^http:\/\/localhost:\d+$/);
  const post = () =>
    new GitHubAdapter('github', { base_url: url }).create(
      'post_comment',
      { repo: 'acme/shop', issue_number: 7, body: 'Hi' },
      {},
    );
  expect(await post()).toEqual({ status: 201, data: { body: 'Hi' } });
  await close();
  await expect(post()).rejects.toMatchObject({ code: 'NETWORK_UNREACHABLE' });
});

it('names a port that it cannot have', async () => {
  const port = Number(new URL((await serve()).url).port);
  await expect(serve(ROUTES, port)).rejects.toThrow(
    `GitHubMockServer: cannot bind to port ${port}: listen EADDRINUSE: address already in use 127.0.0.1:${port}`,
  );
  await expect(serve(ROUTES, 70000)).rejects.toThrow('GitHubMockServer: cannot bind to port 70000: ');
});

it.each([
  ['{', 'The file is not JSON'],
  ['[]', 'The file must hold an object of routes.'],
  ['{"/repos":{"status":200}}', 'The route "/repos" is not a method and a path.'],
  ['{"GET /a?b=1":{"status":200}}', 'The route "GET /a?b=1" has a query string'],
  ['{"GET /a":{"status":"200"}}', 'The route "GET /a" needs a status'],
  ['{"GET /a":{"status":200,"echo":"body"}}', 'The echo of route "GET /a" must be a list'],
])('refuses the route file %s', async (text, problem) => {
  await expect(serve(text)).rejects.toThrow(`routes.json: ${problem}`);
});
