import { spawn } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT, createProject, finished } from '../helpers/project.js';

/** A scratch project with the built package, Vitest and MSW installed. */
export function createTestProject(files) {
  const project = createProject(files);
  mkdirSync(project.path('node_modules'));
  symlinkSync(CHECKOUT, project.path('node_modules/realm-replay'), 'junction');
  for (const name of ['vitest', 'msw']) {
    symlinkSync(join(CHECKOUT, 'node_modules', name), project.path(`node_modules/${name}`), 'junction');
  }
  // A linked package would otherwise be transformed, as the project's own source is.
  project.write({ 'vitest.config.js': 'export default { test: { server: { deps: { external: [/\\/dist\\//] } } } };' });
  const node = (args, env) =>
    finished(
      spawn(process.execPath, args, { cwd: project.root, env: { PATH: process.env.PATH, NO_COLOR: '1', ...env } }),
    );
  return {
    ...project,
    node,
    vitest: (env, ...args) =>
      node([join(CHECKOUT, 'node_modules/vitest/vitest.mjs'), 'run', '--maxWorkers=1', ...args], env),
  };
}
