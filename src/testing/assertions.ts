import { executionsOf } from '../engine/evidence.js';
import { deriveRunPhase } from '../engine/run-phase.js';
import type { EvidenceSnapshot, RunRecord } from '../engine/run-record.js';
import { compareValues } from '../support/compare-values.js';
import { type JsonObject, own } from '../support/values.js';

type Evidence = readonly EvidenceSnapshot[];

/** Works out the phase from the record, and does not trust its `run_phase`. */
export function assertFinalState(run: RunRecord, phase: string): void {
  const actual = deriveRunPhase(run);
  if (actual === phase) return;
  throw mismatch(`assertFinalState: expected phase '${phase}' but run is in phase '${actual}'`, actual, phase);
}

export function assertStepSucceeded(evidence: Evidence, stepId: string): void {
  assertStatus('assertStepSucceeded', evidence, stepId, 'success');
}

export function assertStepFailed(evidence: Evidence, stepId: string): void {
  assertStatus('assertStepFailed', evidence, stepId, 'error');
}

/** Each key of `expected` must be deeply equal in the step's last output. Other keys are not looked at. */
export function assertStepOutput(evidence: Evidence, stepId: string, expected: JsonObject): void {
  const { output_summary: output } = lastEntry('assertStepOutput', evidence, stepId);
  for (const [key, wanted] of Object.entries(expected)) {
    const actual = own(output, key);
    if (compareValues(wanted, actual).length === 0) continue;
    const values = `expected ${JSON.stringify(wanted)} but got ${JSON.stringify(actual)}`;
    throw mismatch(`assertStepOutput: step '${stepId}' output_summary.${key} ${values}`, actual, wanted);
  }
}

export function assertEvidenceHash(evidence: Evidence, stepId: string, hash: string): void {
  const { evidence_hash: actual } = lastEntry('assertEvidenceHash', evidence, stepId);
  if (actual === hash) return;
  throw mismatch(`assertEvidenceHash: step '${stepId}' expected hash '${hash}' but got '${actual}'`, actual, hash);
}

function assertStatus(assertion: string, evidence: Evidence, stepId: string, status: EvidenceSnapshot['status']): void {
  if (executionsOf(evidence, stepId).some((entry) => entry.status === status)) return;
  throw new Error(`${assertion}: no '${status}' snapshot found for step '${stepId}'`);
}

function lastEntry(assertion: string, evidence: Evidence, stepId: string): EvidenceSnapshot {
  const entry = executionsOf(evidence, stepId).at(-1);
  if (!entry) throw new Error(`${assertion}: no snapshot found for step '${stepId}'`);
  return entry;
}

/** Test runners draw their own diff from `actual` and `expected`. */
function mismatch(message: string, actual: unknown, expected: unknown): Error {
  return Object.assign(new Error(message), { actual, expected });
}
