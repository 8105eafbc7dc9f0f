import { REAL } from './real-time.js';

/** A loop that spins until a deadline would never end, so past this many reads the clock creeps forward. */
const READS_BEFORE_CREEPING = 100_000;
const READS_PER_MILLISECOND = 1000;

/** A clock that moves on replies and timers, and not on reads: one more `Date.now()` changes nothing. */
export class Clock {
  readonly start: number;
  /** Milliseconds since `start`. */
  elapsed = 0;
  reads = 0;
  /** Hears of each move that a timer or a reply makes. */
  onMove: ((elapsed: number) => void) | undefined;
  #readsAtLastMove = 0;

  constructor(start = REAL.now()) {
    this.start = start;
  }

  now(): number {
    this.reads += 1;
    const standstill = this.reads - this.#readsAtLastMove;
    if (standstill > READS_BEFORE_CREEPING && standstill % READS_PER_MILLISECOND === 0) this.elapsed += 1;
    return this.start + this.elapsed;
  }

  moveTo(elapsed: number): void {
    if (elapsed <= this.elapsed) return;
    this.elapsed = elapsed;
    this.#readsAtLastMove = this.reads;
    this.onMove?.(elapsed);
  }
}
