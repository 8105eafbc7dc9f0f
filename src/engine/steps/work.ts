import { present } from '../../support/present.js';
import { messageOf } from '../../support/user-error.js';
import { type JsonObject, own } from '../../support/values.js';
import type { StepDefinition, WorkflowDefinition } from '../../workflow/definition.js';
import { copyData, copyOnRead, frozenJson, lendRun } from '../copies.js';
import type { StepCall } from '../driver.js';
import { type EvidenceDetails, executionsOf } from '../evidence.js';
import type { ServiceResponse, StepContext, StepHandlerResult } from '../extensions.js';
import { resourcesOf } from '../resources.js';
import type { RunHandle } from '../run-handle.js';
import type { RunRecord } from '../run-record.js';
import { isWorkflowError, type WorkflowError, workflowError } from '../workflow-error.js';
import type { PreparedStep } from './prepare.js';

/** Gives the output of an agent step, or of an auto step that has no handler or service. */
export type StepDispatcher = (
  stepName: string,
  input: JsonObject,
  run: RunRecord,
  signal?: AbortSignal,
) => Promise<JsonObject>;

type AttemptControls = Pick<StepCall, 'attempt' | 'signal' | 'timeoutMs' | 'expire'>;

export interface WorkDone {
  output: JsonObject;
  details?: EvidenceDetails;
  /** The message of a handler that ends the run. */
  abort?: string;
}

/** One attempt at a step. */
export type Work = (controls: AttemptControls) => Promise<WorkDone>;

export function workOf(handle: RunHandle, prepared: PreparedStep, dispatcher?: StepDispatcher): Work {
  const { requirement } = prepared;
  if (requirement?.kind === 'adapter') return (controls) => callService(handle, prepared, requirement.name, controls);
  if (requirement) return (controls) => callHandler(handle, prepared, requirement.name, controls);
  if (!dispatcher) return async () => passOn(handle.run, prepared);
  return async ({ signal }) => ({ output: await dispatch(handle, prepared, dispatcher, signal) });
}

export async function dispatch(
  handle: RunHandle,
  { name, input }: PreparedStep,
  dispatcher: StepDispatcher,
  signal?: AbortSignal,
): Promise<JsonObject> {
  return storable(name, (await dispatcher(name, copyData(input), lendRun(handle.run), signal)) ?? {});
}

/** Project code decides how its failure is treated only by throwing a `WorkflowError`. */
export function asStepError(thrown: unknown, code = 'ENGINE_INTERNAL', prefix = 'Dispatcher failed'): WorkflowError {
  return isWorkflowError(thrown)
    ? thrown
    : workflowError(code, `${prefix}: ${messageOf(thrown)}`, { agentAction: 'stop' });
}

export function adapterConfig(definition: WorkflowDefinition, step: StepDefinition): JsonObject {
  const service = own(definition.services, step.uses_service ?? '');
  return { ...present({ adapter: service?.adapter, trust: service?.trust }), ...copyData(step.config) };
}

/** All of it is the handler's own to change. */
export function handlerContext(run: RunRecord, step: StepDefinition): StepContext {
  return {
    run_id: run.id,
    run_params: copyData(run.params),
    config: copyData(step.config ?? {}),
    resources: copyOnRead({}, resourcesOf(run)),
  };
}

async function callService(
  handle: RunHandle,
  { name, step, params }: PreparedStep,
  adapter: string,
  controls: AttemptControls,
): Promise<WorkDone> {
  const reply = await perform<ServiceResponse>(handle, {
    kind: 'service',
    step: name,
    service: step.uses_service as string,
    adapter,
    method: step.service_method ?? 'fetch',
    operation: step.operation ?? name,
    params: copyData(params),
    config: adapterConfig(handle.definition, step),
    ...controls,
  });
  const data = reply.data;
  return { output: storable(name, typeof data === 'object' && data !== null ? data : { data, status: reply.status }) };
}

async function callHandler(
  handle: RunHandle,
  { name, step, params }: PreparedStep,
  handler: string,
  controls: AttemptControls,
): Promise<WorkDone> {
  const context = handlerContext(handle.run, step);
  const call = { kind: 'handler', step: name, handler, params: copyData(params), context, ...controls } as const;
  const result = await perform<StepHandlerResult>(handle, call);
  if (result.abort) {
    const abort = messageOf(result.abort);
    return { output: { aborted: true, abort_message: abort }, abort, details: { status: 'skipped', error: abort } };
  }
  return { output: storable(name, result.data ?? {}), details: result.warn ? { warn: messageOf(result.warn) } : {} };
}

async function perform<Result>(handle: RunHandle, call: StepCall): Promise<Result> {
  try {
    return (await handle.setting.worker.perform(call)) as Result;
  } catch (thrown) {
    throw call.kind === 'service'
      ? asStepError(thrown, 'ENGINE_ADAPTER_FAILED', `Adapter '${call.adapter}' threw`)
      : asStepError(thrown, 'ENGINE_HANDLER_FAILED', `Handler '${call.handler}' threw`);
  }
}

/** An auto step with no code passes on what comes before it, which gives a gate something to show. */
function passOn(run: RunRecord, { name, step }: PreparedStep): WorkDone {
  const [dependency, ...others] = step.depends_on ?? [];
  if (dependency === undefined) return { output: storable(name, run.params), details: { output_source: 'run_params' } };
  const source = executionsOf(run.evidence, dependency).findLast((entry) => entry.status === 'success');
  if (!source || others.length > 0) return { output: {}, details: { output_source: 'none' } };
  return { output: source.output_summary, details: { output_source: 'dependency' } };
}

function storable(step: string, output: unknown): JsonObject {
  try {
    return frozenJson(output);
  } catch (thrown) {
    const message = `The output of step '${step}' cannot be stored as JSON: ${messageOf(thrown)}`;
    throw workflowError('VALIDATION_OUTPUT_SCHEMA', message, { stepId: step });
  }
}
