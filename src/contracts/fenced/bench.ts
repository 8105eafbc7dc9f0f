import { setImmediate } from 'node:timers/promises';
import type { RunRecord } from '../../engine/run-record.js';
import type { RunFence, TraceFence } from '../../stores/fence.js';
import { FENCED_FUNCTIONS, type TraceBufferStore, type TraceEntry } from '../../stores/trace-buffer-store.js';
import { errorCodeOf } from '../../support/error-code.js';
import type { Rule } from '../contract-case.js';
import { expectRejection, expectSame, outcomeOf, violation } from '../expect.js';
import type { Watchdog } from '../watchdog.js';
import type { FencedTraceBufferContractAdapter, FencedTraceBufferLaw, TraceKey } from './adapter.js';
import { type FenceRunPark, fenceTestRun } from './run-source.js';

export type FencedNeed = 'fenced' | 'park' | 'seal' | 'writer_nonce_carriage' | 'bytesOracle' | 'rawWalAccess';
export type FencedRule = Rule<FencedTraceBufferLaw, FencedBench, FencedNeed>;
export type FencedFunction = 'appendFenced' | 'deleteFenced' | 'deleteAllForRunFenced' | 'sealFenced';

/** Holds on a new key, whose run does not exist. */
export const PASSING: RunFence = { kind: 'run_absent' };
/** Refuses once the key's run is live. */
export const REFUSING: RunFence = { kind: 'run_absent_or_terminal' };

/** The events that a seeded key holds, and those that `call('appendFenced')` adds. */
export const SEED = ['seed-1', 'seed-2'];
export const BATCH = ['added-1', 'added-2', 'added-3'];

/** What a key holds, as event names. */
export interface Contents {
  live: string[];
  sealed: string[][];
}

export const EMPTY: Contents = { live: [], sealed: [] };
export const UNTOUCHED: Contents = { live: SEED, sealed: [] };

/** What a seeded key holds once each function has acted on it. */
export const AFTER: Record<FencedFunction, Contents> = {
  appendFenced: { live: [...SEED, ...BATCH], sealed: [] },
  deleteFenced: EMPTY,
  deleteAllForRunFenced: EMPTY,
  sealFenced: { live: [], sealed: [SEED] },
};

/** The moves that the fenced laws are made of. */
export class FencedBench {
  /** A case that needs a function which the store lacks is skipped, so here it has them all. */
  readonly store: Required<TraceBufferStore>;
  readonly adapter: FencedTraceBufferContractAdapter;
  readonly #watchdog: Watchdog;

  constructor(store: TraceBufferStore, adapter: FencedTraceBufferContractAdapter, watchdog: Watchdog) {
    this.store = store as Required<TraceBufferStore>;
    this.adapter = adapter;
    this.#watchdog = watchdog;
  }

  get park(): FenceRunPark {
    return this.adapter.fenceRunPark as FenceRunPark;
  }

  /** Those that the store has. */
  get fencedFunctions(): FencedFunction[] {
    return [...FENCED_FUNCTIONS, 'sealFenced' as const].filter((name) => this.store[name]);
  }

  async seededKey(key = this.adapter.makeKey()): Promise<TraceKey> {
    await this.store.append(key.runId, key.stepId, entriesNamed(SEED));
    return key;
  }

  /** Another step of the same run, seeded too. */
  seededSibling(key: TraceKey): Promise<TraceKey> {
    return this.seededKey({ ...key, stepId: `${key.stepId}-sibling` });
  }

  /** With `null`, the run does not exist. */
  async setRun({ runId }: TraceKey, run: RunRecord | null = fenceTestRun(runId)): Promise<void> {
    await (run ? this.adapter.fenceRuns.put(run) : this.adapter.fenceRuns.remove(runId));
  }

  call(name: FencedFunction, { runId, stepId }: TraceKey, fence: TraceFence): Promise<unknown> {
    if (name === 'appendFenced') return this.store.appendFenced(runId, stepId, entriesNamed(BATCH), fence);
    if (name === 'deleteAllForRunFenced') return this.store.deleteAllForRunFenced(runId, fence as RunFence);
    return this.store[name](runId, stepId, fence);
  }

  async read({ runId, stepId }: TraceKey): Promise<string[]> {
    return eventsOf(await this.store.read(runId, stepId));
  }

  async expectContents(when: string, key: TraceKey, expected: Contents): Promise<void> {
    const artifacts = (await this.store.listSealedForRun?.(key.runId)) ?? [];
    const sealed = artifacts
      .filter(({ step_id }) => step_id === key.stepId)
      .sort((a, b) => a.seq - b.seq)
      .map(({ lines }) => eventsOf(lines.flatMap(({ entries }) => entries)));
    expectSame(`the key's events ${when}`, { live: await this.read(key), sealed }, expected);
  }

  /** Runs `meanwhile` while the call is parked in its read of the run, then lets the call finish. */
  async whileHeld<T>(name: FencedFunction, key: TraceKey, fence: TraceFence, meanwhile: () => Promise<T>): Promise<T> {
    const { entered, release } = this.park.parkNextRead(key.runId);
    // A case that fails or times out must not leave the store holding a lock or a connection.
    this.#watchdog.atEnd(release);
    const call = this.call(name, key, fence);
    const parked = await Promise.race([entered.then(() => true), call.then(() => false)]);
    if (!parked) throw violation(`${name} to read the run for its fence`, 'it returned without reading');
    const result = await meanwhile();
    release();
    await call;
    return result;
  }

  /** Puts a live run behind the key, and fails unless the fence then refuses the call. */
  async expectRefusedUnderLiveRun(name: FencedFunction, key: TraceKey): Promise<void> {
    await this.setRun(key);
    await expectRejection(`${name} under a live run`, this.call(name, key, REFUSING), 'STATE_RUN_BUSY');
  }

  /** Fails if a call that should be waiting for a held key succeeds in the time that other work takes. */
  async expectWaiting(calls: Record<string, Promise<unknown>>): Promise<void> {
    const succeeded: string[] = [];
    for (const [name, call] of Object.entries(calls)) {
      void outcomeOf(call).then(({ status }) => status === 'fulfilled' && succeeded.push(name));
    }
    const unrelated = this.adapter.makeKey();
    for (let turn = 0; turn < 5; turn += 1) await this.read(unrelated);
    await setImmediate();
    if (succeeded.length > 0) throw violation(`${succeeded.join(' and ')} to wait for the held key`, 'it went ahead');
  }
}

/** The result of a call that met a held key, or `undefined` if it gave up, as a store with lock time-outs may. */
export function unlessBusy<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error) => {
    if (errorCodeOf(error) === 'STATE_RUN_BUSY') return undefined;
    throw error;
  });
}

export function needsOf(name: FencedFunction, ...more: FencedNeed[]): FencedNeed[] {
  return [name === 'sealFenced' ? 'seal' : 'fenced', ...more];
}

export function entriesNamed(events: readonly string[]): TraceEntry[] {
  return events.map((event) => ({ event }));
}

function eventsOf(entries: readonly TraceEntry[]): string[] {
  return entries.map(({ event }) => event);
}
