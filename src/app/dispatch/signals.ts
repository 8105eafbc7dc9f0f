import type { EffectContext } from '../define/port.js';
import { ignore } from './observer.js';

/**
 * The signal of a dispatch whose caller gave none. It is shared, because making an AbortSignal costs more than a whole
 * dispatch. It never fires, so it drops its listeners, which would otherwise pile up for the life of the process.
 */
export const NEVER_ABORTED: AbortSignal = Object.defineProperty(new AbortController().signal, 'addEventListener', {
  value: ignore,
});

// Node fires a longer timer at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs `work` with a signal that follows `outer`. After `ms` it aborts that signal and rejects, with the same error. */
export async function withTimeout(
  work: (context: EffectContext) => unknown,
  outer: AbortSignal,
  ms: number,
  timeoutError: () => Error,
): Promise<unknown> {
  const controller = new AbortController();
  const follow = () => controller.abort(outer.reason);
  outer.addEventListener('abort', follow);
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise((_, reject) => {
    const expire = () => {
      const error = timeoutError();
      reject(error);
      controller.abort(error);
    };
    timer = setTimeout(expire, Math.min(ms, LONGEST_TIMER_MS));
  });
  try {
    return await Promise.race([timeout, work({ signal: controller.signal })]);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', follow);
  }
}
