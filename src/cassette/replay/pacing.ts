import type { Ambient, Timer } from '../ambient/ambient.js';
import { Chance } from '../ambient/chance.js';
import { Clock } from '../ambient/clock.js';
import { afterRealDelay, nextTurn } from '../ambient/real-time.js';
import type { Call, StoredScope, Wait } from '../format.js';

/** With no request, reply or timer for this long, the code is taken to be waiting. */
const IDLE_MS = 10;
/** How long a reply waits for what came before it in the recording, in case the code no longer does that. */
const PATIENCE_MS = 1000;

interface Hold {
  isReady(): boolean;
  patience: number;
  onIdle?: (() => void) | undefined;
  release(): void;
}

/**
 * The time of one scope in replay. It keeps replies in the recorded order where something depended on that, and cuts
 * short the timers that only waited for a service.
 */
export class Pacing implements Ambient {
  readonly clock: Clock;
  readonly chance: Chance;
  requests = 0;
  #replies = 0;
  readonly #waits: Wait[];
  #waitsOver = 0;
  readonly #maySkip: boolean;
  readonly #timers = new Set<Timer>();
  /** Timers set since a miss. The replay has failed by then, and they are mostly a client's pauses between retries. */
  #doomed: WeakSet<Timer> | undefined;
  readonly #holds = new Set<Hold>();
  #keepsOrder = true;
  #idleFor = 0;
  #stopWatching: (() => void) | undefined;
  #isClosed = false;

  /** `maySkip` is false where a timer could be waiting for something real, such as an allowed host. */
  constructor({ time, seed, waits = [] }: StoredScope, maySkip: boolean) {
    this.clock = new Clock(time === undefined ? undefined : Date.parse(time));
    this.chance = new Chance(seed);
    this.#waits = [...waits];
    this.#maySkip = maySkip;
  }

  noteRequest(): number {
    this.requests += 1;
    this.stir();
    return this.requests;
  }

  noteMiss(): void {
    this.#doomed ??= new WeakSet();
  }

  /** Counts a reply, once it may be given. Most may be at once, and then there is no promise to wait for. */
  beforeReply(call: Call): Promise<void> | undefined {
    if (call.clock !== undefined || call.turn !== undefined || call.afterWaits !== undefined) return this.#queue(call);
    this.#replies += 1;
    this.stir();
    return undefined;
  }

  afterWaits(count: number): Promise<void> {
    return this.hold(() => !this.#keepsOrder || this.#waitsOver >= count);
  }

  /** Resolves when `isReady`, or when the code has done nothing for `patience` and has no timer of the recording's left. */
  hold(isReady: () => boolean, patience = PATIENCE_MS, onIdle?: () => void): Promise<void> {
    if (isReady()) return Promise.resolve();
    return new Promise((release) => {
      this.#holds.add({ isReady, patience, onIdle, release });
      this.stir();
    });
  }

  /** Something has happened: holds may be over, and the code is not idle. */
  stir(): void {
    this.#idleFor = -IDLE_MS;
    for (const hold of this.#holds) if (hold.isReady()) this.#release(hold);
    const hasWork = this.#holds.size > 0 || (this.#timers.size > 0 && (this.#waits.length > 0 || this.#doomed));
    if (hasWork && !this.#stopWatching) this.#watch();
  }

  onTimerSet(timer: Timer): void {
    this.#timers.add(timer);
    this.#doomed?.add(timer);
    this.stir();
  }

  onTimerFired(timer: Timer): void {
    this.#timers.delete(timer);
    const index = this.#waits.findIndex((wait) => this.#isFor(wait, timer));
    if (index !== -1) {
      this.#waits.splice(index, 1);
      this.#waitsOver += 1;
    }
    this.stir();
  }

  close(): void {
    this.#isClosed = true;
    this.#stopWatching?.();
    for (const hold of this.#holds) if (hold.patience === PATIENCE_MS) this.#release(hold);
  }

  async #queue({ clock = 0, turn = 0, afterWaits = 0 }: Call): Promise<void> {
    const isDue = (): boolean => !this.#keepsOrder || (this.#replies >= turn && this.#waitsOver >= afterWaits);
    if (!isDue()) {
      await this.hold(isDue);
      this.#keepsOrder &&= isDue();
    }
    // Code that is still running, or handling the reply before, must not see the clock move.
    await nextTurn();
    this.clock.moveTo(clock);
    this.#replies += 1;
    this.stir();
  }

  #watch(): void {
    if (this.#isClosed) return;
    this.#stopWatching = afterRealDelay(IDLE_MS, () => {
      this.#stopWatching = undefined;
      this.#idleFor += IDLE_MS;
      const isBusy = this.#idleFor <= 0 || process.getActiveResourcesInfo().some((kind) => kind.includes('Req'));
      if (!isBusy) this.#whenIdle();
      if ((isBusy || this.#holds.size > 0) && !this.#stopWatching) this.#watch();
    });
  }

  #whenIdle(): void {
    let next: Timer | undefined;
    for (const timer of this.#timers) {
      if (!timer.isPending()) this.#timers.delete(timer);
      else if (!next || timer.due < next.due) next = timer;
    }
    const isWait = next !== undefined && this.#waits.some((wait) => this.#isFor(wait, next));
    if (next && this.#maySkip && (isWait || this.#doomed?.has(next))) {
      next.fireNow();
      return;
    }
    for (const hold of this.#holds) {
      const { onIdle } = hold;
      hold.onIdle = undefined;
      onIdle?.();
      if (!isWait && this.#idleFor >= hold.patience) this.#release(hold);
    }
  }

  #isFor({ ms, requests }: Wait, timer: Timer): boolean {
    return ms === timer.delay && requests <= this.requests;
  }

  #release(hold: Hold): void {
    this.#holds.delete(hold);
    hold.release();
  }
}
