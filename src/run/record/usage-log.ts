import type { Progress, StepUsage } from './host.js';

/** Counts the calls, tokens and time of each step, and shows them as the run goes. */
export class UsageLog {
  readonly #progress: Progress | undefined;
  readonly #steps = new Map<string, StepUsage>();
  /** A run that starts over goes through its steps again, which is shown only where they go live. */
  readonly #ended = new Set<string>();
  readonly #startedAt = new Map<string, number>();

  constructor(progress: Progress | undefined) {
    this.#progress = progress;
  }

  /** A step that was cut short counts its time so far. */
  get all(): StepUsage[] {
    return [...this.#steps.values()].map((usage) => ({ ...usage, ms: usage.ms + this.#runningMs(usage.step) }));
  }

  /** The step's figures, to add to. */
  of(step: string): StepUsage {
    const usage = this.#steps.get(step) ?? {
      step,
      how: 'live',
      failed: false,
      calls: 0,
      inputTokens: 0,
      outputTokens: 0,
      ms: 0,
    };
    this.#steps.set(step, usage);
    return usage;
  }

  started(step: string): void {
    if (!this.#steps.has(step)) this.#progress?.stepStarted(step);
    this.of(step);
    this.#startedAt.set(step, performance.now());
  }

  ended(step: string, error: string | undefined): void {
    const usage = this.of(step);
    usage.ms += this.#runningMs(step);
    this.#startedAt.delete(step);
    usage.failed = error !== undefined;
    if (usage.how === 'live' || !this.#ended.has(step)) this.#progress?.stepEnded(usage, error);
    this.#ended.add(step);
  }

  #runningMs(step: string): number {
    const now = performance.now();
    return now - (this.#startedAt.get(step) ?? now);
  }
}
