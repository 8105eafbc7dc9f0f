import { own } from '../../support/values.js';
import type { WorkflowDefinition } from '../../workflow/definition.js';
import type { EvidenceSnapshot, RunRecord, SettledEntry, SkipDetail } from '../run-record.js';
import { type WorkflowError, workflowError } from '../workflow-error.js';
import type { GateClaim, RefusedSettlement } from './delta.js';

export interface SettlementContext {
  definition: WorkflowDefinition;
  now: Date;
  storeKeepsClaims: boolean | undefined;
}

export type Refusal = Omit<RefusedSettlement, 'applied' | 'run'>;

/** What one delta comes to: the next record, or a refusal. */
export type Transition = { run: RunRecord; gateClaim?: GateClaim } | Refusal;

const LIST_OF_OUTCOME = {
  complete: 'completed_steps',
  gate: 'completed_steps',
  fail: 'failed_steps',
  skip: 'skipped_steps',
} as const;

/** A step's `settled` entry, unless the step lists disagree with it, as they do once a run is reopened. */
export function countingEntry(run: RunRecord, step: string): SettledEntry | undefined {
  const entry = own(run.settled, step);
  return entry && isListed(run, step, entry.outcome) ? entry : undefined;
}

export function isListed(run: RunRecord, step: string, outcome: SettledEntry['outcome']): boolean {
  return run[LIST_OF_OUTCOME[outcome]].includes(step);
}

export function sameToken(one: string | null | undefined, other: string | null | undefined): boolean {
  return (one ?? null) === (other ?? null);
}

export function claimStanding(
  run: RunRecord,
  { step, claimToken }: { step: string; claimToken?: string },
  context: SettlementContext,
): 'held' | 'lost' | 'none' {
  const claim = own(run.claims, step);
  if (claim) return sameToken(claim.token, claimToken) ? 'held' : 'lost';
  // In a store that keeps no claims, the list is all there is to go by.
  return context.storeKeepsClaims === false && run.in_progress_steps.includes(step) ? 'held' : 'none';
}

export function unclaim(run: RunRecord, step: string): RunRecord {
  const { [step]: _released, ...claims } = run.claims ?? {};
  return { ...run, in_progress_steps: run.in_progress_steps.filter((name) => name !== step), claims };
}

export function addEvidence(run: RunRecord, entries: readonly EvidenceSnapshot[]): RunRecord {
  return { ...run, evidence: [...run.evidence, ...entries] };
}

export function addToList(run: RunRecord, step: string, outcome: SettledEntry['outcome']): RunRecord {
  const list = LIST_OF_OUTCOME[outcome];
  return isListed(run, step, outcome) ? run : { ...run, [list]: [...run[list], step] };
}

export function addSkip(run: RunRecord, step: string, detail: SkipDetail): RunRecord {
  return { ...addToList(run, step, 'skip'), skip_details: { ...run.skip_details, [step]: detail } };
}

export function addSettled(run: RunRecord, step: string, entry: SettledEntry): RunRecord {
  return { ...addToList(run, step, entry.outcome), settled: { ...run.settled, [step]: entry } };
}

/** Removes the open gate, and the claim of its step. */
export function closeGate({ pending_gate: gate, ...run }: RunRecord): RunRecord {
  return gate ? unclaim(run, gate.step_name) : run;
}

export function missingPayload(step: string, outcome: string, field: string): WorkflowError {
  return workflowError('ENGINE_INTERNAL', `The outcome '${outcome}' of step '${step}' needs '${field}'.`);
}
