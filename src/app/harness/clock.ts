import { types } from 'node:util';
import { demand, demandFunction, demandOptions } from '../define/checks.js';

export type Instant = string | number | Date;

export interface DeterministicClockOptions<Value = string> {
  /** `2000-01-01T00:00:00.000Z` by default. */
  readonly start?: Instant | undefined;
  /** How far each `now()` moves the clock; 0 by default. */
  readonly stepMs?: number | undefined;
  /** Shapes what the clock gives; ISO text by default. */
  readonly project?: ((date: Date) => Value) | undefined;
}

export interface DeterministicClock<Value = string> {
  /** Reads the clock, then steps it. */
  now(): Value;
  peek(): Value;
  advanceBy(ms: number): void;
  set(instant: Instant): void;
  /** Goes back to the start, and to no calls. */
  reset(): void;
  /** How often `now()` was called. */
  calls(): number;
}

/** A clock that moves only when it is read or told to. */
export function createDeterministicClock<Value = string>(
  options: DeterministicClockOptions<Value> = {},
): DeterministicClock<Value> {
  demandOptions(options, ['start', 'stepMs', 'project'], 'createDeterministicClock()');
  const { start = '2000-01-01T00:00:00.000Z', stepMs = 0, project = (date) => date.toISOString() as Value } = options;
  demand(Number.isFinite(stepMs), "'stepMs'", 'a finite number', stepMs);
  demandFunction(project, "'project'");
  const startMs = epochMs(start);
  let currentMs = startMs;
  let calls = 0;
  const peek = () => project(new Date(currentMs));
  return {
    now() {
      const value = peek();
      currentMs += stepMs;
      calls += 1;
      return value;
    },
    peek,
    advanceBy(ms) {
      demand(Number.isFinite(ms), 'The time to advance by', 'a finite number', ms);
      currentMs += ms;
    },
    set(instant) {
      currentMs = epochMs(instant);
    },
    reset() {
      currentMs = startMs;
      calls = 0;
    },
    calls: () => calls,
  };
}

function epochMs(instant: Instant): number {
  const readable = typeof instant === 'string' || typeof instant === 'number' || types.isDate(instant);
  const ms = readable ? new Date(instant).getTime() : Number.NaN;
  demand(!Number.isNaN(ms), "The clock's time", 'a valid date, as text, epoch milliseconds or a Date', instant);
  return ms;
}
