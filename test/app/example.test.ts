import { spawn } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CHECKOUT, createProject, finished } from '../helpers/project.js';

const EXAMPLE = join(CHECKOUT, 'examples/notes');

/** The notes example in a project of its own, where only these libraries are installed. */
function copyOfExample(...libraries) {
  const project = createProject({
    'vitest.config.js':
      'export default { test: { testTimeout: 50_000, server: { deps: { external: [/\\/dist\\//] } } } };',
  });
  cpSync(EXAMPLE, project.path('notes'), { recursive: true });
  for (const name of ['realm-replay', 'vitest', 'zod', ...libraries]) {
    const link = project.path(`node_modules/${name}`);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(name === 'realm-replay' ? CHECKOUT : join(CHECKOUT, 'node_modules', name), link, 'junction');
  }
  const args = [join(CHECKOUT, 'node_modules/vitest/vitest.mjs'), 'run', 'recorded'];
  const runTests = (env) =>
    finished(spawn(process.execPath, args, { cwd: project.root, env: { NO_COLOR: '1', ...env } }));
  return { ...project, runTests };
}

test("one changed field of a port call's input fails the replay, with a diff of that field", async () => {
  const project = copyOfExample();
  project.edit('notes/notes.ts', 'effects.save(input)', "effects.save({ ...input, body: 'edited' })");
  const { code, output } = await project.runTests();
  expect(code).toBe(1);
  expect(output).toContain('body.input.body: "" → "edited"');
  expect(output).toContain('REALM_REPLAY_MODE=record');
  // The contract does not go through the feature, and passes with no PGlite installed.
  expect(output).toContain('2 failed | 1 passed');
});

test('recording on PGlite gives the committed cassettes', async () => {
  const project = copyOfExample('@electric-sql/pglite');
  const committed = project.files('notes/__cassettes__');
  rmSync(project.path('notes/__cassettes__'), { recursive: true });
  const { code, output } = await project.runTests({ REALM_REPLAY_MODE: 'record' });
  expect(code, output).toBe(0);
  expect(project.files('notes/__cassettes__')).toEqual(committed);
});
