import type { JsonObject } from '../support/values.js';
import type { GateDefinition, TriggerRule } from '../workflow/definition.js';
import type { ToolCall } from './driver.js';

export type RunPhase = 'running' | 'gate_waiting' | EndPhase;
export type EndPhase = 'completed' | 'failed' | 'aborted' | 'abandoned';

/** The way in which a run ended. */
export type SealArm =
  | 'complete'
  | 'gate_resolution_complete'
  | 'guard_pass_complete'
  | 'gate_expiry_default'
  | 'step_failure'
  | 'guard_resolution_error'
  | 'spawn_failure'
  | 'extensions_load_failure'
  | 'handler_abort'
  | 'guard_abort'
  | 'gate_expiry_abort'
  | 'abandon_requested'
  | 'cleanup_sweep';

export interface SealedBy {
  arm: SealArm;
  step?: string;
  classified?: true;
  /** An operator's ruling, which is the only way to change an arm. */
  adjudicated?: { by: string; at: string; previous_arm: SealArm | null; reason?: string };
}

/** The program that did something. */
export interface Attributed {
  by: string;
  by_source: 'stated' | 'ambient' | 'derived';
  channel: string;
}

export interface StepClaim {
  deadline: string | null;
  token?: string;
  since?: string;
  holder?: Attributed;
}

export interface SettledEntry {
  /** The claim's token, or for a gate its id. */
  token: string | null;
  outcome: 'complete' | 'fail' | 'skip' | 'gate';
  choice?: string;
  resolved_by?: 'timeout';
}

/** An open gate. Its settings are fixed when it opens. */
export interface PendingGate extends Omit<GateDefinition, 'choices' | 'message' | 'timeout_seconds'> {
  gate_id: string;
  step_name: string;
  preview: JsonObject;
  choices: string[];
  opened_at: string;
  resolved_message?: string;
  expires_at?: string;
}

export type SkipDetail =
  | {
      kind: 'when_false';
      expression: string;
      leaves: { leaf: string; lhs_present: boolean; resolved_value?: unknown; passed: boolean }[];
    }
  | { kind: 'trigger_rule_unsatisfiable'; rule: TriggerRule; blocking_deps: { dep: string; state: string }[] }
  | { kind: 'handler_abort' | 'guard_abort' }
  | { kind: 'gate_cancelled_by_abort' | 'gate_expired'; gate_id: string };

export interface GuardCondition {
  condition: string;
  resolved_value?: unknown;
  passed: boolean;
}

export interface FinalizerLedgerEntry {
  status: 'pending' | 'completed' | 'failed' | 'voided';
  rank: number;
  lease_token?: string;
  lease_deadline?: string;
}

export interface CapabilityBlock {
  requirement: { kind: 'handler' | 'adapter'; name: string };
  code: string;
  at: string;
}

export interface WorkflowContextSnapshot {
  source_path: string;
  content: string;
  content_hash: string;
  loaded_at: string;
}

/** How the token that came with a gate's answer relates to the step's claim. */
export interface ClaimProof {
  proof: 'matched' | 'absent' | 'mismatch' | 'unverifiable' | 'spent';
  cause?: 'answered' | 'expired' | 'no_claim' | 'store_keeps_no_claims' | 'claim_has_no_token';
}

export interface StepDiagnostics {
  input_token_estimate: number;
  precondition_trace: { expression: string; passed: boolean; resolved_value?: unknown }[];
  settled_by_default?: boolean;
  validation_rejections?: number;
}

/** One attempt at a step, or one answer to a gate. */
export interface EvidenceSnapshot {
  step_id: string;
  started_at: string;
  completed_at: string;
  duration_ms: number;
  input_summary: JsonObject;
  output_summary: JsonObject;
  status: 'success' | 'error' | 'skipped';
  evidence_hash: string;
  kind?: 'execution' | 'gate_response';
  error?: string;
  diagnostics?: StepDiagnostics;
  driven_by?: Attributed;

  resolved_params?: JsonObject;
  attempt?: number;
  exhausted_by?: 'attempts' | 'total_timeout';
  clipped_to_ms?: number;
  effective_timeout_seconds?: number;
  warn?: string;
  output_source?: 'run_params' | 'dependency' | 'none';

  agent_profile?: string;
  agent_profile_hash?: string;
  tool_calls?: ToolCall[];
  debug_output?: unknown;

  claim_proof?: ClaimProof;
  responded_by?: string;
  gate_message?: string;
  resolution?: 'expired_default' | 'expired_abort';
}

export interface RunRecord {
  id: string;
  workflow_id: string;
  workflow_version: number;
  params: JsonObject;
  /** Goes up by one with every write. */
  version: number;
  created_at: string;
  updated_at: string;
  run_phase: RunPhase;
  terminal_state: boolean;
  evidence: EvidenceSnapshot[];
  completed_steps: string[];
  in_progress_steps: string[];
  failed_steps: string[];
  skipped_steps: string[];

  idempotency_key?: string;
  rerun_of?: string;
  parent_run_id?: string;
  terminal_reason?: string;
  abandoned_at?: string;
  aborted_at?: { step_id: string; abort_message?: string; conditions?: GuardCondition[] };
  sealed_by?: SealedBy;
  claims?: Record<string, StepClaim>;
  settled?: Record<string, SettledEntry>;
  pending_gate?: PendingGate;
  skip_details?: Record<string, SkipDetail>;
  finalizer_ledger?: Record<string, FinalizerLedgerEntry>;
  capability_blocks?: Record<string, CapabilityBlock>;
  validation_rejections?: Record<string, number>;
  defaulted_steps?: string[];
  workflow_context_snapshots?: Record<string, WorkflowContextSnapshot>;
  extension_identity?: JsonObject[];
}
