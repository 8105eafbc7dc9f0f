import { hash } from 'node:crypto';
import { present } from '../support/present.js';
import type { JsonObject } from '../support/values.js';
import { frozenCopy } from './copies.js';
import type { EvidenceSnapshot, PendingGate } from './run-record.js';
import { isoTime } from './runtime.js';

type Computed = 'step_id' | 'started_at' | 'completed_at' | 'duration_ms' | 'input_summary' | 'output_summary';

/** The optional fields of an entry, and its status. */
export type EvidenceDetails = Partial<Omit<EvidenceSnapshot, Computed | 'evidence_hash'>>;

export interface EvidenceFacts extends EvidenceDetails {
  step: string;
  startedAt: Date;
  completedAt: Date;
  input: JsonObject;
  output: JsonObject;
}

/** The `evidence_hash` of an output. Key order counts. */
export function hashOutput(output: unknown): string {
  return hash('sha256', JSON.stringify(output));
}

/** A frozen entry. One with an `error` has the status `error`, unless another is given. */
export function buildEvidence(facts: EvidenceFacts): EvidenceSnapshot {
  const { step, startedAt, completedAt, input, output, ...details } = facts;
  return frozenCopy<EvidenceSnapshot>({
    step_id: step,
    started_at: isoTime(startedAt),
    completed_at: isoTime(completedAt),
    duration_ms: completedAt.getTime() - startedAt.getTime(),
    input_summary: input,
    output_summary: output,
    status: details.error === undefined ? 'success' : 'error',
    evidence_hash: hashOutput(output),
    ...present(details),
  });
}

/** The entry for an answer to a gate. */
export function gateAnswerEvidence(
  gate: PendingGate,
  choice: string,
  now: Date,
  details: EvidenceDetails,
): EvidenceSnapshot {
  return gateEvidence(gate, now, { input: { choice }, output: { ...gate.preview, choice }, ...details });
}

export function gateEvidence(
  gate: PendingGate,
  now: Date,
  facts: Omit<EvidenceFacts, 'step' | 'startedAt' | 'completedAt'>,
): EvidenceSnapshot {
  return buildEvidence({
    step: gate.step_name,
    startedAt: new Date(gate.opened_at),
    completedAt: now,
    kind: 'gate_response',
    gate_message: gate.resolved_message,
    ...facts,
  });
}

/** A step's entries, without the answers to its gate. */
export function executionsOf(evidence: readonly EvidenceSnapshot[], step: string): EvidenceSnapshot[] {
  return evidence.filter((entry) => entry.step_id === step && entry.kind !== 'gate_response');
}
