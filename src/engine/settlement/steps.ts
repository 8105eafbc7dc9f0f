import { buildEvidence } from '../evidence.js';
import { isTerminal } from '../run-phase.js';
import type { RunRecord } from '../run-record.js';
import {
  addEvidence,
  addSettled,
  addSkip,
  claimStanding,
  closeGate,
  countingEntry,
  missingPayload,
  type SettlementContext,
  sameToken,
  type Transition,
  unclaim,
} from './changes.js';
import type { ReleaseStepDelta, SettleStepDelta } from './delta.js';
import { endIfDone, endNow, failureReason } from './ending.js';

export function settleStep(stored: RunRecord, delta: SettleStepDelta, context: SettlementContext): Transition {
  const { step } = delta;
  const outcome = delta.outcome === 'abort' ? 'skip' : delta.outcome;
  // A repeat is recognised first, because the first try may have ended the run.
  const entry = countingEntry(stored, step);
  if (entry && !sameToken(entry.token, delta.claimToken)) return { reason: 'already_settled_by_other' };
  if (entry) return { reason: entry.outcome === outcome ? 'already_settled' : 'settled_outcome_divergence' };
  if (isTerminal(stored)) return { reason: 'run_terminal' };
  if (claimStanding(stored, delta, context) !== 'held') return { reason: 'claim_lost' };
  if (stored.pending_gate?.step_name === step) return { reason: 'gate_mismatch' };

  const token = delta.claimToken ?? null;
  const run = addSettled(addEvidence(unclaim(stored, step), delta.evidence), step, { token, outcome });
  if (outcome === 'skip') return { run: abortRun(run, delta, context) };
  if (outcome === 'complete') return { run: endIfDone(context.definition, run, { arm: 'complete', step }) };
  const reason = failureReason(run, step, delta.failureMessage);
  return { run: endIfDone(context.definition, run, { arm: 'step_failure', step, reason }) };
}

export function releaseStep(stored: RunRecord, delta: ReleaseStepDelta, context: SettlementContext): Transition {
  const { step, capabilityBlock } = delta;
  if (countingEntry(stored, step)) return { reason: 'already_settled_by_other' };
  if (isTerminal(stored)) return { reason: 'run_terminal' };
  const standing = claimStanding(stored, delta, context);
  if (standing !== 'held') return { reason: standing === 'none' ? 'already_released' : 'claim_lost' };
  if (stored.pending_gate?.step_name === step) return { reason: 'gate_mismatch' };

  const run = addEvidence(unclaim(stored, step), delta.evidence ?? []);
  if (!capabilityBlock) return { run };
  const block = { ...capabilityBlock, at: context.now.toISOString() };
  return { run: { ...run, capability_blocks: { ...run.capability_blocks, [step]: block } } };
}

function abortRun(run: RunRecord, { step, abort }: SettleStepDelta, context: SettlementContext): RunRecord {
  if (!abort) throw missingPayload(step, 'abort', 'abort');
  const aborted = {
    ...cancelGate(addSkip(run, step, { kind: 'handler_abort' }), step, context.now),
    aborted_at: { step_id: abort.stepId, abort_message: abort.abortMessage },
  };
  const reason = `Handler '${step}' aborted the run: ${abort.abortMessage}`;
  return endNow(context.definition, aborted, { arm: 'handler_abort', step, reason });
}

function cancelGate(run: RunRecord, abortedBy: string, now: Date): RunRecord {
  if (!run.pending_gate) return run;
  const { step_name: step, gate_id } = run.pending_gate;
  const entry = buildEvidence({
    step,
    startedAt: now,
    completedAt: now,
    input: {},
    output: { gate_cancelled_by_abort: true, aborted_by: abortedBy },
    status: 'skipped',
  });
  return addSkip(addEvidence(closeGate(run), [entry]), step, { kind: 'gate_cancelled_by_abort', gate_id });
}
