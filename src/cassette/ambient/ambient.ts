import type { Chance } from './chance.js';
import type { Clock } from './clock.js';

/** A one-shot timer that code under test has set. */
export interface Timer {
  delay: number;
  /** When it is due, as the scope's `Clock.elapsed`. */
  due: number;
  isPending(): boolean;
  fireNow(): void;
}

/** What one scope sees in place of the real time and chance. */
export interface Ambient {
  clock: Clock;
  chance: Chance;
  onTimerSet?(timer: Timer): void;
  onTimerFired?(timer: Timer): void;
  /** Whether this read of the clock is none of the code's, so that no time need be stored for it. */
  isIncidentalRead?(): boolean;
  /** The code depends on which reply comes first. */
  keepOrder?(): void;
}
