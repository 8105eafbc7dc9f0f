import { present } from '../support/present.js';
import { own } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { isStepEligible, stepStates } from './eligibility.js';
import { deriveRunPhase, isTerminal } from './run-phase.js';
import type { Attributed, RunRecord } from './run-record.js';
import type { CreateRunOptions } from './run-store.js';
import { isoTime, secondsAfter } from './runtime.js';
import { stepGroups } from './step-groups.js';
import { totalBudgetMs } from './step-timing.js';
import { type WorkflowError, workflowError } from './workflow-error.js';

// The rules of `create`, `update` and `claimStep` as pure functions, so that a store has only to lock, read and write.

export function runNotFound(runId: string): WorkflowError {
  return workflowError('STATE_RUN_NOT_FOUND', `Run not found: ${runId}`, { details: { runId } });
}

/** Throws `STATE_SNAPSHOT_MISMATCH` if the run has been written since the caller read it. */
export function assertRunVersion(stored: RunRecord, expected: number): void {
  if (stored.version === expected) return;
  throw workflowError(
    'STATE_SNAPSHOT_MISMATCH',
    `Run '${stored.id}' is at version ${stored.version}, not ${expected}. Read it again.`,
    { retryable: true, details: { runId: stored.id, expected, actual: stored.version } },
  );
}

/** What `create` resolves to. `match` is the run that now holds the idempotency key, if there is one. */
export function applyCreate(
  options: CreateRunOptions,
  { id, now, match }: { id: string; now: Date; match?: RunRecord | undefined },
): { run: RunRecord; created: boolean } {
  if (match && isReused(match, options)) return { run: match, created: false };
  const run: RunRecord = {
    id,
    workflow_id: options.workflowId,
    workflow_version: options.workflowVersion,
    params: options.params,
    version: 0,
    created_at: now.toISOString(),
    updated_at: now.toISOString(),
    run_phase: 'running',
    terminal_state: false,
    evidence: [],
    completed_steps: [],
    in_progress_steps: [],
    failed_steps: [],
    skipped_steps: [],
    ...present({ idempotency_key: options.idempotencyKey, rerun_of: match?.id, parent_run_id: options.parentRunId }),
  };
  return { run, created: true };
}

/** The run with `step` claimed. Like `applySettlement`, it leaves `version` and `updated_at` to the store. */
export function applyClaim(
  run: RunRecord,
  step: string,
  definition: WorkflowDefinition,
  { token, now, claimant }: { token: string; now: Date; claimant?: Attributed | undefined },
): RunRecord {
  const about = { stepId: step, details: { runId: run.id, step_id: step } };
  if (!isStepEligible(definition, run, step)) {
    throw stepStates(run).has(step)
      ? workflowError('STATE_STEP_ALREADY_CLAIMED', `Step '${step}' is already claimed or has ended.`, about)
      : workflowError('STATE_STEP_NOT_ELIGIBLE', `Step '${step}' is not eligible to run.`, about);
  }
  const deadline = claimDeadline(definition, step, now);
  const claimed = {
    ...run,
    in_progress_steps: [...run.in_progress_steps, step],
    claims: { ...run.claims, [step]: present({ deadline, token, since: isoTime(now), holder: claimant }) },
  };
  return { ...claimed, run_phase: deriveRunPhase(claimed) };
}

function isReused(match: RunRecord, options: CreateRunOptions): boolean {
  const held = `The key '${options.idempotencyKey}' belongs to run '${match.id}'`;
  const about = { details: { runId: match.id } };
  if (!isTerminal(match)) {
    if (options.onLiveMatch !== 'fail') return true;
    throw workflowError('STATE_RUN_ALREADY_ACTIVE', `${held}, which is still open.`, about);
  }
  const policy = options.onTerminalMatch ?? 'reuse';
  if (policy === 'reject') throw workflowError('STATE_IDEMPOTENCY_KEY_USED', `${held}, which has ended.`, about);
  return policy === 'reuse' || (policy === 'rerun_if_failed' && deriveRunPhase(match) === 'completed');
}

function claimDeadline(definition: WorkflowDefinition, name: string, now: Date): string | null {
  const step = own(definition.steps, name);
  if (step?.execution !== 'auto') return null;
  if (stepGroups(definition).finalizers.length > 0) return null;
  return secondsAfter(now, Math.max(900, totalBudgetMs(step) / 1000 + 60));
}
