import type { RunRecord } from '../../engine/run-record.js';
import type { RunStore } from '../../engine/run-store.js';
import type { ContractAdapter, ContractCase } from '../contract-case.js';
import type { SettlementFixture } from './fixture.js';

export const SETTLEMENT_LAWS = [
  'FRESH_APPLICATION',
  'CONDITIONAL_NOOP',
  'CONDITIONAL_NOOP_GRANDFATHERED',
  'OWNERSHIP_REFUSAL',
  'LEDGER_MINT_ATOMICITY',
  'DRAIN_MARK_DEDUP',
  'TERMINAL_REFUSAL',
  'TERMINAL_STATE_ONLY',
  'CS_PURITY',
  'NEVER_DOWNGRADE',
  'SETTLE_OUTCOME_INTEGRITY',
  'SETTLED_ORPHAN_OVERWRITE',
  'TRANSFORM_FIDELITY',
  'RESULT_AS_APPLIED',
  'MARK_MEMBERSHIP',
  'REFUSAL_SWEEP',
  'MINT_FRESH',
  'SELF_IMAGE_IDEMPOTENCE',
  'TERMINAL_GATE_EXCLUSION',
  'COMPLETE_SEAL_PHASE',
  'WHEN_ROUTED_TERMINALIZATION',
  'G1_GATE_COEXISTENCE',
  'GATE_OPEN_IDEMPOTENT',
  'GATE_RESOLUTION_CONFLICT',
  'GATE_MISMATCH',
  'GUARD_OUTCOME_DIVERGENCE',
  'GUARD_WAITS_ON_OPEN_GATE',
  'GUARD_PASS_COMPLETE_OUTCOME',
  'GUARD_ABORT_CASCADE',
  'GUARD_NO_ENTRY',
  'GUARD_CASCADE_ONE_WRITE',
  'GUARD_CASCADE_TOTAL',
  'RELEASE_IDEMPOTENT',
  'PHASE_IS_GENERATED',
  'CWFS_FIRES_PER_ARM',
  'CWFS_NEGATIVES',
  'SEAL_FRESH_WRITE_REFUSED',
  'SEAL_ORPHAN_REFUSED',
  'SEAL_ERASE_REFUSED',
  'SEAL_UNKNOWN_ARM_REFUSED',
  'STAMP_PRESERVES_UPDATED_AT',
  'STAMP_BUMPS_VERSION_ONCE',
  'STAMP_REFUSES_ON_VERSION_MOVE',
  'STAMP_RETURNS_NOT_THROWS_PREDICATES',
  'STAMP_IDEMPOTENT',
  'STAMP_CLASSIFIED_ROUNDTRIP',
  'SEAL_REWRITE_REFUSED',
  'CWFS_SECOND_EPOCH',
  'CWFS_ARRAY_ONCE',
  'CURRENT_BEHAVIOR_PINNED',
  'EXPIRE_ARM_MATRIX',
  'EXPIRE_ABORT_CASCADE',
  'EXPIRE_DEFAULT_RESOLVE',
  'GATE_PROOF_NEVER_GATES_THE_ANSWER',
  'ADAPTER_WIRING',
  'STORE_RELEASE_LINE_TRUE',
] as const;

export type SettlementLaw = (typeof SETTLEMENT_LAWS)[number];
export type SettlementContractCase = ContractCase<SettlementLaw>;

export interface SettlementContractAdapter extends ContractAdapter<RunStore> {
  /** A label used in case names. */
  storeName: string;
  /** Required if the store has `settleStep`. */
  settlementFixture?: SettlementFixture | undefined;
  /** Writes an ended run with no `sealed_by` under this id, past the store's checks. Required with `stampSeal`. */
  seedLegacyTerminal?: ((id: string) => RunRecord | Promise<RunRecord>) | undefined;
}
