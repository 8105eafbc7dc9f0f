import { present } from '../support/present.js';
import { own } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { copyData, lendRun } from './copies.js';
import type { AgentQuestion, RunDriver, SubmitAnswer } from './driver.js';
import { answerGate, answerRefused } from './gate.js';
import { assertReleaseLine } from './release-line.js';
import { RunHandle } from './run-handle.js';
import { deriveRunPhase, isTerminal } from './run-phase.js';
import type { PendingGate, RunRecord } from './run-record.js';
import type { RunStore } from './run-store.js';
import { isDue } from './settlement/gates.js';
import { renderPrompt } from './step-text.js';
import { runAgentStep } from './steps/agent-step.js';
import { decideGuards } from './steps/follow-up.js';
import { nextStep, type StuckStep } from './steps/next-step.js';
import type { PreparedStep } from './steps/prepare.js';
import { recordFailedTry, runAutoStep, type StepOutcome } from './steps/run-step.js';
import { workflowError } from './workflow-error.js';

/** Takes a run to its end, one step at a time. `stalled` says why it stays open, if it does. */
export async function driveRun(
  store: RunStore,
  definition: WorkflowDefinition,
  runId: string,
  driver: RunDriver,
): Promise<{ run: RunRecord; stalled?: string }> {
  assertReleaseLine(store);
  const handle = await RunHandle.open(store, definition, runId, driver);
  // From here on, each guard is decided by the settlement that makes it eligible.
  await decideGuards(handle);
  let stalled: string | undefined;
  while (stalled === undefined && !isTerminal(handle.run)) {
    const gate = handle.run.pending_gate;
    if (gate) await askGate(handle, driver, gate);
    else stalled = await takeStep(handle, driver);
  }
  return { run: lendRun(handle.run), ...present({ stalled }) };
}

/** Settles one step or opens its gate, or else resolves to the reason why it could not. */
async function takeStep(handle: RunHandle, driver: RunDriver): Promise<string | undefined> {
  const auto = nextStep(handle, 'auto');
  if (auto.ready) return leftOpenBy(await runAutoStep(handle, auto.ready));

  const agent = nextStep(handle, 'agent');
  const stuck = [...auto.stuck, ...agent.stuck];
  const [first] = stuck;
  if (first && stuck.every(({ missingCode }) => missingCode))
    return leftOpenBy(await runAutoStep(handle, first.prepared));
  return agent.ready ? askAgent(handle, driver, agent.ready) : describeStall(handle, stuck);
}

async function askAgent(handle: RunHandle, driver: RunDriver, prepared: PreparedStep): Promise<string | undefined> {
  const { name } = prepared;
  const question = agentQuestion(handle, prepared);
  driver.stepStarted?.(name);
  for (const message of own(driver.agentErrors, name) ?? []) {
    await recordFailedTry(handle, { ...prepared, input: {} }, workflowError('ENGINE_HANDLER_FAILED', message));
  }

  let last: StepOutcome | undefined;
  const submit: SubmitAnswer = async (answer, toolCalls) => {
    if (last && last.kind !== 'refused') throw workflowError('STATE_BLOCKED', `Step '${name}' already has its answer.`);
    last = await runAgentStep(handle, name, { answer, toolCalls });
    return last.kind === 'refused' ? { message: last.error.message, errors: last.schemaErrors ?? [] } : undefined;
  };
  await driver.answerAgent(question, submit);
  return last ? leftOpenBy(last) : `Workflow stalled: agent step '${name}' was given no answer`;
}

function agentQuestion(handle: RunHandle, { name, step }: PreparedStep): AgentQuestion {
  return present({
    step: name,
    prompt: renderPrompt(handle, name) ?? step.description,
    profile: step.agent_profile && own(handle.definition.resolved_profiles, step.agent_profile)?.content,
    schema: copyData(step.output_schema ?? step.input_schema),
    tools: copyData(step.tools),
  });
}

async function askGate(handle: RunHandle, driver: RunDriver, gate: PendingGate): Promise<void> {
  const { gate_id: gateId, step_name: step, choices, preview, resolved_message: message } = gate;
  const question = present({ step, choices, preview, message, prompt: renderPrompt(handle, step) });
  const answer = { gateId, choice: await driver.answerGate(copyData(question)) };
  // However long the answer took, it counts as given in time.
  const result = await answerGate(handle, answer, isDue(gate, handle.now()) ? new Date(gate.opened_at) : handle.now());
  if (!result.applied) throw answerRefused(answer, result);
}

function leftOpenBy(outcome: StepOutcome): string | undefined {
  return outcome.kind === 'refused' || outcome.kind === 'released' ? outcome.error.message : undefined;
}

function describeStall({ definition, run }: RunHandle, stuck: StuckStep[]): string {
  if (stuck.length === 0) return `Workflow stalled: no eligible steps in phase '${deriveRunPhase(run)}'`;
  const lines = new Map(stuck.map(({ prepared, line }) => [prepared.name, line]));
  const inFileOrder = Object.keys(definition.steps).flatMap((name) => lines.get(name) ?? []);
  return ['Workflow stalled: nothing else can run.', ...inFileOrder].join('\n');
}
