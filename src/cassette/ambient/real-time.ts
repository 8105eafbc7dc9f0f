import { sharedByCopies } from '../session.js';

/** Taken before fake timers, or our own, can replace them. */
const real = sharedByCopies('real-time', () => {
  const { setTimeout, clearTimeout, setImmediate } = process.getBuiltinModule('node:timers');
  return { setTimeout, clearTimeout, setImmediate, now: Date.now };
});

export const realNow = real.now;

/** Returns the function that cancels it. */
export function afterRealDelay(ms: number, fn: () => void): () => void {
  const timer = real.setTimeout(fn, ms);
  return () => real.clearTimeout(timer);
}

/** Resolves once everything that is ready to run has run. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => real.setImmediate(resolve));
}
