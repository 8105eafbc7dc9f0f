import { AsyncResource } from 'node:async_hooks';
import { patch, wrap } from '../intercept/patch.js';
import { currentSession } from '../session.js';
import type { Ambient, Timer } from './ambient.js';
import { REAL } from './real-time.js';

type Callback = (...args: unknown[]) => void;

/** Gives code under test its scope's clock. Returns the step that puts the globals back after fake timers. */
export function interceptTime(): () => void {
  const timers = process.getBuiltinModule('node:timers');
  const globals = { Date: scopedDate(), setTimeout: scopedTimeout(), setInterval: scopedInterval() };
  REAL.Date.now = function now() {
    const ambient = currentSession()?.ambient();
    return !ambient || ambient.isIncidentalRead?.() ? REAL.now() : ambient.clock.now();
  };
  REAL.Date.prototype.constructor = globals.Date;
  interceptPromisedTimers(globals.setTimeout);
  for (const method of ['race', 'any']) {
    patch(Promise, method, (_args, callReal) => {
      currentSession()?.ambient()?.keepOrder?.();
      return callReal();
    });
  }
  // Fake timers are left alone, here and when they are put on later: a test that uses them has chosen its time.
  return () => {
    for (const owner of [globalThis, timers]) {
      for (const name of ['Date', 'setTimeout', 'setInterval'] as const) {
        if (Reflect.get(owner, name) === REAL[name]) Reflect.set(owner, name, globals[name]);
      }
    }
  };
}

function scopedDate(): DateConstructor {
  return new Proxy(REAL.Date, {
    apply: (RealDate) => new RealDate(RealDate.now()).toString(),
    construct: (RealDate, args, subclass) =>
      Reflect.construct(RealDate, args.length ? args : [RealDate.now()], subclass),
  });
}

function scopedTimeout(): typeof setTimeout {
  return wrap(REAL.setTimeout, ([callback, delay, ...rest], callReal) => {
    const ambient = currentSession()?.ambient();
    if (!ambient || typeof callback !== 'function') return callReal();
    const context = new AsyncResource('realm-replay.timer');
    const fire = (): void => {
      noteFired(ambient, timer);
      (callback as Callback).apply(timeout, rest);
    };
    const timeout = callReal([fire, delay]) as NodeJS.Timeout & { _destroyed: boolean };
    const timer: Timer = {
      delay: millisecondsOf(delay),
      due: ambient.clock.elapsed + millisecondsOf(delay),
      isPending: () => !timeout._destroyed,
      fireNow() {
        REAL.clearTimeout(timeout);
        context.runInAsyncScope(fire);
      },
    };
    ambient.onTimerSet?.(timer);
    return timeout;
  });
}

function scopedInterval(): typeof setInterval {
  return wrap(REAL.setInterval, ([callback, delay, ...rest], callReal) => {
    const clock = currentSession()?.ambient()?.clock;
    if (!clock || typeof callback !== 'function') return callReal();
    let due = clock.elapsed;
    const tick = function (this: unknown): void {
      due += millisecondsOf(delay);
      clock.moveTo(due);
      (callback as Callback).apply(this, rest);
    };
    return callReal([tick, delay]);
  });
}

/** Node builds these two on timers of its own, which would be out of sight. */
function interceptPromisedTimers(setScopedTimeout: typeof setTimeout): void {
  patch(process.getBuiltinModule('node:timers/promises'), 'setTimeout', ([delay, value, options], callReal) => {
    if (!currentSession()?.ambient()) return callReal();
    const { signal, ref = true } = (options ?? {}) as { signal?: AbortSignal; ref?: boolean };
    if (signal?.aborted) return callReal();
    return new Promise((resolve) => {
      const onAbort = (): void => {
        REAL.clearTimeout(timeout);
        // Called with an aborted signal, the real function rejects with Node's own error.
        resolve(callReal());
      };
      const timeout = setScopedTimeout(() => {
        signal?.removeEventListener('abort', onAbort);
        resolve(value);
      }, delay as number);
      if (!ref) timeout.unref();
      signal?.addEventListener('abort', onAbort, { once: true });
    });
  });
  patch(AbortSignal, 'timeout', ([delay], callReal) => {
    if (!currentSession()?.ambient() || !Number.isInteger(delay) || (delay as number) < 0) return callReal();
    const controller = new AbortController();
    const timeOut = (): void =>
      controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    setScopedTimeout(timeOut, delay as number).unref();
    return controller.signal;
  });
}

function noteFired(ambient: Ambient, timer: Timer): void {
  ambient.clock.moveTo(timer.due);
  ambient.onTimerFired?.(timer);
}

/** Node runs a timer with any other delay after 1 ms. */
function millisecondsOf(delay: unknown): number {
  const ms = Math.ceil(Number(delay));
  return ms >= 1 && ms < 2 ** 31 ? ms : 1;
}
