import { suggestName } from '../support/suggest.js';
import { type JsonObject, own } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { findEligibleSteps, isStepEligible } from './eligibility.js';
import { type EngineCallOptions, engineCall } from './engine-call.js';
import { blockedReply, errorReply, type Reply, type ResponseEnvelope } from './envelope.js';
import { expireDueGate } from './gate.js';
import type { RunHandle } from './run-handle.js';
import { deriveRunPhase, isTerminal } from './run-phase.js';
import type { RunStore } from './run-store.js';
import { runAgentStep } from './steps/agent-step.js';
import { drainFinalizers } from './steps/finalizers.js';
import { decideGuards } from './steps/follow-up.js';
import { nextStep } from './steps/next-step.js';
import { prepareStep, refuseInput, refuseStart } from './steps/prepare.js';
import { runAutoStep, type StepOutcome } from './steps/run-step.js';
import type { StepDispatcher } from './steps/work.js';

export interface ExecuteStepOptions extends EngineCallOptions {
  /** The step's name. */
  command: string;
  /** An agent step's answer, or an auto step's input. */
  input: JsonObject;
  /** Without one, an agent step records its answer, and an auto step with no code passes on what comes before it. */
  dispatcher?: StepDispatcher | undefined;
}

const ENDED: Reply = { status: 'ok', agent_action: 'stop' };

/** Runs one step. */
export function executeStep(
  store: RunStore,
  definition: WorkflowDefinition,
  options: ExecuteStepOptions,
): Promise<ResponseEnvelope> {
  return engineCall(store, definition, options, options.command, async (handle) => {
    await expireDueGate(handle);
    return runNamedStep(handle, options);
  });
}

/** Runs one step, then the auto steps that are ready, until a reply is not `ok`. */
export function executeChain(
  store: RunStore,
  definition: WorkflowDefinition,
  options: ExecuteStepOptions,
): Promise<ResponseEnvelope> {
  return engineCall(store, definition, options, options.command, async (handle) => {
    await expireDueGate(handle);
    if (isTerminal(handle.run)) return ENDED;
    const reply = await runNamedStep(handle, options);
    return reply.status === 'ok' ? runAutoSteps(handle, reply, { pastFailures: false }) : reply;
  });
}

/** Does all that needs no agent and no person: a due expiry, guards, auto steps and pending finalizers. */
export function advanceRun(
  store: RunStore,
  definition: WorkflowDefinition,
  options: EngineCallOptions,
): Promise<ResponseEnvelope> {
  return engineCall(store, definition, options, 'advance_run', async (handle) => {
    if (isTerminal(handle.run)) {
      await drainFinalizers(handle);
      return ENDED;
    }
    await expireDueGate(handle);
    await decideGuards(handle);
    return runAutoSteps(
      handle,
      { status: handle.run.pending_gate ? 'confirm_required' : 'ok' },
      { pastFailures: true },
    );
  });
}

async function runNamedStep(handle: RunHandle, { command, input, dispatcher }: ExecuteStepOptions): Promise<Reply> {
  const { definition, run } = handle;
  if (!isStepEligible(definition, run, command)) return blockedReply(handle, whyNotEligible(handle, command));
  if (own(definition.steps, command)?.execution === 'agent') {
    return replyTo(handle, await runAgentStep(handle, command, { answer: input ?? {}, dispatcher }));
  }
  const prepared = prepareStep(handle, command, input);
  const refusal = refuseStart(prepared) ?? refuseInput(prepared);
  return replyTo(handle, refusal ? { kind: 'refused', ...refusal } : await runAutoStep(handle, prepared, dispatcher));
}

async function runAutoSteps(
  handle: RunHandle,
  before: Reply,
  { pastFailures }: { pastFailures: boolean },
): Promise<Reply> {
  const chained: NonNullable<Reply['chained_auto_steps']> = [];
  const failures: Reply[] = [];
  let last = before;
  for (;;) {
    const { ready, stuck } = nextStep(handle, 'auto');
    const prepared = ready ?? stuck.find(({ missingCode }) => missingCode)?.prepared;
    if (!ready) for (const { line, missingCode } of stuck) if (!missingCode) handle.warnings.add(line);
    if (!prepared) break;

    const outcome = await runAutoStep(handle, prepared);
    last = replyTo(handle, outcome);
    if (last.status === 'error') failures.push(last);
    if (outcome.kind === 'released') break;
    chained.push({ step: prepared.name, run_phase: deriveRunPhase(handle.run) });
    if (outcome.kind === 'failed' && !pastFailures) break;
  }
  // A failure that a later step recovered from is still reported, unless a gate now waits for its answer.
  const errors = failures.flatMap((failure) => failure.errors ?? []);
  const reply = last.status === 'ok' ? { ...last, ...failures.at(-1) } : last;
  return { ...reply, errors, ...(chained.length > 0 && { chained_auto_steps: chained }) };
}

function replyTo(handle: RunHandle, outcome: StepOutcome): Reply {
  if (outcome.kind === 'done') {
    const waits = handle.run.pending_gate?.step_name === outcome.step;
    return waits
      ? { status: 'confirm_required', data: outcome.output, agent_action: 'wait_for_human' }
      : { status: 'ok', data: outcome.output };
  }
  const blocked = outcome.kind === 'refused' && outcome.check === 'precondition';
  return blocked ? blockedReply(handle, outcome.error.message) : errorReply(outcome.error);
}

function whyNotEligible({ definition, run }: RunHandle, step: string): string {
  if (isTerminal(run)) return `Run '${run.id}' has ended.`;
  if (run.pending_gate) return `The gate of step '${run.pending_gate.step_name}' must be answered first.`;
  if (!own(definition.steps, step)) {
    return `The workflow has no step '${step}'. ${suggestName(step, Object.keys(definition.steps))}`;
  }
  return `Step '${step}' is not eligible. Eligible steps: ${findEligibleSteps(definition, run).join(', ') || 'none'}.`;
}
