// Realistic values for the cases to write. Their times are fixed and long past, so that a store's own clock shows.
import { buildEvidence, type EvidenceDetails } from '../engine/evidence.js';
import type { Attributed, EvidenceSnapshot } from '../engine/run-record.js';

export const EARLY = '2020-01-01T00:00:00.000Z';
export const CLAIMANT: Attributed = { by: 'contract-runner', by_source: 'stated', channel: 'test' };

/** The diagnostics of a step that was settled by its default. */
export const DEFAULTED = { input_token_estimate: 0, precondition_trace: [], settled_by_default: true };

/** An entry whose output is `{ ok: true }`. */
export function sampleEvidence(step: string, details: EvidenceDetails = {}): EvidenceSnapshot {
  const at = new Date(EARLY);
  return structuredClone(
    buildEvidence({ step, startedAt: at, completedAt: at, input: {}, output: { ok: true }, ...details }),
  );
}
