import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { init } from '../../src/cli/init.js';
import { parseYaml } from '../../src/support/yaml-document.js';
import { createRepository } from '../diff/repository.js';
import { createProject } from '../helpers/project.js';

const WORKFLOW = '.github/workflows/realm-replay.yml';
const has = (program) => !spawnSync(program, ['--version']).error;

let printed = '';
beforeEach(() => {
  printed = '';
  const spy = vi.spyOn(process.stdout, 'write').mockImplementation((text) => {
    printed += text;
  });
  return () => spy.mockRestore();
});

async function initIn(files, folder = '.') {
  const project = createRepository(files);
  await init(project.path(folder));
  const [text] = Object.values(project.files('.github'));
  const { jobs, permissions } = parseYaml(text).value;
  const step = (name) => [...jobs.replay.steps, ...jobs.comment.steps].find((found) => found.name?.startsWith(name));
  return { project, jobs, permissions, step };
}

const LAYOUTS = [
  [{}, '.', 'npm install', 'npx --no --'],
  [{ 'package-lock.json': '{}', '.nvmrc': '22' }, '.', 'npm ci', 'npx --no --'],
  [{ 'yarn.lock': '' }, '.', 'yarn install --frozen-lockfile', 'yarn run'],
  [
    { 'yarn.lock': '', 'package.json': '{ "packageManager": "yarn@4.5.0" }' },
    '.',
    'yarn install --immutable',
    'yarn run',
  ],
  [
    { 'pnpm-lock.yaml': '', "apps/it's: #1/package.json": '{}' },
    "apps/it's: #1",
    'pnpm install --frozen-lockfile',
    'pnpm exec',
  ],
];

test.each(LAYOUTS)(
  'with %j, installs at the lockfile and replays in the project',
  async (files, folder, install, exec) => {
    const { step } = await initIn(files, folder);
    expect(step('Install').run.trim().split('\n').at(-1)).toBe(install);
    expect(step('Install')['working-directory']).toBeUndefined();
    expect(step('Replay').run).toContain(`${exec} realm-replay replay`);
    expect([step('Replay'), step('Diff')].map((found) => found['working-directory'] ?? '.')).toEqual([folder, folder]);
  },
);

test.skipIf(!has('actionlint')).each(LAYOUTS)('with %j, the workflow passes actionlint', async (files, folder) => {
  const { project } = await initIn(files, folder);
  expect(spawnSync('actionlint', { cwd: project.root, encoding: 'utf8' })).toMatchObject({ stdout: '', status: 0 });
});

test('only the job that runs no project code may write, and forks skip it', async () => {
  const { jobs, permissions } = await initIn({});
  expect([permissions, jobs.replay.permissions]).toEqual([{}, { contents: 'read' }]);
  expect(jobs.comment.permissions).toEqual({ 'pull-requests': 'write' });
  expect(jobs.comment.if).toContain('head.repo.full_name == github.repository');
  expect(JSON.stringify(jobs.comment)).not.toContain('checkout');
});

test('two projects in one repository each get a workflow', async () => {
  const { project, step } = await initIn(
    { 'a/package.json': '{}', 'a/package-lock.json': '{}', 'b/package.json': '{}' },
    'a',
  );
  await init(project.path('b'));
  expect(Object.keys(project.files('.github'))).toEqual(
    ['a', 'b'].map((name) => WORKFLOW.replace('.yml', `-${name}.yml`)),
  );
  expect(step('Install')['working-directory']).toBe('a');
  expect(project.git('check-ignore', 'a/.realm-replay/x')).toBe('a/.realm-replay/x');
  expect(project.git('check-attr', 'linguist-generated', 'a/recordings/x/y.json')).toMatch(/: set$/);
});

test('overwrites nothing, keeps line endings, and adds nothing the second time', async () => {
  const project = createProject({ [WORKFLOW]: 'mine', '.gitignore': 'dist\r\n!/.env' });
  await init(project.root);
  const attributes = project.read('.gitattributes');
  await init(project.root);
  expect(project.read(WORKFLOW)).toBe('mine');
  expect(project.read('.gitignore')).toBe('dist\r\n!/.env\r\n.realm-replay/\r\n');
  expect(project.read('.gitattributes')).toBe(attributes);
  expect(printed).toMatch(/left as it is[\s\S]*git init[\s\S]*npm install -D realm-replay/);
});

test.each([
  [{ 'package.json': '{' }, /package\.json: The file is not valid JSON/],
  [{ '.github': '' }, /realm-replay\.yml: The file cannot be written/],
])('with %j, names the file at fault', (files, message) =>
  expect(init(createProject(files).root)).rejects.toThrow(message),
);

describe.skipIf(!has('jq'))('the comment script, with a stand-in for gh (needs jq)', () => {
  const GH = `#!/bin/bash
if [ "$2" = --paginate ]; then jq -r "$5" comments.json; else echo "$4 $5"; cat comment.md; fi`;
  const ours = { id: 7, user: { login: 'github-actions[bot]' }, body: '<!-- realm-replay -->\nOld' };
  const quoted = { ...ours, id: 8, user: { login: 'someone' } };
  const sent = (request, report) => `${request}\n<!-- realm-replay -->\n${report}\n[Download the HTML report](url)\n`;

  test.each([
    ['posts the first', 'success', 'Changed', [quoted], sent('POST repos/o/r/issues/1/comments', 'Changed')],
    ['edits its own', 'success', 'Changed', [ours, quoted], sent('PATCH repos/o/r/issues/comments/7', 'Changed')],
    ['shows a failed replay', 'failure', 'Changed', [], sent('POST repos/o/r/issues/1/comments', 'Failed')],
    ['starts none for no change', 'success', 'No change in behaviour', [], ''],
  ])('%s', async (_, REPLAY, diff, comments, expected) => {
    const { project, step } = await initIn({});
    project.write({ 'bin/gh': GH, 'comments.json': JSON.stringify(comments), 'diff.md': diff, 'replay.md': 'Failed' });
    chmodSync(project.path('bin/gh'), 0o755);
    const {
      run,
      env: { MARKER },
    } = step('Keep one comment');
    const PATH = `${project.path('bin')}:${process.env.PATH}`;
    const env = { PATH, MARKER, REPLAY, PULL_REQUEST: '1', REPORT_URL: 'url', GITHUB_REPOSITORY: 'o/r' };
    const result = spawnSync('bash', ['-eo', 'pipefail', '-c', run], { cwd: project.root, env, encoding: 'utf8' });
    expect(result).toMatchObject({ status: 0, stdout: expected });
  });
});
