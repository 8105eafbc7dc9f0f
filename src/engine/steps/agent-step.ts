import { present } from '../../support/present.js';
import { isObject, type JsonObject, own } from '../../support/values.js';
import { frozenJson } from '../copies.js';
import type { ToolCall } from '../driver.js';
import type { RunHandle } from '../run-handle.js';
import { workflowError } from '../workflow-error.js';
import { type AttemptResult, attemptEvidence } from './attempts.js';
import { type PreparedStep, prepareStep, refuseInput, refuseStart } from './prepare.js';
import { claimAndSettle, type StepOutcome } from './run-step.js';
import { asStepError, dispatch, type StepDispatcher } from './work.js';

export const DEFAULT_REJECTION_THRESHOLD = 6;

interface Submission {
  answer: JsonObject;
  toolCalls?: ToolCall[] | undefined;
  /** Gives the output, which is otherwise the answer. */
  dispatcher?: StepDispatcher | undefined;
}

/** Judges one answer to an agent step, and settles the step if the answer fits or too many have not. */
export async function runAgentStep(handle: RunHandle, name: string, submission: Submission): Promise<StepOutcome> {
  const { rest: answer, debug } = splitDebug(submission.answer);
  const prepared = prepareStep(handle, name, answer);
  const blocked = refuseStart(prepared);
  if (blocked) return { kind: 'refused', ...blocked };

  const refusal = refuseInput(prepared);
  if (refusal) await countRejection(handle, name);
  const { step } = prepared;
  const rejections = own(handle.run.validation_rejections, name);
  const threshold = step.validation_exhaustion?.threshold ?? DEFAULT_REJECTION_THRESHOLD;
  if (refusal && (rejections ?? 0) < threshold) return { kind: 'refused', ...refusal };

  return claimAndSettle(handle, prepared, async () => {
    const startedAt = handle.now();
    const result = refusal
      ? exhausted(prepared, `${rejections}/${threshold}`)
      : await accept(handle, prepared, submission);
    const profile = step.agent_profile;
    const details = present({
      agent_profile: profile,
      agent_profile_hash: profile && own(handle.definition.resolved_profiles, profile)?.content_hash,
      tool_calls: submission.toolCalls,
      debug_output: debug,
    });
    const diagnostics = present({
      validation_rejections: rejections,
      settled_by_default: refusal && 'output' in result ? true : undefined,
    });
    return { result, evidence: [attemptEvidence(handle, prepared, startedAt, result, details, diagnostics)] };
  });
}

async function accept(handle: RunHandle, prepared: PreparedStep, { dispatcher }: Submission): Promise<AttemptResult> {
  if (!dispatcher) return { output: prepared.input };
  try {
    const { rest, debug } = splitDebug(await dispatch(handle, prepared, dispatcher));
    return { output: rest, details: present({ debug_output: debug }) };
  } catch (thrown) {
    return { error: asStepError(thrown) };
  }
}

function exhausted({ name, step }: PreparedStep, count: string): AttemptResult {
  const policy = step.validation_exhaustion;
  if (policy?.mode === 'default') return { output: frozenJson(policy.default_output) };
  const message = `Step '${name}' exhausted its validation-rejection budget (${count})`;
  return { error: workflowError('VALIDATION_EXHAUSTED', message, { stepId: name, agentAction: 'stop' }) };
}

function countRejection(handle: RunHandle, name: string): Promise<void> {
  return handle.amend(({ validation_rejections: counts }) => ({
    validation_rejections: { ...counts, [name]: (own(counts, name) ?? 0) + 1 },
  }));
}

/** `_debug` is the agent's note to people. No schema judges it, and no later step reads it. */
function splitDebug(answer: JsonObject): { rest: JsonObject; debug?: unknown } {
  if (!isObject(answer) || !Object.hasOwn(answer, '_debug')) return { rest: answer };
  const { _debug: debug, ...rest } = answer;
  return { rest, debug };
}
