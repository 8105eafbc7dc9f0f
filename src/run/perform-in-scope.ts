import type { Player } from '../cassette/player.js';
import type { Scope } from '../cassette/session.js';
import type { StepCall, StepWorker } from '../engine/driver.js';
import type { Entry } from '../fixture/entries.js';

/** Runs an attempt's real code over a cassette. One that timed out while waiting for a reply does so again at once. */
export function performInScope(
  call: StepCall,
  worker: StepWorker,
  player: Player,
  recorded: Entry | undefined,
): Promise<unknown> {
  const onUnanswered = hasTimedOut(recorded) ? call.expire : undefined;
  return player.run({ ...scopeOf(call), onUnanswered }, () => worker.perform(call));
}

/** A cassette keeps its scopes to the end of the run, so one must not hold on to all that its step was given. */
export function scopeOf({ step, attempt, timeoutMs, signal, expire }: StepCall): Scope {
  return { step, attempt, limit: { timeoutMs, signal, expire } };
}

export function hasTimedOut(entry: Entry | undefined): boolean {
  return isTimeOutOf(entry?.step_id, entry?.error);
}

/** A fixture keeps only an error's message, so that is what tells a time-out. */
export function isTimeOutOf(step: string | undefined, error: unknown): boolean {
  return typeof error === 'string' && error.includes(`Step '${step}' timed out after `);
}
