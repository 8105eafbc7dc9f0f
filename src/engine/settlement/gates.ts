import { present } from '../../support/present.js';
import { own } from '../../support/values.js';
import { gateAnswerEvidence, gateEvidence } from '../evidence.js';
import { isTerminal } from '../run-phase.js';
import type { ClaimProof, PendingGate, RunRecord, SettledEntry, StepClaim } from '../run-record.js';
import {
  addEvidence,
  addSettled,
  addSkip,
  claimStanding,
  closeGate,
  countingEntry,
  missingPayload,
  type SettlementContext,
  type Transition,
} from './changes.js';
import type { ExpireGateDelta, GateClaim, OpenGateDelta, SettleGateDelta } from './delta.js';
import { endIfDone, endNow } from './ending.js';

export function openGate(run: RunRecord, delta: OpenGateDelta, context: SettlementContext): Transition {
  const { step, pendingGate } = delta;
  const entry = countingEntry(run, step);
  if (entry) return { reason: answers(entry, pendingGate.gate_id) ? 'already_settled' : 'already_settled_by_other' };
  if (isTerminal(run)) return { reason: 'run_terminal' };

  const gate = run.pending_gate;
  if (gate && gate.step_name !== step) return { reason: 'gate_mismatch' };
  if (gate?.gate_id === pendingGate.gate_id) return { reason: 'already_settled' };
  if (claimStanding(run, delta, context) !== 'held') return { reason: 'claim_lost' };
  if (gate) return { reason: 'already_open', gate };
  return { run: { ...addEvidence(run, delta.evidence), pending_gate: pendingGate } };
}

export function settleGate(run: RunRecord, delta: SettleGateDelta, context: SettlementContext): Transition {
  const { gateId, choice } = delta;
  const answer = recordedAnswer(run, gateId);
  if (answer && answer.choice !== choice) return { reason: 'gate_choice_conflict', winningChoice: answer.choice };
  if (answer) {
    const cause = answer.resolved_by === 'timeout' ? 'expired' : 'answered';
    return { reason: 'already_settled', gateClaim: { proof: 'spent', cause } };
  }
  if (isTerminal(run)) return { reason: 'run_terminal' };
  const gate = run.pending_gate;
  if (gate?.gate_id !== gateId) return { reason: 'gate_mismatch' };

  const step = gate.step_name;
  const claim = own(run.claims, step);
  const verdict = judgeToken(claim, delta.claimToken, context);
  const gateClaim: GateClaim = { ...verdict };
  if (claim) gateClaim.claim = present({ holder: claim.holder, since: claim.since });
  if (gate.on_expiry && isDue(gate, context.now)) return { reason: 'gate_expired_pending', gateClaim };
  if (!gate.choices.includes(choice)) return { reason: 'choice_not_eligible', choices: gate.choices };

  const proof = present({ responded_by: delta.respondedBy, claim_proof: verdict });
  const evidence = delta.evidence.map((entry) => (entry.kind === 'gate_response' ? { ...entry, ...proof } : entry));
  const answered = addSettled(addEvidence(closeGate(run), evidence), step, { token: gateId, outcome: 'gate', choice });
  return { run: endIfDone(context.definition, answered, { arm: 'gate_resolution_complete', step }), gateClaim };
}

export function expireGate(run: RunRecord, { gateId }: ExpireGateDelta, context: SettlementContext): Transition {
  if (recordedAnswer(run, gateId)) return { reason: 'already_settled' };
  if (isTerminal(run)) {
    const skips = Object.values(run.skip_details ?? {});
    const expired = skips.some((skip) => skip.kind === 'gate_expired' && skip.gate_id === gateId);
    return { reason: expired ? 'already_settled' : 'run_terminal' };
  }
  const gate = run.pending_gate;
  if (gate?.gate_id !== gateId) return { reason: 'gate_mismatch' };
  if (!isDue(gate, context.now)) return { reason: 'not_expired' };
  if (!gate.on_expiry) return { reason: 'no_disposition' };
  const dispose = gate.on_expiry === 'abort' ? abortOnExpiry : answerWithDefault;
  return { run: dispose(closeGate(run), gate, context) };
}

export function isDue(gate: PendingGate, now: Date): boolean {
  return gate.expires_at !== undefined && now.getTime() >= Date.parse(gate.expires_at);
}

function answers(entry: SettledEntry, gateId: string): boolean {
  return entry.outcome === 'gate' && entry.token === gateId;
}

function recordedAnswer(run: RunRecord, gateId: string): SettledEntry | undefined {
  const entries = Object.entries(run.settled ?? {});
  return entries.find(([step, entry]) => answers(entry, gateId) && countingEntry(run, step))?.[1];
}

/** The verdict is a note for whoever reads the evidence. It never decides whether an answer counts. */
function judgeToken(claim: StepClaim | undefined, token: string | undefined, context: SettlementContext): ClaimProof {
  if (!claim) return { proof: 'unverifiable', cause: context.storeKeepsClaims ? 'no_claim' : 'store_keeps_no_claims' };
  if (typeof claim.token !== 'string') return { proof: 'unverifiable', cause: 'claim_has_no_token' };
  if (token === undefined) return { proof: 'absent' };
  return { proof: token === claim.token ? 'matched' : 'mismatch' };
}

function answerWithDefault(run: RunRecord, gate: PendingGate, { definition, now }: SettlementContext): RunRecord {
  const { step_name: step, gate_id: token, default_choice: choice } = gate;
  if (choice === undefined) throw missingPayload(step, 'settle_default', 'default_choice');
  const entry = gateAnswerEvidence(gate, choice, now, { responded_by: 'timeout', resolution: 'expired_default' });
  const settled: SettledEntry = { token, outcome: 'gate', choice, resolved_by: 'timeout' };
  return endIfDone(definition, addSettled(addEvidence(run, [entry]), step, settled), {
    arm: 'gate_expiry_default',
    step,
  });
}

function abortOnExpiry(run: RunRecord, gate: PendingGate, { definition, now }: SettlementContext): RunRecord {
  const { step_name: step, gate_id } = gate;
  const entry = gateEvidence(gate, now, {
    input: {},
    output: { gate_expired: true, disposition: 'abort' },
    responded_by: 'timeout',
    resolution: 'expired_abort',
  });
  const reason = `Gate '${step}' expired and the run aborted per the workflow's declared on_expiry.`;
  const aborted = {
    ...addSkip(addEvidence(run, [entry]), step, { kind: 'gate_expired', gate_id }),
    aborted_at: { step_id: step, abort_message: reason },
  };
  return endNow(definition, aborted, { arm: 'gate_expiry_abort', step, reason });
}
