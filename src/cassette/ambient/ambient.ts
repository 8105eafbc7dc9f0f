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
}
