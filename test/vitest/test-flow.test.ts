import { expect, test } from 'vitest';
import { createFlow, createShop, passes } from '../helpers/shop.js';
import { createTestProject } from './run-vitest.js';

test.each(['forks', 'threads'])(
  'testFlow makes a test of each fixture, and Vitest draws the diff (%s)',
  async (pool) => {
    const shop = await createShop();
    await shop.recordFirst();
    passes(await shop.record('--name', 'rejected', '--from', 'default', '--gate', 'decide=reject', '--allow-writes'));
    await shop.server.stop();
    const project = createTestProject({
      ...shop.files('flow', 'fixtures', 'recordings'),
      'realm.yaml': shop.read('realm.yaml'),
      'flow.test.js': `import { beforeEach, describe, vi } from 'vitest';
      import { testFlow } from 'realm-replay/vitest';
      describe.concurrent('at once', () => testFlow('flow'));
      describe('with fake timers', () => { beforeEach(() => void vi.useFakeTimers()); testFlow('flow', { testName: 'rejected' }); });`,
    });

    expect(passes(await project.vitest({}, `--pool=${pool}`)).stdout).toContain('3 passed');

    project.edit('flow/handlers.js', 'total * rate', 'total * rate, fee: 2');
    const { code, output } = await project.vitest({}, `--pool=${pool}`);
    expect(code).toBe(1);
    expect(output).toMatch(/shop > default.*--update.*\+\s+"quote output.fee": 2/s);
  },
);

test("a step's time limit runs out under fake timers", async () => {
  const flow = createFlow({ work: { handler: 'work', timeout_seconds: 1 } }, { work: 'return {};' });
  passes(await flow.run(['record', 'flow']));
  flow.edit('flow/handlers.js', 'return {};', 'await new Promise(() => {});');
  const project = createTestProject({
    ...flow.files('flow', 'fixtures', 'recordings'),
    'flow.test.js': `import { beforeEach, vi } from 'vitest';
      import { testFlow } from 'realm-replay/vitest';
      beforeEach(() => void vi.useFakeTimers());
      testFlow('flow');`,
  });

  expect((await project.vitest({})).output).toContain("Step 'work' timed out after 1000ms");
});
