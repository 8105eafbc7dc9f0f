import { createRequire } from 'node:module';
import { describe, expect, test } from 'vitest';
import { GitHubAdapter } from '../../src/index.js';
import { startServer } from '../helpers/server.js';

const repo = 'acme/shop';

async function serve(answer) {
  const server = await startServer(answer);
  const adapter = new GitHubAdapter('github', { base_url: server.url, auth: { token: 'made-up' } });
  const call = async (method, operation, params) => (await adapter[method](operation, { repo, ...params }, {})).data;
  return { ...server, call };
}

describe("on GitHub's recorded replies", () => {
  const scenario = (name) =>
    createRequire(import.meta.url)(`@octokit/fixtures/scenarios/api.github.com/${name}/normalized-fixture.json`);

  /** Gives the recorded replies in turn, with their links pointed at the local server. */
  function serveInTurn(exchanges) {
    const waiting = [...exchanges];
    return serve((request, response) => {
      const { status, headers, response: body } = waiting.shift();
      const link = headers.link?.replaceAll('https://api.github.com', `http://${request.headers.host}`);
      return response.writeHead(status, link ? { link } : {}).end(JSON.stringify(body));
    });
  }

  test("a server with no GraphQL gets Realm's request for linked issues, read to its last page", async () => {
    const pages = scenario('paginate-issues');
    const { call, requests } = await serveInTurn([{ status: 404, headers: {}, response: {} }, ...pages]);

    expect(await call('fetch', 'get_linked_issues', { pr_number: 7 })).toEqual(pages.flatMap((page) => page.response));
    const laterPaths = pages.slice(1).map(({ path }) => path);
    expect(requests.map(({ url }) => url)).toEqual(['/graphql', '/repos/acme/shop/issues?pr=7', ...laterPaths]);
    expect(requests.at(-1).headers).toMatchObject({ authorization: 'Bearer made-up', accept: 'application/json' });
  });

  test('get_issue and apply_labels return what GitHub sent', async () => {
    const [issue, labels] = scenario('add-labels-to-issue');
    const { call, requests } = await serveInTurn([issue, labels]);
    const params = { repo: 'octokit-fixture-org/add-labels-to-issue', issue_number: 1, ...labels.body };

    expect(await call('fetch', 'get_issue', params)).toEqual(issue.response);
    expect(await call('create', 'apply_labels', params)).toEqual(labels.response);
    expect(requests[1]).toMatchObject({ method: 'POST', url: labels.path });
    expect(JSON.parse(requests[1].body)).toEqual(labels.body);
  });

  test('a validation failure carries its status and URL', async () => {
    const { call, url } = await serveInTurn(scenario('errors'));
    await expect(call('create', 'apply_labels', { pr_number: 1, labels: [] })).rejects.toMatchObject({
      code: 'SERVICE_HTTP_4XX',
      details: { status: 422, operation: `${url}/repos/acme/shop/issues/1/labels` },
    });
  });

  test('a folder is not a file', async () => {
    const { call } = await serveInTurn(scenario('get-content'));
    await expect(call('fetch', 'get_file_contents', { path: 'docs' })).rejects.toThrow('unsupported encoding');
  });
});

test('get_pr_diff joins the files of every page, in the key order that the hash depends on', async () => {
  const { call } = await serve(({ url }, response) => {
    if (url.endsWith('/pulls/7')) return { title: 'Fix', base: { ref: 'main' }, head: { sha: 'abc' } };
    if (url.endsWith('page=2')) return [{ filename: 'logo.png' }];
    response.setHeader('link', `<${url}?page=2>; rel="next"`);
    return [{ filename: 'a.js', patch: '+1' }];
  });
  expect(Object.entries(await call('fetch', 'get_pr_diff', { pr_number: 7 }))).toEqual([
    ['diff_text', '--- a.js\n+1\n\n--- logo.png\n(binary file, not shown)'],
    ['pr_title', 'Fix'],
    ['base_branch', 'main'],
    ['head_sha', 'abc'],
    ['files_changed', ['a.js', 'logo.png']],
    ['repo', repo],
  ]);
});

test('comments survive a deleted author and an outdated line', async () => {
  const { call } = await serve(() => [
    { user: { login: 'octocat' }, body: 'a', created_at: 't', path: 'f', line: 3, original_line: 2 },
    { user: null, body: 'b', created_at: 't', path: 'f', line: null, original_line: 2 },
    { user: null, body: 'c', created_at: 't', path: 'f' },
  ]);
  expect(await call('fetch', 'get_pr_review_comments', { pr_number: 7 })).toEqual([
    { file: 'f', line: 3, author: 'octocat', body: 'a' },
    { file: 'f', line: 2, author: null, body: 'b' },
    { file: 'f', line: 0, author: null, body: 'c' },
  ]);
  const comments = await call('fetch', 'get_issue_comments', { issue_number: 7 });
  expect(comments.slice(0, 2)).toEqual([
    { author: 'octocat', body: 'a', created_at: 't' },
    { author: null, body: 'b', created_at: 't' },
  ]);
});

test('writes go to the issue, else to the pull request', async () => {
  const { call, requests } = await serve(({ body }) => ({ id: 1, ...JSON.parse(body) }));

  expect(await call('create', 'post_comment', { issue_number: 1, pr_number: 2, body: 'a' })).toEqual({
    id: 1,
    body: 'a',
  });
  await call('create', 'post_comment', { pr_number: 2, body: 'b' });
  expect(await call('update', 'set_pr_description', { pr_number: 2, body: 'c' })).toEqual({ ok: true, body: 'c' });
  expect(requests.map(({ method, url }) => `${method} ${url}`)).toEqual([
    'POST /repos/acme/shop/issues/1/comments',
    'POST /repos/acme/shop/issues/2/comments',
    'PATCH /repos/acme/shop/pulls/2',
  ]);
});

test('params are escaped', async () => {
  const { call, requests } = await serve(() => ({ encoding: 'base64', content: 'aMOp\nbGxv\n' }));
  const path = 'docs/C# & 100%?.md';

  expect(await call('fetch', 'get_file_contents', { path, ref: 'fix/a+b' })).toEqual({ path, content: 'héllo' });
  await call('fetch', 'get_issue', { issue_number: '1/comments' });
  expect(requests.map(({ url }) => url)).toEqual([
    '/repos/acme/shop/contents/docs/C%23%20%26%20100%25%3F.md?ref=fix%2Fa%2Bb',
    '/repos/acme/shop/issues/1%2Fcomments',
  ]);
});

test.each([
  ['get_file_contents', { path: '../../other/contents/a' }, "path cannot hold '..'"],
  ['get_issue', { repo: 'acme/shop/pulls', issue_number: 1 }, 'repo must be owner/name'],
  ['get_issue', { repo: undefined, issue_number: 1 }, 'repo is required'],
  ['get_pr_diff', {}, 'pr_number is required'],
  ['constructor', {}, 'GitHubAdapter: unknown operation: constructor'],
])('%s with %o is refused before any request', async (operation, params, message) => {
  const { call, requests } = await serve(() => ({}));
  await expect(call('fetch', operation, params)).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

describe('paging', () => {
  const bodies = async (call) =>
    (await call('fetch', 'get_issue_comments', { issue_number: 1 })).map(({ body }) => body);
  const linkingTo = (link) =>
    serve(({ url }, response) => {
      if (url.endsWith('?page=2')) return [{ body: 'second' }];
      response.setHeader('link', `<${link ?? url}>; rel="next"`);
      return [{ body: 'first' }];
    });

  test('the page that a link to another origin names is asked of our own', async () => {
    const other = await startServer(() => []);
    const { call, requests } = await linkingTo(`${other.url}/repositories/1/issues/1/comments?page=2`);
    expect(await bodies(call)).toEqual(['first', 'second']);
    expect(requests[1].url).toBe('/repos/acme/shop/issues/1/comments?page=2');
    expect(other.requests).toEqual([]);
  });

  test('a list is never cut short in silence', async () => {
    const other = await startServer(() => []);
    await expect(bodies((await linkingTo(`${other.url}/more`)).call)).rejects.toThrow(`goes on at ${other.url}`);
    expect(other.requests).toEqual([]);

    const { call } = await serve(({ url }) =>
      url.endsWith('/files') ? Array(3000).fill({}) : { changed_files: 3001 },
    );
    await expect(call('fetch', 'get_pr_diff', { pr_number: 1 })).rejects.toThrow('changes 3001 files');
  });

  test('a link back to a page that was read ends the list', async () => {
    expect(await bodies((await linkingTo()).call)).toEqual(['first']);
  });
});

describe('get_linked_issues', () => {
  test('gives the issues that the pull request closes, in any repository, and no others', async () => {
    const { url, requests } = await startServer(({ url, body }) => {
      if (url !== '/api/graphql') return { url };
      const { after } = JSON.parse(body).variables;
      const nodes = [{ number: after ? 9 : 3, repository: { nameWithOwner: after ? 'acme/site' : repo } }];
      const closingIssuesReferences = { nodes, pageInfo: { hasNextPage: !after, endCursor: 'c1' } };
      return { data: { repository: { pullRequest: { closingIssuesReferences } } } };
    });
    const adapter = new GitHubAdapter('github', { base_url: `${url}/api/v3` });

    expect(await adapter.fetch('get_linked_issues', { repo, pr_number: '7' }, {})).toEqual({
      status: 200,
      data: [{ url: '/api/v3/repos/acme/shop/issues/3' }, { url: '/api/v3/repos/acme/site/issues/9' }],
    });
    expect(JSON.parse(requests[0].body).variables).toEqual({ owner: 'acme', name: 'shop', number: 7, after: null });
  });

  test.each([
    [200, { data: { repository: null }, errors: [{ message: 'No such repository.' }] }, 'No such repository.'],
    [401, {}, 'HTTP 401'],
  ])('fails when the query does, with status %i', async (status, reply, message) => {
    const { call, requests } = await serve((_request, response) =>
      response.writeHead(status).end(JSON.stringify(reply)),
    );
    await expect(call('fetch', 'get_linked_issues', { pr_number: 7 })).rejects.toThrow(message);
    expect(requests).toHaveLength(1);
  });
});

test('a 404 on a fetch says what to check', async () => {
  const { call } = await serve((_request, response) => response.writeHead(404).end('{}'));
  await expect(call('fetch', 'get_pr_diff', { pr_number: 1 })).rejects.toThrow(/^HTTP 404: Resource not found\. Check/);
  await expect(call('fetch', 'get_file_contents', { path: 'a' })).rejects.toThrow(/^HTTP 404: File not found\. Check/);
  await expect(call('create', 'post_comment', { pr_number: 1 })).rejects.toThrow(/^HTTP 404: Not Found$/);
});
