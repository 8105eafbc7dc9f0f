// A fence is a condition on a run, checked while a trace buffer's key is locked, so that it still holds at the write.
import { inspect } from 'node:util';
import { deriveRunPhase, isTerminal } from '../engine/run-phase.js';
import type { RunRecord } from '../engine/run-record.js';
import { runNotFound } from '../engine/store-rules.js';
import { workflowError } from '../engine/workflow-error.js';
import { isObject, own } from '../support/values.js';

export type StepFence = { kind: 'step_open_for_trace'; run_version: number } | { kind: 'step_not_in_progress' };
export type RunFence =
  { kind: 'run_absent' } | { kind: 'run_absent_or_terminal' } | { kind: 'run_at_version'; version: number };
export type TraceFence = StepFence | RunFence;

/** The run has moved on since the caller read it. No `WorkflowError`: the caller is meant to read again. */
export class ReclaimVersionChanged extends Error {
  override name = 'ReclaimVersionChanged';
}

const SHAPES: Record<TraceFence['kind'], { needsStep?: true; numberField?: string }> = {
  step_open_for_trace: { needsStep: true, numberField: 'run_version' },
  step_not_in_progress: { needsStep: true },
  run_absent: {},
  run_absent_or_terminal: {},
  run_at_version: { numberField: 'version' },
};

const STEP_STATES = ['completed', 'failed', 'skipped', 'in_progress'] as const;

/** Throws `ENGINE_INTERNAL` for a malformed fence. Call it before any lock or read; run-wide, give no `stepId`. */
export function assertValidFence(fence: unknown, stepId?: string): asserts fence is TraceFence {
  const problem = problemWith(fence, stepId);
  if (problem === undefined) return;
  throw workflowError('ENGINE_INTERNAL', `Malformed fence ${inspect(fence)}: ${problem}.`);
}

/** Returns if the fence holds for the run, which is `null` when there is none. Otherwise throws the refusal. */
export function evaluateFence(fence: TraceFence, run: RunRecord | null, runId: string, stepId?: string): void {
  assertValidFence(fence, stepId);
  const refusal = refusalOf(fence, run, runId, stepId ?? '');
  if (refusal) throw refusal;
}

function problemWith(fence: unknown, stepId: string | undefined): string | undefined {
  if (!isObject(fence)) return 'it must be an object';
  const shape = typeof fence.kind === 'string' ? own(SHAPES, fence.kind) : undefined;
  if (!shape) return `its kind must be one of ${Object.keys(SHAPES).join(', ')}`;
  const { needsStep, numberField } = shape;
  const extra = Object.keys(fence).find((field) => field !== 'kind' && field !== numberField);
  if (extra !== undefined) return `this kind has no field '${extra}'`;
  if (numberField && !isCount(fence[numberField])) return `'${numberField}' must be an integer, 0 or more`;
  if (needsStep && stepId === undefined) return 'it is about one step, and this function covers a whole run';
  return undefined;
}

function isCount(value: unknown): boolean {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0;
}

function refusalOf(fence: TraceFence, run: RunRecord | null, runId: string, stepId: string): Error | undefined {
  switch (fence.kind) {
    case 'step_open_for_trace': {
      const state = closedState(run, stepId);
      if (state === undefined) return undefined;
      const details = { step_id: stepId, run_version: run?.version ?? fence.run_version, step_state: state };
      return workflowError('STATE_STEP_NOT_ELIGIBLE', `Step '${stepId}' takes no more trace entries: ${state}.`, {
        details,
      });
    }
    case 'step_not_in_progress':
      if (!run) return runNotFound(runId);
      if (!run.in_progress_steps.includes(stepId)) return undefined;
      return workflowError('STATE_STEP_PENDING', `Step '${stepId}' is in progress.`, {
        retryable: true,
        details: { runId, stepId },
      });
    case 'run_absent':
      return run
        ? workflowError('STATE_RUN_RESURRECTED', `Run ${runId} exists again.`, { details: { runId } })
        : undefined;
    case 'run_absent_or_terminal':
      if (!run || !['running', 'gate_waiting'].includes(deriveRunPhase(run))) return undefined;
      return workflowError('STATE_RUN_BUSY', `Run ${runId} has not ended.`, { retryable: true, details: { runId } });
    case 'run_at_version':
      if (!run) return runNotFound(runId);
      if (run.version === fence.version) return undefined;
      return new ReclaimVersionChanged(`Run ${runId} is at version ${run.version}, not ${fence.version}.`);
  }
}

function closedState(run: RunRecord | null, stepId: string): string | undefined {
  if (!run) return 'run_not_found';
  if (isTerminal(run)) return 'run_terminal';
  return STEP_STATES.find((state) => run[`${state}_steps`].includes(stepId));
}
