import { present } from '../../support/present.js';
import type { JsonObject } from '../../support/values.js';
import { buildGate } from '../gate.js';
import { notRegistered } from '../registry-worker.js';
import type { RunHandle } from '../run-handle.js';
import type { EvidenceSnapshot } from '../run-record.js';
import type { OpenGateDelta, ReleaseStepDelta, SettleStepDelta } from '../settlement/delta.js';
import { snapshotContext } from '../step-text.js';
import { WorkflowError, workflowError } from '../workflow-error.js';
import { type Attempts, attemptEvidence, runAttempts } from './attempts.js';
import { followUp } from './follow-up.js';
import type { PreparedStep, StepRefusal } from './prepare.js';
import { type StepDispatcher, workOf } from './work.js';

/** What came of trying a step. After `refused` and `released`, it is still unsettled. */
export type StepOutcome =
  | { kind: 'done'; step: string; output: JsonObject }
  | { kind: 'failed' | 'released'; step: string; error: WorkflowError }
  | ({ kind: 'refused' } & StepRefusal);

/** Runs an auto step that has passed its checks. */
export async function runAutoStep(
  handle: RunHandle,
  prepared: PreparedStep,
  dispatcher?: StepDispatcher,
): Promise<StepOutcome> {
  const { name, step, requirement } = prepared;
  if (requirement && !handle.setting.worker.canPerform(name)) {
    const error = notRegistered(handle.definition, step, requirement);
    await recordFailedTry(handle, prepared, error, { requirement, code: error.code });
    return { kind: 'released', step: name, error };
  }
  return claimAndSettle(handle, prepared, () => {
    handle.setting.stepStarted?.(name);
    return runAttempts(handle, prepared, workOf(handle, prepared, dispatcher));
  });
}

/** Claims a step, does its work, and then settles it or opens its gate. */
export async function claimAndSettle(
  handle: RunHandle,
  prepared: PreparedStep,
  work: () => Promise<Attempts>,
): Promise<StepOutcome> {
  const { name: step } = prepared;
  await snapshotContext(handle);
  const claimToken = await handle.claim(step);
  const { outcome, delta } = conclude(handle, prepared, await work());
  const result = await handle.settle({ ...delta, ...present({ claimToken }) });
  if (!result.applied && result.reason !== 'already_settled') {
    // Another step's gate opened first. Giving up the claim lets this step be tried again once that gate is answered.
    if (result.reason === 'gate_mismatch' && delta.kind === 'open_gate') {
      await handle.settle({ kind: 'release_step', step, evidence: delta.evidence, ...present({ claimToken }) });
    }
    const code = result.reason === 'run_terminal' ? 'STATE_RUN_TERMINAL' : 'STATE_BLOCKED';
    const details = { reason: result.reason };
    throw workflowError(code, `Step '${step}' ran, but could not be settled: ${result.reason}`, {
      stepId: step,
      details,
    });
  }
  handle.setting.stepEnded?.(step, 'error' in outcome ? outcome.error : undefined);
  await followUp(handle, result);
  return outcome;
}

/** Leaves an `error` entry, and the step open for another try. */
export async function recordFailedTry(
  handle: RunHandle,
  prepared: PreparedStep,
  error: WorkflowError,
  capabilityBlock?: ReleaseStepDelta['capabilityBlock'],
): Promise<void> {
  const { name: step } = prepared;
  const claimToken = await handle.claim(step);
  const evidence: EvidenceSnapshot[] = [attemptEvidence(handle, prepared, handle.now(), { error })];
  await handle.settle({ kind: 'release_step', step, evidence, ...present({ claimToken, capabilityBlock }) });
}

function conclude(
  handle: RunHandle,
  { name: step, step: definition }: PreparedStep,
  { result, evidence }: Attempts,
): { outcome: StepOutcome; delta: SettleStepDelta | OpenGateDelta | ReleaseStepDelta } {
  if ('error' in result) {
    const { error } = result;
    return {
      outcome: { kind: 'failed', step, error },
      delta: { kind: 'settle_step', step, outcome: 'fail', evidence, failureMessage: error.message },
    };
  }
  const outcome = { kind: 'done', step, output: result.output } as const;
  if (result.abort !== undefined) {
    const abort = { stepId: step, abortMessage: result.abort };
    return { outcome, delta: { kind: 'settle_step', step, outcome: 'abort', evidence, abort } };
  }
  const gate = buildGate(handle, step, definition, result.output);
  if (gate instanceof WorkflowError) {
    return { outcome: { kind: 'released', step, error: gate }, delta: { kind: 'release_step', step, evidence } };
  }
  if (gate) return { outcome, delta: { kind: 'open_gate', step, pendingGate: gate, evidence } };
  return { outcome, delta: { kind: 'settle_step', step, outcome: 'complete', evidence } };
}
