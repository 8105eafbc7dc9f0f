import { present } from '../support/present.js';
import type { JsonObject } from '../support/values.js';
import type { StepDefinition } from '../workflow/definition.js';
import { gateChoices } from '../workflow/gate-choices.js';
import { gateAnswerEvidence } from './evidence.js';
import type { RunHandle } from './run-handle.js';
import type { PendingGate } from './run-record.js';
import { secondsAfter } from './runtime.js';
import type { RefusedSettlement, SettlementResult } from './settlement/delta.js';
import { isDue } from './settlement/gates.js';
import { renderStepText } from './step-text.js';
import { followUp } from './steps/follow-up.js';
import { WorkflowError, workflowError } from './workflow-error.js';

export interface GateAnswer {
  gateId: string;
  choice: string;
  respondedBy?: string | undefined;
  claimToken?: string | undefined;
}

/** The gate that a step opens on its output, or the error in its message. Undefined for a step with no gate. */
export function buildGate(
  handle: RunHandle,
  name: string,
  step: StepDefinition,
  preview: JsonObject,
): PendingGate | WorkflowError | undefined {
  const choices = gateChoices(step);
  if (!choices) return undefined;
  const { message, timeout_seconds: seconds, ...gate } = step.gate ?? {};
  const text = message === undefined ? undefined : renderMessage(handle, name, message, preview);
  if (text instanceof WorkflowError) return text;
  const now = handle.now();
  return present({
    gate_id: handle.setting.runtime.newId(),
    step_name: name,
    preview,
    choices,
    opened_at: now.toISOString(),
    resolved_message: text,
    expires_at: seconds === undefined ? undefined : secondsAfter(now, seconds),
    on_expiry: gate.on_expiry,
    default_choice: gate.default_choice,
    owner: gate.owner,
    resolution_messages: gate.resolution_messages,
    reminder_seconds: gate.reminder_seconds,
    reminder_max: gate.reminder_max,
  });
}

export async function answerGate(handle: RunHandle, answer: GateAnswer, now = handle.now()): Promise<SettlementResult> {
  const { gateId, choice, respondedBy, claimToken } = answer;
  const gate = handle.run.pending_gate;
  const details = { driven_by: handle.setting.claimant };
  const evidence = gate?.gate_id === gateId ? [gateAnswerEvidence(gate, choice, now, details)] : [];
  const delta = { kind: 'settle_gate', gateId, choice, evidence, ...present({ respondedBy, claimToken }) } as const;
  const result = await handle.settle(delta, now);
  await followUp(handle, result);
  return result;
}

/** Gates have no timer: the next call on the run carries out an expiry that is due. */
export async function expireDueGate(handle: RunHandle): Promise<void> {
  const gate = handle.run.pending_gate;
  if (!gate?.on_expiry || !isDue(gate, handle.now())) return;
  await followUp(handle, await handle.settle({ kind: 'expire_gate', gateId: gate.gate_id }));
}

export function answerRefused({ gateId, choice }: GateAnswer, refusal: RefusedSettlement): WorkflowError {
  const { reason, choices = [], winningChoice, run } = refusal;
  switch (reason) {
    case 'choice_not_eligible':
      return workflowError(
        'VALIDATION_INPUT_SCHEMA',
        `Choice '${choice}' is not valid. Expected one of: ${choices.join(', ')}`,
        { agentAction: 'provide_input', details: { choices } },
      );
    case 'gate_choice_conflict':
      return workflowError('STATE_BLOCKED', `Gate '${gateId}' is already settled with the choice '${winningChoice}'.`, {
        details: { winningChoice },
      });
    case 'run_terminal':
      return workflowError('STATE_RUN_TERMINAL', `Run '${run.id}' has ended, so its gate cannot be answered.`, {
        agentAction: 'stop',
      });
    default:
      return workflowError('STATE_BLOCKED', `Gate '${gateId}' is not the open gate of run '${run.id}'.`);
  }
}

function renderMessage(handle: RunHandle, name: string, message: string, output: JsonObject): string | WorkflowError {
  const resources = { ...handle.resources, [name]: output };
  const { text, unresolved, unknownFilters } = renderStepText(handle, name, message, resources);
  if (unknownFilters.length > 0) {
    return workflowError('FILTER_UNKNOWN', `gate.message uses unknown filter '${unknownFilters[0]}'`, { stepId: name });
  }
  if (unresolved.length === 0) return text;
  const problem = `gate.message has unresolvable references: ${unresolved.join(', ')}`;
  return workflowError('GATE_MESSAGE_UNRESOLVABLE', problem, { stepId: name });
}
