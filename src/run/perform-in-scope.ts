import type { Player } from '../cassette/player.js';
import type { StepCall, StepWorker } from '../engine/driver.js';
import type { Entry } from '../fixture/entries.js';

/** Runs an attempt's real code over a cassette. One that timed out while waiting for a reply does so again at once. */
export function performInScope(
  call: StepCall,
  worker: StepWorker,
  player: Player,
  recorded: Entry | undefined,
): Promise<unknown> {
  const { step, attempt } = call;
  const timedOut = recorded?.error?.startsWith(`Step '${step}' timed out after `);
  return player.run({ step, attempt, ...(timedOut && { onUnanswered: () => call.expire() }) }, () =>
    worker.perform(call),
  );
}
