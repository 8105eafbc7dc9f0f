import { isObject, type JsonObject } from '../../support/values.js';
import { evaluatePreconditions, evaluateWhen } from '../../workflow/conditions.js';
import type { StepDefinition } from '../../workflow/definition.js';
import { resolveInputMap } from '../../workflow/input-map.js';
import { type SchemaError, schemaErrors } from '../../workflow/schemas.js';
import { frozenJson } from '../copies.js';
import { type Requirement, requirementOf } from '../registry-worker.js';
import type { RunHandle } from '../run-handle.js';
import type { StepDiagnostics } from '../run-record.js';
import { type WorkflowError, workflowError } from '../workflow-error.js';

/** A step with all that it is given worked out. */
export interface PreparedStep {
  name: string;
  step: StepDefinition;
  requirement: Requirement | undefined;
  /** The engine input of an auto step, or an agent's answer. */
  input: JsonObject;
  /** What a handler or adapter gets. Unlike in `resolvedParams`, a path that found nothing keeps its key. */
  params: JsonObject;
  resolvedParams: JsonObject | undefined;
  preconditions: StepDiagnostics['precondition_trace'];
}

/** Why a step is not claimed. It leaves no evidence. */
export interface StepRefusal {
  step: string;
  check: 'precondition' | 'trust' | 'input_schema' | 'output_schema';
  error: WorkflowError;
  schemaErrors?: SchemaError[];
}

// A service's trust values mean nothing on a step, but older workflows have them there.
const TRUSTS = ['auto', 'human_confirmed', 'human_reviewed', 'engine_delivered', 'engine_managed', 'agent_provided'];

/** Without `given`, the input is the engine's own: the run's params for a step with no dependencies. */
export function prepareStep(handle: RunHandle, name: string, given?: JsonObject): PreparedStep {
  const { definition, run } = handle;
  const step = definition.steps[name] as StepDefinition;
  // The eligibility scan lets a malformed `when` through, so that it throws here, under its own step's name.
  if (step.when !== undefined) evaluateWhen(step.when, { params: run.params, resources: handle.resources });
  const requirement = requirementOf(definition, step);
  const input = frozenJson(given ?? (step.depends_on?.length ? {} : run.params));
  const map = requirement && step.input_map;
  const mapped = map && resolveInputMap(map, { params: run.params, resources: handle.resources });
  return {
    name,
    step,
    requirement,
    input,
    params: mapped ?? input,
    resolvedParams: mapped && frozenJson(mapped),
    preconditions: step.preconditions ? evaluatePreconditions(step.preconditions, handle.resources) : [],
  };
}

/** The checks that do not depend on the step's input, and so come before an agent is asked. */
export function refuseStart({ name, step, preconditions }: PreparedStep): StepRefusal | undefined {
  const failed = preconditions.find(({ passed }) => !passed);
  if (failed) {
    const value =
      typeof failed.resolved_value === 'string' ? failed.resolved_value : JSON.stringify(failed.resolved_value);
    const message = `Precondition failed for step '${name}'. Precondition failed: '${failed.expression}'. Resolved value: ${value}.`;
    const error = workflowError('STATE_PRECONDITION_FAILED', message, { agentAction: 'resolve_precondition' });
    return { step: name, check: 'precondition', error };
  }
  if (step.trust === undefined || TRUSTS.includes(step.trust)) return undefined;
  const message = `Step '${name}' has the unknown trust '${step.trust}'; must be 'auto', 'human_confirmed' or 'human_reviewed'`;
  return { step: name, check: 'trust', error: workflowError('VALIDATION_WORKFLOW_SCHEMA', message) };
}

export function refuseInput({ name, step, input, resolvedParams }: PreparedStep): StepRefusal | undefined {
  const value = resolvedParams ?? input;
  const refuse = (check: StepRefusal['check'], code: string, message: string, errors: SchemaError[]): StepRefusal => {
    const error = workflowError(code, message, { agentAction: 'provide_input', stepId: name, details: { errors } });
    return { step: name, check, error, schemaErrors: errors };
  };
  const inputSchema = step.input_schema ?? (isObject(value) ? undefined : { type: 'object' });
  const inputErrors = inputSchema ? schemaErrors(inputSchema, value) : [];
  if (inputErrors.length > 0) {
    return refuse('input_schema', 'VALIDATION_INPUT_SCHEMA', `Invalid input for step '${name}'`, inputErrors);
  }
  const outputErrors = step.execution === 'agent' && step.output_schema ? schemaErrors(step.output_schema, value) : [];
  if (outputErrors.length === 0) return undefined;
  return refuse(
    'output_schema',
    'VALIDATION_OUTPUT_SCHEMA',
    `Output validation failed for step '${name}'`,
    outputErrors,
  );
}
