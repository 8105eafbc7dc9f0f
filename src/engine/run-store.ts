import type { JsonObject } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import type { Attributed, RunRecord, SealedBy } from './run-record.js';
import type { SettlementDelta, SettlementResult } from './settlement/delta.js';

/** The optional fields of a run's record that a store can promise to keep. */
export const PERSISTED_RUN_RECORD_FIELDS = [
  'capability_blocks',
  'workflow_context_snapshots',
  'extension_identity',
  'validation_rejections',
  'defaulted_steps',
  'settled',
  'finalizer_ledger',
  'sealed_by',
] as const;

export type PersistedRunRecordField = (typeof PERSISTED_RUN_RECORD_FIELDS)[number];

export interface CreateRunOptions {
  workflowId: string;
  workflowVersion: number;
  params: JsonObject;
  /** Keys are per workflow. */
  idempotencyKey?: string;
  onLiveMatch?: 'use_existing' | 'fail';
  onTerminalMatch?: 'reuse' | 'reject' | 'rerun' | 'rerun_if_failed';
  parentRunId?: string;
}

export type StampSealResult =
  { stamped: true; run: RunRecord } | { stamped: false; reason: 'already_stamped' | 'not_terminal'; run: RunRecord };

/** Keeps runs. Every function is atomic, and every write adds one to the run's `version`. */
export interface RunStore {
  readonly persistsClaims: boolean;
  readonly persistedRunRecordFields?: ReadonlySet<PersistedRunRecordField>;
  create(options: CreateRunOptions): Promise<{ run: RunRecord; created: boolean }>;
  get(runId: string): Promise<RunRecord>;
  list(workflowId?: string): Promise<RunRecord[]>;
  update(record: RunRecord): Promise<RunRecord>;
  claimStep(runId: string, step: string, definition: WorkflowDefinition, claimant?: Attributed): Promise<RunRecord>;
  /** Returns a refusal, and does not throw it. */
  settleStep?(
    runId: string,
    delta: SettlementDelta,
    definition: WorkflowDefinition,
    options?: { now?: Date | undefined },
  ): Promise<SettlementResult>;
  /** Seals a run that ended without a seal, and leaves `updated_at` alone. */
  stampSeal?(runId: string, sealedBy: SealedBy, expectedVersion: number): Promise<StampSealResult>;
}
