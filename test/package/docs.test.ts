import { execFileSync, spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, CHECKOUT, createProject, finished } from '../helpers/project.js';
import { fails, passes } from '../helpers/shop.js';

const read = (page) => readFileSync(join(CHECKOUT, page), 'utf8');
const blocksOf = (page, language) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);
const PAGES = [
  'README.md',
  ...readdirSync(join(CHECKOUT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

test("the README's five minutes work as written", async () => {
  const project = createProject({
    'flow/workflow.yaml': blocksOf('README.md', 'yaml')[0],
    'flow/handlers.mjs': blocksOf('README.md', 'js')[0],
  });
  const [first, repair] = blocksOf('README.md', 'sh').filter((code) => code.startsWith('npx'));
  const env = { PATH: process.env.PATH, BIN, NODE: process.execPath };
  const shell = (code) =>
    finished(spawn('sh', ['-ec', code.replaceAll('npx realm-replay', '"$NODE" "$BIN"')], { cwd: project.root, env }));
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], { cwd: project.root });

  passes(await shell(first));
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'Record');
  project.edit('flow/workflow.yaml', 'urgent?', 'important?');
  fails(await project.run(['replay']), 1, blocksOf('README.md', 'text')[0]);

  expect(passes(await shell(repair)).stdout).toContain('[-urgent-]{+important+}');
  passes(await project.run(['replay']));
});

test("the guide's hand-written fixture passes on the example", async () => {
  const folder = createProject({ 'by-hand.yaml': blocksOf('docs/fixtures.md', 'yaml')[0] });

  passes(await folder.run(['replay', join(CHECKOUT, 'flow'), '-f', '.']));
});

test('the reference lists every flag', async () => {
  const project = createProject();
  const help = await Promise.all(
    ['record', 'replay', 'diff', 'import'].map((command) => project.run([command, '--help'])),
  );
  const flags = help.flatMap(({ stdout }) => stdout.match(/--[a-z-]+/g));

  expect(flags.filter((flag) => flag !== '--help' && !read('docs/commands.md').includes(`\`${flag}`))).toEqual([]);
});

test.each(PAGES)('every link in %s leads to a file', (page) => {
  const targets = [
    ...read(page)
      .replace(/^```.*?^```/gms, '')
      .matchAll(/\]\(([^)#:]+)(?:#[^)]*)?\)/g),
  ].map(([, target]) => target);

  expect(targets.filter((target) => !existsSync(join(CHECKOUT, dirname(page), target)))).toEqual([]);
});
