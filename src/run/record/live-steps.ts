import type { StepCall, StepWorker } from '../../engine/driver.js';
import { UserError } from '../../support/user-error.js';
import { isAlwaysMocked } from '../flow.js';
import { type LivePass, refuseStandIns } from './live-pass.js';
import { formerReply, type Reused, type ReuseParts, reuseAttempt } from './step-reuse.js';

/**
 * Decides how a service or handler attempt is made: taken from an earlier recording, or live. What this throws stops
 * the recording; what the returned function throws is the step's own failure.
 */
export async function prepareAttempt(
  call: StepCall,
  worker: StepWorker,
  pass: LivePass,
): Promise<() => Promise<unknown>> {
  const { plan, recorder, secrets, forms, usage } = pass;
  const { flow, options } = plan;
  const { step, attempt } = call;
  const keepsOldReply = call.kind === 'service' && call.method !== 'fetch' && options.reuseWrites === true;
  const recordings = keepsOldReply ? [...new Set([...pass.reusable(step), ...plan.earlier])] : pass.reusable(step);
  const parts: ReuseParts = { flow, worker, secrets, forms, recordings };

  const kept = (): Reused | undefined => {
    const reply = keepsOldReply && call.kind === 'service' ? formerReply(call, parts) : undefined;
    return reply && { outcome: async () => reply };
  };
  const reused = (await reuseAttempt(call, parts)) ?? kept();
  if (reused) {
    if (reused.calls) recorder.adopt(reused.calls, { step, attempt });
    else pass.mockedSteps.add(step);
    usage.of(step).how = 'reused';
    pass.writes.noteReused(step);
    return reused.outcome;
  }

  usage.of(step).how = 'live';
  refuseStandIns(step, call.params);
  const isMocked = isAlwaysMocked(flow, step);
  if (call.kind === 'service' && call.method !== 'fetch')
    await pass.writes.clear(step, `${call.method} ${call.service}.${call.operation}`);
  // What a mocked handler does is not HTTP, so it cannot be seen, and may well be a write.
  if (call.kind === 'handler' && isMocked) await pass.writes.clear(step, `whatever the handler '${call.handler}' does`);
  if (call.signal.aborted) {
    throw new UserError(
      `Step '${step}' used up its time before it could go live, in an offline trial or waiting for you.`,
      { fix: "Record without --changed, answer sooner, or raise its 'timeout_seconds'." },
    );
  }

  return async () => {
    const result = await (isMocked
      ? worker.perform(call)
      : recorder.run({ step, attempt }, () => worker.perform(call)));
    secrets.learnValue(result, step);
    return result;
  };
}
