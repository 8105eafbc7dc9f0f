// From the module, because a test file's fake timers replace the globals.
import { clearTimeout, setTimeout } from 'node:timers';
import { violation } from './expect.js';

/** Under the 5 s that Vitest and Jest allow a test, so that the failure is ours, and names the call. */
export const DEFAULT_TIMEOUT_MS = 4000;

/** Follows the calls that one case makes, and fails the case when none has started or ended for too long. */
export class Watchdog {
  readonly #timeoutMs: number;
  readonly #pending = new Set<{ name: string }>();
  readonly #throwers = new Map<unknown, string>();
  readonly #cleanUps: (() => void)[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  /** The same store, with its functions followed. One that throws at once gives a rejection like any other. */
  watch<Store extends object>(store: Store): Store {
    // The proxy's target is a child of the store, because a proxy may not replace the functions of a frozen target.
    return new Proxy(Object.create(store), {
      get: (_target, name) => {
        const member: unknown = Reflect.get(store, name);
        if (typeof member !== 'function') return member;
        return (...args: unknown[]) => this.#follow(String(name), () => member.apply(store, args));
      },
    });
  }

  /** The function of the store that rejected with this error. */
  throwerOf(error: unknown): string | undefined {
    return this.#throwers.get(error);
  }

  /** `cleanUp` runs when the case ends, even if the check is still stuck. */
  atEnd(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  async guard(check: () => Promise<void> | void): Promise<void> {
    const stalled = new Promise<never>((_resolve, reject) => {
      this.#timer = setTimeout(() => reject(this.#stall()), this.#timeoutMs);
    });
    try {
      await Promise.race([stalled, check()]);
    } finally {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      for (const cleanUp of this.#cleanUps) cleanUp();
    }
  }

  async #follow(name: string, call: () => unknown): Promise<unknown> {
    const entry = { name };
    this.#pending.add(entry);
    this.#timer?.refresh();
    try {
      return await call();
    } catch (error) {
      this.#throwers.set(error, name);
      throw error;
    } finally {
      this.#pending.delete(entry);
      this.#timer?.refresh();
    }
  }

  #stall(): Error {
    const waiting = [...new Set([...this.#pending].map(({ name }) => name))].join(' and ') || 'a hook of the adapter';
    const expected = `an answer within ${this.#timeoutMs} ms (the adapter's timeoutMs)`;
    return violation(expected, `${waiting} did not return`);
  }
}
