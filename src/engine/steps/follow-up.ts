import { executionsOf } from '../evidence.js';
import type { RunHandle } from '../run-handle.js';
import type { DecidedGuard, SettlementResult } from '../settlement/delta.js';
import { decideNextGuard } from '../settlement/guards.js';
import { drainFinalizers } from './finalizers.js';

/** What follows any settlement: word of the guards that it decided, and the finalizers if it ended the run. */
export async function followUp(handle: RunHandle, result: SettlementResult): Promise<void> {
  if (!result.applied) return;
  for (const guard of result.guards ?? []) reportGuard(handle, guard);
  if (result.transitioned) await drainFinalizers(handle);
}

/** Decides the guards that no settlement has led up to, such as one that depends on nothing. */
export async function decideGuards(handle: RunHandle): Promise<void> {
  const delta = decideNextGuard(handle.definition, handle.run, handle.now());
  if (!delta) return;
  // The store decides any others in the same write.
  const result = await handle.settle(delta);
  if (result.applied) reportGuard(handle, { step: delta.step, outcome: delta.outcome });
  await followUp(handle, result);
}

function reportGuard(handle: RunHandle, guard: DecidedGuard): void {
  const { step, outcome } = guard;
  handle.guards.push(guard);
  handle.setting.stepStarted?.(step);
  const message = outcome === 'resolution_error' && executionsOf(handle.run.evidence, step).at(-1)?.error;
  handle.setting.stepEnded?.(step, message ? { code: 'GUARD_RESOLUTION_ERROR', message } : undefined);
}
