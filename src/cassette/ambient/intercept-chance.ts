import { type Handler, patch } from '../intercept/patch.js';
import { currentSession } from '../session.js';
import { REAL } from './real-time.js';

/**
 * Gives code under test its scope's `Math.random()` and `randomUUID()`. `randomBytes` and `getRandomValues` make
 * keys, and stay unpredictable. Returns the step that puts `Math.random` back after a test's own spy.
 */
export function interceptChance(): () => void {
  const crypto = process.getBuiltinModule('node:crypto');
  const uuid: Handler = (_args, callReal) => currentSession()?.ambient()?.chance.uuid() ?? callReal();
  patch(crypto, 'randomUUID', uuid);
  patch(Object.getPrototypeOf(globalThis.crypto), 'randomUUID', uuid);
  const random = (): number => currentSession()?.ambient()?.chance.random() ?? REAL.random();
  return () => {
    if (Math.random === REAL.random) Math.random = random;
  };
}
