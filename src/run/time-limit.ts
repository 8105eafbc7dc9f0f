import { afterRealDelay, nextTurn, REAL } from '../cassette/ambient/real-time.js';

/** Time for a timer that does not keep the process alive, such as that of `AbortSignal.timeout`, to fire. */
const GRACE_MS = 3000;

/** Most attempts in a replay end before any timer could fire, so a limit gets its timer only on the next turn. */
let awaitingTimers: Set<() => void> | undefined;

/** Starts a step's time limit, and returns the function that ends it. */
export function startLimit(ms: number, expire: () => void): () => void {
  const started = process.uptime();
  let cancel: (() => void) | undefined;
  const setTimer = (): void => {
    cancel = expireAfter(ms - (process.uptime() - started) * 1000, expire);
  };
  if (!awaitingTimers) void nextTurn().then(setTimers);
  awaitingTimers ??= new Set();
  awaitingTimers.add(setTimer);
  return () => (cancel ? cancel() : awaitingTimers?.delete(setTimer));
}

function setTimers(): void {
  for (const setTimer of awaitingTimers ?? []) setTimer();
  awaitingTimers = undefined;
}

/**
 * Once the process has nothing left to wait for, the step can never end, so the limit is brought forward rather than
 * leaving the command to sit out the default hour.
 */
function expireAfter(ms: number, expire: () => void): () => void {
  const limit = REAL.setTimeout(expire, Math.max(ms, 0)).unref();
  let cancelGrace: (() => void) | undefined;
  const onIdle = (): void => {
    cancelGrace = afterRealDelay(GRACE_MS, expire);
  };
  process.once('beforeExit', onIdle);
  return () => {
    REAL.clearTimeout(limit);
    cancelGrace?.();
    process.off('beforeExit', onIdle);
  };
}
