import { frozenJson } from '../../engine/copies.js';
import type { StepCall, StepWorker } from '../../engine/driver.js';
import { UserError } from '../../support/user-error.js';
import { isAlwaysMocked } from '../flow.js';
import { enact } from '../outcomes.js';
import { scopeOf } from '../perform-in-scope.js';
import { noteHandedOn, refuseForeseenStandIns, refuseStandIns } from './credentials.js';
import { versionsOf } from './earlier.js';
import { type LivePass, SpoiltByTrial } from './live-pass.js';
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
  const { plan, recorder, secrets, forms, usage, ruledOut } = pass;
  const { flow, options } = plan;
  const { step, attempt } = call;
  const keepsOldReply = call.kind === 'service' && call.method !== 'fetch' && options.reuseWrites === true;
  const recordings = keepsOldReply ? [...new Set([...pass.reusable(step), ...plan.earlier])] : pass.reusable(step);
  const parts: ReuseParts = { flow, worker, secrets, forms, recordings, ruledOut };

  const kept = (): Reused | undefined => {
    const reply = keepsOldReply && call.kind === 'service' ? formerReply(call, parts) : undefined;
    secrets.learnValue(reply, step);
    return reply && { outcome: () => enact(reply, call) };
  };
  const ruledOutBefore = ruledOut.size;
  const reused = (await reuseAttempt(call, parts)) ?? kept();
  // Until something has gone live, starting over costs nothing.
  if (ruledOut.size > ruledOutBefore && usage.all.every(({ calls }) => calls === 0)) throw new SpoiltByTrial();
  if (reused) {
    if (reused.calls) recorder.adopt(reused.calls, { step, attempt });
    else pass.mockedSteps.add(step);
    const entries = versionsOf(step, recordings).flatMap((version) => version.entries);
    noteHandedOn([entries, reused.calls?.calls.map(({ response }) => response)], pass);
    usage.of(step).how = 'reused';
    pass.writes.noteReused(step);
    return reused.outcome;
  }

  usage.of(step).how = 'live';
  refuseStandIns(step, call.params, pass);
  if (call.kind === 'handler') refuseForeseenStandIns(step, pass);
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
    const result = await (isMocked ? worker.perform(call) : recorder.run(scopeOf(call), () => worker.perform(call)));
    secrets.learnValue(asJson(result), step);
    return result;
  };
}

/** Nothing for a result that JSON cannot hold, which the engine refuses with the reason. */
function asJson(result: unknown): unknown {
  try {
    return frozenJson(result);
  } catch {
    return undefined;
  }
}
