import { spawn } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, createProject, finished } from '../helpers/project.js';
import { createRepository } from './repository.js';

function committedExample() {
  const project = createRepository();
  for (const folder of ['flow', 'fixtures', 'recordings']) {
    cpSync(join(CHECKOUT, folder), project.path(folder), { recursive: true });
  }
  project.commit();
  return project;
}

test('an accepted change to the example reads alike in every reporter, and diff exits 0', async () => {
  const project = committedExample();
  expect(await project.run(['diff'])).toMatchObject({ code: 0, output: 'No change in behaviour since HEAD\n' });
  project.edit('flow/workflow.yaml', "== 'approve'", "== 'never'");
  await project.run(['replay', '--update']);

  const files = ['markdown', 'html', 'junit', 'json'];
  const { code, stdout } = await project.run([
    'diff',
    ...files.flatMap((name) => ['--reporter', `${name}=out/${name}`]),
  ]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Step pay: The step no longer runs.*\n {2}in 2 fixtures of refund/);
  for (const name of files) expect(project.read(`out/${name}`)).toContain('This write is gone.');
});

test('an unknown ref, an unknown reporter and a folder outside git exit 2 with the fix', async () => {
  const results = [
    await createRepository().run(['diff', 'nope']),
    await createRepository().run(['diff', '--reporter', 'htm']),
    await createProject().run(['diff']),
  ];
  expect(results).toMatchObject(
    ['Name a branch', "Did you mean 'html'?", 'git init'].map((fix) => ({
      code: 2,
      stderr: expect.stringContaining(fix),
    })),
  );
});

test('a failed replay annotates the line of the prompt, beside sound JSON', async () => {
  const project = committedExample();
  project.edit('flow/workflow.yaml', 'a short reason', 'a long reason');
  const { stdout, stderr } = await project.run(['replay', '-t', 'default', '--reporter', 'json'], {
    GITHUB_ACTIONS: 'true',
  });
  expect(JSON.parse(stdout).passed).toBe(false);
  const [, file, line] = /^::error file=(.*?),line=(\d+),/m.exec(stderr);
  expect(project.read(file).split('\n')[line - 1]).toContain('prompt:');
});

test('the diff library loads only when a replay has a difference to show', async () => {
  const project = committedExample();
  const loadsLibrary = async (folder) => {
    // The bundle is run directly, since V8 counts no calls in code that comes from its cache.
    const env = { NODE_V8_COVERAGE: project.path(folder) };
    await finished(spawn(process.execPath, [join(CHECKOUT, 'dist/cli.cjs'), 'replay'], { cwd: project.root, env }));
    const scripts = Object.values(project.files(folder)).flatMap((text) => JSON.parse(text).result);
    // The bundle starts each module in a function named after its file.
    const functions = scripts.flatMap((script) => script.functions).filter(({ ranges }) => ranges[0].count > 0);
    return functions.some(({ functionName }) => functionName.includes('node_modules/diff/'));
  };
  expect(await loadsLibrary('passing')).toBe(false);
  project.edit('flow/workflow.yaml', 'a short reason', 'a long reason');
  expect(await loadsLibrary('failing')).toBe(true);
});
