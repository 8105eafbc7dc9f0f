// Deltas that need no claim. Those that carry one come from `RunUnderTest`, which knows the tokens.
import type { PendingGate } from '../../engine/run-record.js';
import type {
  ExpireGateDelta,
  GuardOutcome,
  LeaseFinalizerDelta,
  MarkFinalizerDelta,
  SettleGateDelta,
  SettleGuardDelta,
} from '../../engine/settlement/delta.js';
import { EARLY, sampleEvidence } from '../samples.js';

/** Guard conditions that are true and false once step `a` has completed. */
export const HOLDS = 'a.ok == true';
export const FAILS = 'a.ok == false';

export const DUE = new Date('2020-01-01T01:00:00.000Z');
export const NOT_YET_DUE = new Date(DUE.getTime() - 1);
export const EXPIRES_TO_DEFAULT: Partial<PendingGate> = {
  expires_at: DUE.toISOString(),
  on_expiry: 'settle_default',
  default_choice: 'reject',
};
export const EXPIRES_TO_ABORT: Partial<PendingGate> = { expires_at: DUE.toISOString(), on_expiry: 'abort' };

export function gateOn(step: string, fields: Partial<PendingGate> = {}): PendingGate {
  const shown = { preview: { ok: true }, choices: ['approve', 'reject'], resolved_message: 'Go on?' };
  return { gate_id: `gate-${step}`, step_name: step, ...shown, opened_at: EARLY, ...fields };
}

export function answer(step: string, choice = 'approve', fields: Partial<SettleGateDelta> = {}): SettleGateDelta {
  const evidence = [sampleEvidence(step, { kind: 'gate_response' })];
  return { kind: 'settle_gate', gateId: `gate-${step}`, choice, evidence, ...fields };
}

export function expire(step: string): ExpireGateDelta {
  return { kind: 'expire_gate', gateId: `gate-${step}` };
}

export function decide(step: string, outcome: GuardOutcome): SettleGuardDelta {
  const delta: SettleGuardDelta = { kind: 'settle_guard', step, outcome, evidence: sampleEvidence(step) };
  if (outcome === 'abort') delta.abort = { conditions: [{ condition: FAILS, resolved_value: true, passed: false }] };
  if (outcome === 'resolution_error') delta.resolutionError = { condition: HOLDS, unresolvable_path: 'a.ok' };
  return delta;
}

export function lease(finalizer: string, leaseToken = 'lease-1'): LeaseFinalizerDelta {
  return { kind: 'lease_finalizer', finalizer, leaseToken, leaseSeconds: 300 };
}

export function mark(
  finalizer: string,
  result: MarkFinalizerDelta['result'] = 'completed',
  leaseToken = 'lease-1',
): MarkFinalizerDelta {
  return { kind: 'mark_finalizer', finalizer, leaseToken, result, evidence: sampleEvidence(finalizer) };
}
