// GitHub's API description is too large to be a dependency. docs/adapters.md says how to run these tests.
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { beforeAll, describe, expect, test } from 'vitest';
import { GitHubAdapter } from '../../src/index.js';
import { startServer } from '../helpers/server.js';

const FILE = process.env.REALM_REPLAY_GITHUB_OPENAPI;
const PARAMS = {
  repo: 'acme/shop',
  pr_number: 7,
  issue_number: 7,
  path: 'a.md',
  ref: 'main',
  body: 'Hi',
  labels: ['bug'],
};

describe.skipIf(!FILE)("against GitHub's API description (set REALM_REPLAY_GITHUB_OPENAPI)", () => {
  let description = {};
  beforeAll(() => {
    description = JSON.parse(readFileSync(FILE, 'utf8'));
  });

  const resolve = (node) =>
    node.$ref
      ?.split('/')
      .slice(1)
      .reduce((parent, key) => parent[key], description) ?? node;

  function endpointOf({ method, url }) {
    const template = new URL(url, 'http://localhost').pathname
      .replace('acme/shop', '{owner}/{repo}')
      .replace('pulls/7', 'pulls/{pull_number}')
      .replace('issues/7', 'issues/{issue_number}')
      .replace('a.md', '{path}');
    return description.paths[template][method.toLowerCase()];
  }

  function exampleReply({ responses }) {
    const { content } = responses[200] ?? responses[201];
    const { examples } = content['application/json'] ?? {};
    const fileExamples = content['application/vnd.github.object']?.examples;
    return resolve(Object.values(fileExamples ?? examples)[0]).value;
  }

  test.each([
    ['fetch', 'get_pr_diff'],
    ['fetch', 'get_issue'],
    ['fetch', 'get_issue_comments'],
    ['fetch', 'get_file_contents'],
    ['fetch', 'get_pr_review_comments'],
    ['create', 'post_comment'],
    ['create', 'apply_labels'],
    ['update', 'set_pr_description'],
  ])('%s %s sends what is described, and finds its fields in the example reply', async (method, name) => {
    const { url, requests } = await startServer((request) => exampleReply(endpointOf(request)));
    const { data } = await new GitHubAdapter('github', { base_url: url })[method](name, PARAMS, {});

    expect(data).toStrictEqual(JSON.parse(JSON.stringify(data)));
    for (const request of requests) {
      const { parameters, requestBody } = endpointOf(request);
      const known = parameters.map((parameter) => resolve(parameter).name);
      const sent = [...new URL(request.url, url).searchParams.keys()];
      expect(sent.filter((key) => !known.includes(key))).toEqual([]);
      if (request.method === 'GET') continue;
      const { schema } = requestBody.content['application/json'];
      expect(new Ajv({ strict: false }).validate(schema, JSON.parse(request.body))).toBe(true);
    }
  });
});
