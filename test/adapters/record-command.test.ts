import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { createProject } from '../helpers/project.js';
import { startServer } from '../helpers/server.js';

const HOOK_PATH = '/services/T000/B000/madeUpWebhookSecret0123';

function oneCallProject(use, config, step, files) {
  const call = { description: 'Call it.', execution: 'auto', uses_service: 'service', ...step };
  return createProject({
    'realm.yaml': stringify({ version: 1, adapters: { [use]: { use, config } } }),
    'workflow.yaml': stringify({
      id: 'w',
      name: 'W',
      version: 1,
      services: { service: { adapter: use } },
      steps: { call },
    }),
    ...files,
  });
}

test('a Slack post replays without the webhook URL, which is in no file', async () => {
  const slack = await startServer((_request, response) => response.end('ok'));
  const step = { service_method: 'create', operation: 'post_message', input_map: { text: { $literal: 'Shipped' } } };
  const project = oneCallProject('slack', { webhook_url: '${secret:HOOK}' }, step, {
    '.env': `HOOK=${slack.url}${HOOK_PATH}`,
  });

  expect(await project.run(['record', '.'])).toMatchObject({ code: 0 });
  expect(slack.requests).toMatchObject([{ url: HOOK_PATH }]);
  expect(JSON.stringify(project.files('fixtures', 'recordings'))).not.toContain('madeUpWebhookSecret');
  project.write({ '.env': '' });
  expect(await project.run(['replay'])).toMatchObject({ code: 0 });
  expect(slack.requests).toHaveLength(1);
});

test("GitHub's later pages replay after the local port has changed", async () => {
  const gitHub = await startServer(({ url, headers }, response) => {
    if (!url.includes('page=2')) response.setHeader('link', `<http://${headers.host}${url}?page=2>; rel="next"`);
    return [{ user: { login: 'octocat' }, body: url, created_at: '2020-01-01T00:00:00Z' }];
  });
  const input_map = { repo: { $literal: 'acme/shop' }, issue_number: { $literal: 1 } };
  const project = oneCallProject('github', { base_url: gitHub.url }, { operation: 'get_issue_comments', input_map });

  expect(await project.run(['record', '.'])).toMatchObject({ code: 0 });
  expect(gitHub.requests).toHaveLength(2);
  const moved = await startServer(() => []);
  project.edit('realm.yaml', gitHub.url, moved.url);
  expect(await project.run(['replay'])).toMatchObject({ code: 0 });
  expect(moved.requests).toEqual([]);
});

test('an adapter that only replays is refused by record, and answered from a mock', async () => {
  const fixture = {
    name: 'by hand',
    mocks: { service: { get_page: { status: 200, data: {} } } },
    expected: { final_state: 'completed' },
  };
  const project = oneCallProject(
    'notion',
    { api_key: 'k' },
    { operation: 'get_page' },
    { 'fixtures/a.yaml': stringify(fixture) },
  );

  expect(await project.run(['record', '.'])).toMatchObject({
    code: 2,
    output: expect.stringMatching(/notion.*use: \.\//s),
  });
  expect(await project.run(['replay', '.', '-f', 'fixtures'])).toMatchObject({ code: 0 });
});

test('the query for linked issues is no write, and replays', async () => {
  const nodes = [{ number: 3, repository: { nameWithOwner: 'acme/shop' } }];
  const pullRequest = { closingIssuesReferences: { nodes, pageInfo: { hasNextPage: false, endCursor: null } } };
  const gitHub = await startServer(({ url }) =>
    url === '/graphql' ? { data: { repository: { pullRequest } } } : { title: 'Leak' },
  );
  const input_map = { repo: { $literal: 'acme/shop' }, pr_number: { $literal: 1 } };
  const project = oneCallProject('github', { base_url: gitHub.url }, { operation: 'get_linked_issues', input_map });

  expect(await project.run(['record', '.', '--changed'])).toMatchObject({ code: 0 });
  expect(project.read('fixtures/w/default.yaml')).toContain('title: Leak');
  expect(await project.run(['replay'])).toMatchObject({ code: 0 });
  expect(gitHub.requests).toHaveLength(2);
});
