import { type RunnerTestSuite, TestRunner } from 'vitest';
import type { OpenCassette } from '../cassette/open-cassette.js';
import { hookUntilFailed } from './stop-early.js';

type Hook = (...args: never[]) => unknown;

/**
 * Runs a suite's `beforeAll` and `afterAll` hooks in a cassette of their own, since no one test always comes with
 * them. Returns the function that closes it.
 */
export function coverSuiteHooks(suite: RunnerTestSuite, open: () => Promise<OpenCassette>): () => Promise<void> {
  let opening: Promise<OpenCassette> | undefined;
  let hasFailed = false;
  const cover = <H extends Hook>(hook: H): H => {
    const covered = async (...args: never[]): Promise<unknown> => {
      opening ??= open();
      const cassette = await opening;
      try {
        const result = await hookUntilFailed(cassette, () => hook(...args));
        // What `beforeAll` returns is its clean-up.
        return typeof result === 'function' ? cover(result as Hook) : result;
      } catch (error) {
        hasFailed = true;
        throw error;
      }
    };
    // Vitest keeps a hook's time limit on the function.
    return Object.assign(covered, hook);
  };
  const hooks = TestRunner.getSuiteHooks(suite);
  hooks.beforeAll = hooks.beforeAll.map(cover);
  hooks.afterAll = hooks.afterAll.map(cover);
  return async () => {
    // A cassette that could not be opened has already failed its hook.
    const cassette = await opening?.catch(() => undefined);
    await cassette?.close(!hasFailed);
  };
}
