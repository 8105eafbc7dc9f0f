import { own } from '../support/values.js';
import type { EndPhase, RunPhase, RunRecord, SealArm } from './run-record.js';

export const COMPLETED_REASON = 'Workflow completed.';

const PHASE_OF_ARM: Record<SealArm, EndPhase> = {
  complete: 'completed',
  gate_resolution_complete: 'completed',
  guard_pass_complete: 'completed',
  gate_expiry_default: 'completed',
  step_failure: 'failed',
  guard_resolution_error: 'failed',
  spawn_failure: 'failed',
  extensions_load_failure: 'failed',
  handler_abort: 'aborted',
  guard_abort: 'aborted',
  gate_expiry_abort: 'aborted',
  abandon_requested: 'abandoned',
  cleanup_sweep: 'abandoned',
};

export const SEAL_ARMS = Object.keys(PHASE_OF_ARM) as readonly SealArm[];

/** Undefined for an arm that does not exist. */
export function phaseOfArm(arm: string): EndPhase | undefined {
  return own<EndPhase>(PHASE_OF_ARM, arm);
}

export function isTerminal(run: Pick<RunRecord, 'terminal_state'>): boolean {
  return run.terminal_state === true;
}

/** Works out the phase from the rest of the record, whatever its `run_phase` says. */
export function deriveRunPhase(run: Omit<RunRecord, 'run_phase'>): RunPhase {
  const sealedPhase = isTerminal(run) && run.sealed_by ? phaseOfArm(run.sealed_by.arm) : undefined;
  if (sealedPhase) return sealedPhase;
  if (run.abandoned_at) return 'abandoned';
  if (run.aborted_at) return 'aborted';
  if (!isTerminal(run)) return run.pending_gate ? 'gate_waiting' : 'running';
  if (run.terminal_reason === COMPLETED_REASON) return 'completed';
  return run.failed_steps.length > 0 ? 'failed' : 'abandoned';
}
