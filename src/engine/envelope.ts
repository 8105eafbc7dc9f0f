import { present } from '../support/present.js';
import { type JsonObject, own } from '../support/values.js';
import { copyData } from './copies.js';
import { findEligibleSteps } from './eligibility.js';
import type { RunHandle } from './run-handle.js';
import { deriveRunPhase, isTerminal } from './run-phase.js';
import type { Attributed, ClaimProof, EvidenceSnapshot, RunPhase, SealArm } from './run-record.js';
import type { DecidedGuard } from './settlement/delta.js';
import { renderPrompt } from './step-text.js';
import type { AgentAction, WorkflowError } from './workflow-error.js';

/** A step that may be run next. */
export interface NextAction {
  step: string;
  execution: 'auto' | 'agent';
  /** What an agent step asks: its rendered `prompt`, or else its description. */
  prompt?: string;
}

/** The engine's reply to one call. */
export interface ResponseEnvelope {
  command: string;
  run_id: string;
  run_version: number;
  status: 'ok' | 'error' | 'blocked' | 'confirm_required';
  /** The output of the last step that the call ran. */
  data: JsonObject;
  /** The entries added during the call. */
  evidence: EvidenceSnapshot[];
  warnings: string[];
  errors: string[];
  context_hint: string;
  next_actions: NextAction[];
  run_phase?: RunPhase;
  error_code?: string;
  error_details?: JsonObject;
  agent_action?: AgentAction;
  blocked_reason?: { eligible_steps: string[]; suggestion?: string };
  gate?: {
    gate_id: string;
    step_name: string;
    preview: JsonObject;
    choices: string[];
    display?: string;
    expires_at?: string;
    claim_token?: string;
  };
  gate_claim?: ClaimProof & { opened_by: Attributed | null };
  answer_recorded?: boolean;
  guards?: DecidedGuard[];
  /** Present when a guard ended the run. */
  ended_by?: { arm: SealArm; step: string; reason?: string };
  chained_auto_steps?: { step: string; run_phase: RunPhase }[];
  defaulted_steps?: string[];
}

/** What a call has to say for itself. The rest of its envelope is read from the run. */
export type Reply = Pick<ResponseEnvelope, 'status'> & Partial<ResponseEnvelope>;

export function errorReply(error: WorkflowError): Reply {
  return {
    status: 'error',
    errors: [error.message],
    error_code: error.code,
    ...present({
      error_details: Object.keys(error.details ?? {}).length > 0 ? error.details : undefined,
      agent_action: error.agentAction,
    }),
  };
}

export function blockedReply(handle: RunHandle, suggestion: string): Reply {
  return {
    status: 'blocked',
    agent_action: isTerminal(handle.run) ? 'stop' : handle.run.pending_gate ? 'wait_for_human' : 'resolve_precondition',
    context_hint: suggestion,
    blocked_reason: { eligible_steps: findEligibleSteps(handle.definition, handle.run), suggestion },
  };
}

/** An envelope for a run that could not be read. */
export function bareEnvelope(command: string, runId: string, reply: Reply): ResponseEnvelope {
  const empty = { data: {}, evidence: [], warnings: [], errors: [], next_actions: [] };
  return { command, run_id: runId, run_version: 0, ...empty, context_hint: reply.errors?.[0] ?? '', ...reply };
}

/** `knownEvidence` is the number of entries that the run had before the call. */
export function envelope(handle: RunHandle, command: string, knownEvidence: number, reply: Reply): ResponseEnvelope {
  const { run, guards } = handle;
  const phase = deriveRunPhase(run);
  const { error_details: details, ...rest } = reply;
  const fromRun = copyData({
    run_version: run.version,
    run_phase: phase,
    evidence: run.evidence.slice(knownEvidence),
    warnings: [...handle.warnings],
    context_hint: `Run '${run.id}' is in phase '${phase}'.`,
    next_actions: nextActions(handle),
    ...present({
      gate: shownGate(handle, reply),
      guards: guards.length > 0 ? guards : undefined,
      ended_by: guardEnding(handle),
      defaulted_steps: run.defaulted_steps,
    }),
    ...rest,
  });
  // An error's details come from project code and may hold anything, so they are passed on as they are.
  return bareEnvelope(command, run.id, { ...fromRun, ...present({ error_details: details }) });
}

function nextActions(handle: RunHandle): NextAction[] {
  return findEligibleSteps(handle.definition, handle.run).map((step) => {
    const { execution, description } = handle.definition.steps[step] ?? {};
    if (execution !== 'agent') return { step, execution: 'auto' };
    return { step, execution, prompt: renderPrompt(handle, step) ?? description };
  });
}

function shownGate(handle: RunHandle, reply: Reply): ResponseEnvelope['gate'] {
  const { pending_gate: gate, claims } = handle.run;
  if (!gate) return undefined;
  const { gate_id, step_name, preview, choices, expires_at } = gate;
  const display = gate.resolved_message ?? renderPrompt(handle, step_name);
  // The token proves who opened the gate, so only the call that opened it gets it.
  const claim_token = reply.status === 'confirm_required' && reply.data ? own(claims, step_name)?.token : undefined;
  return present({ gate_id, step_name, preview, choices, display, expires_at, claim_token });
}

function guardEnding({ run, guards }: RunHandle): ResponseEnvelope['ended_by'] {
  const step = guards.at(-1)?.step;
  if (step === undefined || run.sealed_by?.step !== step) return undefined;
  return present({ arm: run.sealed_by.arm, step, reason: run.terminal_reason ?? run.aborted_at?.abort_message });
}
