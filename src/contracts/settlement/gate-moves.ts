// Ways to bring the gate of step `a` into a state that several groups of laws start from.
import type { PendingGate } from '../../engine/run-record.js';
import { answer, DUE, EXPIRES_TO_DEFAULT, expire } from './deltas.js';
import type { Applied, RunUnderTest } from './run-under-test.js';

export async function approve(run: RunUnderTest): Promise<void> {
  await run.openGate('a');
  await run.apply(answer('a'));
}

/** Leaves `a` at its gate and `b` in progress. Nothing can be claimed once a gate is open, so `b` goes first. */
export async function gateBesideSibling(run: RunUnderTest, gate?: Partial<PendingGate>): Promise<void> {
  await run.claim('b');
  await run.openGate('a', gate);
}

export async function letExpire(run: RunUnderTest, gate = EXPIRES_TO_DEFAULT): Promise<Applied> {
  await run.openGate('a', gate);
  return run.apply(expire('a'), DUE);
}
