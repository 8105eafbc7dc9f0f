import type { Ambient, Timer } from '../ambient/ambient.js';
import { Chance } from '../ambient/chance.js';
import { Clock } from '../ambient/clock.js';
import { REAL } from '../ambient/real-time.js';
import type { Call, StoredScope, Wait } from '../format.js';
import type { TimeLimit } from '../session.js';

/** Skipping a shorter timer would save no time. */
const SHORTEST_WAIT_MS = 20;

/** Where one call falls among the others of its scope. */
export interface Moment {
  /** Counts from 1. */
  ordinal: number;
  /** The scope's counters when the request was made. */
  atStart: { reads: number; waits: number; isAlone: boolean; isLate: boolean };
  reply?: { turn: number; reads: number; waits: number; clock: number | undefined };
  waitsAtEnd?: number;
}

/**
 * The time of one scope while recording. It notes what a replay needs to show the code the same times and random
 * values, and gives for storing only the part that the code depended on.
 */
export class Timeline implements Ambient {
  readonly clock: Clock;
  readonly chance: Chance;
  requests = 0;
  hasOverlap = false;
  readonly #limit: TimeLimit | undefined;
  readonly #realStart = REAL.now();
  #replies = 0;
  #keepsOrder = false;
  #bodiesArriving = 0;
  #drawsAtOverlap: number | undefined;
  readonly #waits: Wait[] = [];
  /** The waits up to here were followed by a request or a reply. Later ones have nothing to do with a service. */
  #waitsThatCount = 0;

  constructor({ time, seed }: StoredScope = {}, limit?: TimeLimit) {
    this.#limit = limit;
    this.clock = new Clock(time === undefined ? undefined : Date.parse(time));
    this.chance = new Chance(seed);
  }

  onTimerFired({ delay }: Timer): void {
    if (delay >= SHORTEST_WAIT_MS && this.requests > 0) this.#waits.push({ ms: delay, requests: this.requests });
  }

  /** Every copy of undici's `fetch` reads the clock for its statistics. Once the code has too, it no longer matters. */
  isIncidentalRead(): boolean {
    return this.clock.reads === 0 && this.#replies > 0 && /processResponseEndOfBody/.test(callerOfDateNow());
  }

  noteRequest(): Moment {
    const isAlone = this.#replies === this.requests;
    this.hasOverlap ||= !isAlone;
    this.requests += 1;
    this.#waitsThatCount = this.#waits.length;
    const atStart = { reads: this.clock.reads, waits: this.#waits.length, isAlone, isLate: this.#hasTimedOut };
    return { ordinal: this.requests, atStart };
  }

  /** The head of a reply has come, or the call has failed without one. */
  noteReply(moment: Moment): void {
    const { ordinal, atStart } = moment;
    const wasAlone = atStart.isAlone && ordinal === this.requests && this.#bodiesArriving === 0;
    // Where other code ran during the call, what it saw would depend on how long the call took.
    const movesClock = wasAlone && atStart.reads === this.clock.reads;
    if (movesClock) this.clock.moveTo(REAL.now() - this.#realStart);
    if (this.hasOverlap) this.#drawsAtOverlap ??= this.chance.draws;
    const { reads, elapsed } = this.clock;
    moment.reply = { turn: this.#replies, reads, waits: this.#waits.length, clock: movesClock ? elapsed : undefined };
    this.#replies += 1;
    this.#waitsThatCount = this.#waits.length;
  }

  /** Returns the function to call when the body has ended. */
  noteBodyArriving(moment: Moment): (wasAwaited: boolean) => void {
    this.#bodiesArriving += 1;
    return (wasAwaited) => {
      this.#bodiesArriving -= 1;
      if (wasAwaited) moment.waitsAtEnd = this.#waits.length;
      this.#waitsThatCount = this.#waits.length;
    };
  }

  /** A client has given up on a stream, perhaps because a timer ran out. */
  noteGivingUp(): void {
    this.#waitsThatCount = this.#waits.length;
  }

  timingOf({ atStart, reply, waitsAtEnd = 0 }: Moment, wasAnswered: boolean): Partial<Call> {
    if (!reply) return {};
    // A replay must spend the time that the replies took, to run out of it at the same point.
    const clock = reply.reads < this.clock.reads || this.#hasTimedOut ? reply.clock : undefined;
    const drewSince = (this.#drawsAtOverlap ?? Number.POSITIVE_INFINITY) < this.chance.draws;
    const orderShows = clock !== undefined || drewSince || this.#keepsOrder;
    return {
      ...(atStart.isLate && { late: true }),
      ...(clock !== undefined && { clock }),
      ...(this.hasOverlap && orderShows && { turn: reply.turn }),
      ...(wasAnswered && reply.waits > atStart.waits && { afterWaits: reply.waits }),
      ...(waitsAtEnd > reply.waits && { endsAfterWaits: waitsAtEnd }),
    };
  }

  keepOrder(): void {
    this.#keepsOrder = true;
  }

  get #hasTimedOut(): boolean {
    return this.#limit?.signal.aborted === true;
  }

  stored(): StoredScope {
    return {
      ...(this.clock.reads > 0 && { time: new Date(this.clock.start).toISOString() }),
      ...(this.chance.draws > 0 && { seed: this.chance.seed }),
      ...(this.#waitsThatCount > 0 && { waits: this.#waits.slice(0, this.#waitsThatCount) }),
    };
  }
}

/** The frames above the caller are the message, this function, `isIncidentalRead` and `Date.now`. */
function callerOfDateNow(): string {
  return new Error().stack?.split('\n')[4] ?? '';
}
