import { own } from '../../support/values.js';
import { notRegistered } from '../registry-worker.js';
import type { RunHandle } from '../run-handle.js';
import { pendingFinalizers } from '../settlement/ending.js';
import { timeoutSeconds } from '../step-timing.js';
import { workflowError } from '../workflow-error.js';
import { type AttemptResult, attemptEvidence, attemptWithin } from './attempts.js';
import { type PreparedStep, prepareStep } from './prepare.js';
import { workOf } from './work.js';

/** Runs the finalizers that the run's ending selected. One that cannot start leaves itself and the rest pending. */
export async function drainFinalizers(handle: RunHandle): Promise<void> {
  for (const name of pendingFinalizers(handle.run)) {
    const obstacle = own(handle.definition.steps, name)
      ? await runFinalizer(handle, prepareStep(handle, name, {}))
      : 'it is not in the workflow';
    if (obstacle === undefined) continue;
    handle.warnings.add(`Finalizer '${name}' and any after it are left pending: ${obstacle}`);
    return;
  }
}

/** Resolves to what kept the finalizer from being run and marked, if anything did. */
async function runFinalizer(handle: RunHandle, prepared: PreparedStep): Promise<string | undefined> {
  const { name: finalizer, step, requirement } = prepared;
  const { runtime, worker } = handle.setting;
  if (requirement && !worker.canPerform(finalizer)) return notRegistered(handle.definition, step, requirement).message;

  const leaseToken = runtime.newId();
  const leaseSeconds = timeoutSeconds(step);
  const lease = await handle.settle({ kind: 'lease_finalizer', finalizer, leaseToken, leaseSeconds });
  // Another program may have run it since the ledger was read.
  if (!lease.applied) return lease.reason === 'ledger_not_pending' ? undefined : lease.reason;

  handle.setting.stepStarted?.(finalizer);
  const startedAt = handle.now();
  const result = judge(
    finalizer,
    await attemptWithin(handle.setting.runtime, leaseSeconds * 1000, prepared, 1, workOf(handle, prepared)),
  );
  const error = 'error' in result ? result.error : undefined;
  const evidence = attemptEvidence(handle, prepared, startedAt, result);
  const outcome = error ? 'failed' : 'completed';
  const mark = await handle.settle({ kind: 'mark_finalizer', finalizer, leaseToken, result: outcome, evidence });
  if (error) handle.warnings.add(error.message);
  handle.setting.stepEnded?.(finalizer, error);
  return mark.applied ? undefined : mark.reason;
}

function judge(name: string, result: AttemptResult): AttemptResult {
  if ('error' in result) {
    return { error: workflowError(result.error.code, `Finalizer '${name}' failed: ${result.error.message}`) };
  }
  if (result.abort === undefined) return result;
  return { error: workflowError('ENGINE_HANDLER_FAILED', `Finalizer '${name}' returned abort: ${result.abort}`) };
}
