// Other people's workflows, unedited, recorded through the stand-in model and replayed in another folder.
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { modelStandIn } from '../../flow/stand-ins/model.js';
import { CORPUS, createProject } from '../helpers/project.js';
import { startServer } from '../helpers/server.js';
import { KEY } from './setup.js';

const GITHUB_TOKEN = 'made-up-github-token-0123456789';

/** An answer that fits the schema in the system text. An enum takes the value that the prompt names after "pick". */
function answerFromSchema({ system, prompt }) {
  const picked = /pick (\w+)/.exec(prompt)?.[1];
  const sample = (schema) => {
    if (schema.enum) return schema.enum.includes(picked) ? picked : schema.enum[0];
    if (schema.type === 'array') return [sample(schema.items)];
    if (schema.type === 'boolean') return true;
    return schema.pattern ? 'CUST-0001' : `The stand-in says: pick ${picked}`;
  };
  const { properties } = JSON.parse(system.split('JSON Schema: ').at(-1));
  return { answer: Object.fromEntries(Object.entries(properties).map(([name, schema]) => [name, sample(schema)])) };
}

async function corpusProject(name, provider) {
  const project = createProject();
  cpSync(join(CORPUS, 'realm', name), project.root, { recursive: true });
  const model = await startServer(modelStandIn(answerFromSchema));
  const env = {
    OPENAI_API_KEY: KEY,
    ANTHROPIC_API_KEY: KEY,
    OPENAI_BASE_URL: `${model.url}/v1`,
    ANTHROPIC_BASE_URL: model.url,
  };
  return {
    ...project,

    /** Resolves to the steps that ran. */
    async record(fixture, params, flags = []) {
      const args = [
        '--name',
        fixture,
        '--params',
        JSON.stringify(params),
        '--provider',
        provider,
        '--model',
        'stand-in',
      ];
      expect(await project.run(['record', '.', ...args, ...flags], env)).toMatchObject({ code: 0 });
      const [, text] = Object.entries(project.files('fixtures')).find(
        ([file]) => parse(project.read(file)).name === fixture,
      );
      return parse(text).expected.evidence.map(({ step_id }) => step_id);
    },

    async replayElsewhere(count) {
      await model.stop();
      const saved = project.files('fixtures', 'recordings');
      for (const unwanted of [KEY, GITHUB_TOKEN, project.root]) expect(JSON.stringify(saved)).not.toContain(unwanted);
      const elsewhere = createProject(saved);
      cpSync(join(CORPUS, 'realm', name), elsewhere.root, { recursive: true });
      const passed = expect.stringContaining(`${count}/${count} passed`);
      expect(await elsewhere.run(['replay'])).toMatchObject({ code: 0, stdout: passed });
    },
  };
}

/** A stand-in for GitHub, on the loopback port that the workflow's realm.yaml names. */
async function gitHubStandIn(baseUrl) {
  const posts = [];
  const server = createServer(({ method, url, headers }, response) => {
    const send = (body) => response.end(JSON.stringify(body));
    if (method === 'POST') return send({ id: posts.push(`${url} ${headers.authorization}`) });
    if (url.endsWith('/pulls/7'))
      return send({ title: 'Fix the total', base: { ref: 'main' }, head: { sha: 'abc123' } });
    if (url.endsWith('/files')) response.setHeader('link', `<${baseUrl}${url}?page=2>; rel="next"`);
    return send([{ filename: url.endsWith('/files') ? 'a.js' : 'b.js', patch: '+1' }]);
  });
  await once(server.listen(new URL(baseUrl).port, 'localhost'), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(stop);
  return { posts, stop };
}

describe.skipIf(!CORPUS)('real workflows (set REALM_REPLAY_CORPUS)', () => {
  test('01-code-reviewer', async () => {
    const project = await corpusProject('01-code-reviewer', 'openai');
    project.write({ 'change.diff': '--- a/total.js\n+++ b/total.js\n@@ -1 +1 @@\n-a - b\n+a + b\n' });
    expect(await project.record('review', { path: project.path('change.diff') })).toContain('record_review');
    await project.replayElsewhere(1);
  });

  test('03-incident-response, on both choices', async () => {
    const project = await corpusProject('03-incident-response', 'anthropic');
    project.write({ 'alert.json': '{ "service": "checkout", "error_rate": 0.4 }' });
    for (const choice of ['send', 'reject']) {
      await project.record(choice, { path: project.path('alert.json') }, ['--gate', `confirm_and_send=${choice}`]);
    }
    await project.replayElsewhere(2);
  });

  test('06-ticket-router, on all five routes', async () => {
    const project = await corpusProject('06-ticket-router', 'openai');
    for (const category of ['bug', 'feature_request', 'billing', 'account', 'other']) {
      project.write({ 'ticket.txt': `Please pick ${category}.` });
      const steps = await project.record(category, { path: project.path('ticket.txt') });
      expect(steps.slice(3)).toEqual([`handle_${category.split('_')[0]}`]);
    }
    await project.replayElsewhere(5);
  });

  test('08-pr-review, on both choices', async () => {
    const project = await corpusProject('08-pr-review', 'anthropic');
    project.write({ '.env': `GITHUB_TOKEN=${GITHUB_TOKEN}\n` });
    const gitHub = await gitHubStandIn(parse(project.read('realm.yaml')).adapters.github.config.base_url);
    const record = (choice) =>
      project.record(choice, { repo: 'acme/shop', pr_number: 7 }, ['--gate', `confirm_review=${choice}`]);

    expect((await record('approve')).at(-1)).toBe('post_approval');
    expect((await record('request_changes')).at(-1)).toBe('post_changes_request');
    expect(gitHub.posts).toEqual(Array(2).fill(`/repos/acme/shop/issues/7/comments Bearer ${GITHUB_TOKEN}`));
    await gitHub.stop();
    await project.replayElsewhere(2);
  });
});
