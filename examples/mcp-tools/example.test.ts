import { spawn } from 'node:child_process';
import { cpSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, createProject, finished } from '../../test/helpers/project.js';

const EXAMPLE = join(CHECKOUT, 'examples/mcp-tools');

function copyOfExample() {
  const project = createProject();
  cpSync(EXAMPLE, project.root, { recursive: true });
  return project;
}

test('the committed recording replays with no key and no tool server to be found', async () => {
  const result = await copyOfExample().run(['replay'], { PATH: '' });
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('1/1 passed') });
});

test('recording again gives the committed files', async () => {
  const project = copyOfExample();
  const committed = project.files('fixtures', 'recordings');
  const env = { PATH: [join(CHECKOUT, 'node_modules/.bin'), process.env.PATH].join(delimiter) };
  const result = await finished(spawn(process.execPath, [join(EXAMPLE, 'record.js')], { cwd: project.root, env }));

  expect(result).toMatchObject({ code: 0 });
  expect(project.files('fixtures', 'recordings')).toEqual(committed);
});
