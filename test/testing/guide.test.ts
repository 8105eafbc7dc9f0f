import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKOUT, createProject, finished } from '../helpers/project.js';

it('passes the examples in the guide to unit helpers', async () => {
  const guide = readFileSync(join(CHECKOUT, 'docs/unit-helpers.md'), 'utf8');
  const blocks = (language) =>
    [...guide.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(([, code]) => code);
  const project = createProject({
    'flow/workflow.yaml': blocks('yaml')[0],
    'routes.json': blocks('json')[0],
    ...Object.fromEntries(blocks('js').map((code, index) => [`example-${index}.test.js`, code])),
  });
  mkdirSync(project.path('node_modules'));
  symlinkSync(CHECKOUT, project.path('node_modules/realm-replay'));
  symlinkSync(join(CHECKOUT, 'node_modules/vitest'), project.path('node_modules/vitest'));

  const vitest = [project.path('node_modules/vitest/vitest.mjs'), 'run', '--maxWorkers=1'];
  const { code, output } = await finished(
    spawn(process.execPath, vitest, { cwd: project.root, env: { NO_COLOR: '1' } }),
  );
  expect(output).toMatch(/Tests +3 passed/);
  expect(code).toBe(0);
});
