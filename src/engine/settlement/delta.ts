import type {
  Attributed,
  CapabilityBlock,
  ClaimProof,
  EvidenceSnapshot,
  GuardCondition,
  PendingGate,
  RunRecord,
} from '../run-record.js';

export interface SettleStepDelta {
  kind: 'settle_step';
  step: string;
  outcome: 'complete' | 'fail' | 'abort';
  claimToken?: string;
  evidence: EvidenceSnapshot[];
  failureMessage?: string;
  abort?: { stepId: string; abortMessage: string };
}

export interface OpenGateDelta {
  kind: 'open_gate';
  step: string;
  claimToken?: string;
  pendingGate: PendingGate;
  evidence: EvidenceSnapshot[];
}

export interface SettleGateDelta {
  kind: 'settle_gate';
  gateId: string;
  choice: string;
  evidence: EvidenceSnapshot[];
  claimToken?: string;
  respondedBy?: string;
}

export interface ExpireGateDelta {
  kind: 'expire_gate';
  gateId: string;
}

export type GuardOutcome = 'pass' | 'abort' | 'resolution_error';

export interface SettleGuardDelta {
  kind: 'settle_guard';
  step: string;
  outcome: GuardOutcome;
  evidence: EvidenceSnapshot;
  abort?: { conditions: GuardCondition[]; abort_message?: string };
  /** `cause`, when present, takes the place of the path in the run's `terminal_reason`. */
  resolutionError?: { condition: string; unresolvable_path: string; cause?: string };
}

export interface ReleaseStepDelta {
  kind: 'release_step';
  step: string;
  claimToken?: string;
  capabilityBlock?: Omit<CapabilityBlock, 'at'>;
  evidence?: EvidenceSnapshot[];
}

export interface LeaseFinalizerDelta {
  kind: 'lease_finalizer';
  finalizer: string;
  leaseToken: string;
  leaseSeconds: number;
}

export interface MarkFinalizerDelta {
  kind: 'mark_finalizer';
  finalizer: string;
  leaseToken: string;
  result: 'completed' | 'failed';
  evidence: EvidenceSnapshot;
}

/** One change that the engine asks of a run. */
export type SettlementDelta =
  | SettleStepDelta
  | OpenGateDelta
  | SettleGateDelta
  | ExpireGateDelta
  | SettleGuardDelta
  | ReleaseStepDelta
  | LeaseFinalizerDelta
  | MarkFinalizerDelta;

export interface SettlementOptions {
  now?: Date | undefined;
  /** Decides, in the same write, every guard that the delta makes eligible. */
  cascadeGuards?: boolean;
  storeKeepsClaims?: boolean;
}

export type SettlementRefusalReason =
  | 'already_settled'
  | 'already_settled_by_other'
  | 'settled_outcome_divergence'
  | 'run_terminal'
  | 'claim_lost'
  | 'already_released'
  | 'already_open'
  | 'gate_mismatch'
  | 'gate_choice_conflict'
  | 'gate_expired_pending'
  | 'gate_open_wait'
  | 'choice_not_eligible'
  | 'not_expired'
  | 'no_disposition'
  | 'run_not_terminal'
  | 'not_eligible'
  | 'ledger_not_pending'
  | 'already_leased'
  | 'rank_blocked'
  | 'lease_held'
  | 'lease_lost'
  | 'already_marked';

export interface GateClaim extends ClaimProof {
  claim?: { holder?: Attributed; since?: string };
}

export interface DecidedGuard {
  step: string;
  outcome: GuardOutcome;
}

export interface AppliedSettlement {
  applied: true;
  run: RunRecord;
  /** This write ended the run. */
  transitioned: boolean;
  /** In the order in which they are to run. */
  pendingFinalizers: string[];
  guards?: DecidedGuard[];
  gateClaim?: GateClaim;
}

export interface RefusedSettlement {
  applied: false;
  reason: SettlementRefusalReason;
  run: RunRecord;
  gate?: PendingGate;
  choices?: string[];
  winningChoice?: string;
  persisted?: 'complete' | 'fail' | 'skip' | 'skip-non-abort';
  gateClaim?: GateClaim;
}

export type SettlementResult = AppliedSettlement | RefusedSettlement;
