import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CORPUS, createProject } from '../helpers/project.js';
import { passes } from '../helpers/shop.js';

test.skipIf(!CORPUS)(
  "Realm's code reviewer is recorded on a real git diff, and replays where that file does not exist",
  async () => {
    const first = createProject({
      'flow/workflow.yaml': readFileSync(join(CORPUS, 'realm/01-code-reviewer/workflow.yaml')),
      'sum.js': 'export const sum = (a, b) => a + b;\n\n',
    });
    const git = (...args) => execFileSync('git', args, { cwd: first.root, encoding: 'utf8' });
    git('init', '--quiet');
    git('add', 'sum.js');
    first.edit('sum.js', 'a + b', 'a - b');
    first.write({ 'change.diff': git('diff') });
    const answer = {
      severity: 'high',
      summary: 'The sum now subtracts its arguments.',
      breaking_changes: true,
      action_required: true,
    };

    passes(
      await first.run([
        'record',
        'flow',
        '--params',
        JSON.stringify({ path: first.path('change.diff') }),
        '--answer',
        `review_changes=${JSON.stringify(answer)}`,
      ]),
    );

    expect(first.read('fixtures/code-reviewer/default.yaml')).toContain('+export const sum = (a, b) => a - b;');
    passes(await createProject(first.files('flow', 'fixtures', 'recordings')).run(['replay']));
  },
);
