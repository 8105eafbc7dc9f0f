/**
 * Stops a live run for a reason that is not the workflow's own, such as a refused write. The engine would take such an
 * error for a failed step and go on to retries, recovery steps and finalizers, so from then on nothing may go live.
 */
export class Halt {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal;
  readonly #stopped: Promise<never>;
  /** The step that was cut short. */
  step: string | undefined;

  constructor(interrupt: AbortSignal | undefined) {
    const signal = AbortSignal.any([this.#controller.signal, ...(interrupt ? [interrupt] : [])]);
    this.signal = signal;
    this.#stopped = new Promise((_, reject) => {
      signal.throwIfAborted();
      signal.addEventListener('abort', () => reject(signal.reason));
    });
    this.#stopped.catch(() => {});
  }

  stop(step: string | undefined, reason: unknown): void {
    if (this.signal.aborted) return;
    this.step = step;
    this.#controller.abort(reason);
  }

  throwIfHalted(): void {
    this.signal.throwIfAborted();
  }

  /** Runs our own part of a step. If it throws, the run halts. */
  async guard<T>(step: string, work: () => Promise<T>): Promise<T> {
    this.throwIfHalted();
    try {
      const result = await work();
      this.throwIfHalted();
      return result;
    } catch (error) {
      this.stop(step, error);
      throw error;
    }
  }

  race<T>(work: Promise<T>): Promise<T> {
    return Promise.race([this.#stopped, work]);
  }
}
