import { sharedByCopies } from '../session.js';

/** Taken before fake timers, or our own, can replace them. */
export const REAL = sharedByCopies('real-time', () => {
  const { setTimeout, clearTimeout, setInterval, setImmediate } = process.getBuiltinModule('node:timers');
  return { setTimeout, clearTimeout, setInterval, setImmediate, Date, now: Date.now, random: Math.random };
});

/** Returns the function that cancels it. */
export function afterRealDelay(ms: number, fn: () => void): () => void {
  const timer = REAL.setTimeout(fn, ms);
  return () => REAL.clearTimeout(timer);
}

/** Resolves once everything that is ready to run has run. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => REAL.setImmediate(resolve));
}
