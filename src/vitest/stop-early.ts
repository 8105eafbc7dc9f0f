import type { RunnerTestCase } from 'vitest';
import { afterRealDelay } from '../cassette/ambient/real-time.js';
import type { OpenCassette } from '../cassette/open-cassette.js';

/** How long code may go on once its replay is certain to fail. Most ends by itself, and cleans up as it goes. */
const GRACE_MS = 200;

/**
 * Runs a test, and stops waiting for its function if that hangs or retries after a mismatch. Its `afterEach` hooks still
 * run. Resolves to whether it was stopped.
 */
export async function runUntilFailed(
  test: RunnerTestCase,
  cassette: OpenCassette,
  runTest: () => Promise<void>,
): Promise<boolean> {
  let wasStopped = false;
  await afterFailure(cassette, cassette.run(runTest), () => {
    if (test.result?.state !== 'run') return;
    wasStopped = true;
    // Vitest gives up on a test's function at this event. The signal stays unaborted, so a retry starts afresh.
    test.context.signal.dispatchEvent(new Event('abort'));
  });
  return wasStopped;
}

/** The result of a suite's hook, unless it hangs or retries after a mismatch. */
export function hookUntilFailed(cassette: OpenCassette, hook: () => unknown): Promise<unknown> {
  let stop = (): void => {};
  const running = new Promise((resolve, reject) => {
    stop = () => reject(new Error('The hook was stopped, because its calls do not match its cassette.'));
    cassette.run(async () => hook()).then(resolve, reject);
  });
  return afterFailure(cassette, running, stop);
}

/** Calls `stop` until the work ends, since the mismatch may come before the test's function has started. */
async function afterFailure<T>(cassette: OpenCassette, work: Promise<T>, stop: () => void): Promise<T> {
  let cancel: (() => void) | undefined;
  let hasEnded = false;
  const stopSoon = (): void => {
    if (hasEnded) return;
    cancel = afterRealDelay(GRACE_MS, () => {
      stop();
      stopSoon();
    });
  };
  void cassette.failed.then(stopSoon);
  try {
    return await work;
  } finally {
    hasEnded = true;
    cancel?.();
  }
}
