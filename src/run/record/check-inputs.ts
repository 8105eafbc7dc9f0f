import { standInsIn } from '../../cassette/secrets/stand-ins.js';
import { describeSchemaErrors } from '../../engine/check-params.js';
import type { StepWorker } from '../../engine/driver.js';
import type { TestFixture } from '../../fixture/format.js';
import { compareValues } from '../../support/compare-values.js';
import { suggestName } from '../../support/suggest.js';
import { UserError } from '../../support/user-error.js';
import { type JsonObject, own } from '../../support/values.js';
import type { StepDefinition, WorkflowDefinition } from '../../workflow/definition.js';
import { gateChoices } from '../../workflow/gate-choices.js';
import { schemaErrors } from '../../workflow/schemas.js';
import { adapterOf, type Flow, handlerOf, serviceOf } from '../flow.js';
import type { Target } from './existing.js';
import type { GivenInputs } from './options.js';

/** Refuses a `--gate` or `--answer` that no step could use. */
export function checkGivenSteps({ steps }: WorkflowDefinition, { choices, answers }: GivenInputs): void {
  const named = (isOfKind: (step: StepDefinition) => unknown): string[] =>
    Object.keys(steps).filter((name) => isOfKind(steps[name] as StepDefinition));
  const agents = named(({ execution }) => execution === 'agent');
  for (const step of answers.keys()) {
    if (!agents.includes(step))
      throw new UserError(`--answer ${step}: the workflow has no agent step of that name.`, {
        fix: suggestName(step, agents),
      });
  }
  for (const [step, choice] of choices) {
    const definition = own(steps, step);
    const allowed = definition && gateChoices(definition);
    if (!allowed)
      throw new UserError(`--gate ${step}: the workflow has no gate on a step of that name.`, {
        fix: suggestName(step, named(gateChoices)),
      });
    if (!allowed.includes(choice))
      throw new UserError(`--gate ${step}: Choice '${choice}' is not valid. Expected one of: ${allowed.join(', ')}`);
  }
}

/** Refuses a flag that, with `--all`, would make fixtures alike in what tells them apart. */
export function refuseLevelling(targets: readonly Target[], { params, choices, answers }: GivenInputs): void {
  const check = (flag: string, storedIn: (fixture: TestFixture) => unknown): void => {
    const stored = targets.flatMap(({ existing }) => (existing && storedIn(existing.fixture)) ?? []);
    if (stored.every((value) => compareValues(value, stored[0]).length === 0)) return;
    throw new UserError(`With --all, ${flag} would give one value to fixtures that now have different ones.`, {
      fix: 'Leave it out, or record the fixtures one at a time with --name.',
    });
  };
  if (params) check('--params', (fixture) => fixture.params);
  for (const step of choices.keys()) check(`--gate ${step}`, (fixture) => own(fixture.gate_responses, step));
  for (const step of answers.keys()) check(`--answer ${step}`, (fixture) => own(fixture.agent_responses, step));
}

/** The required params that are absent, or that an earlier recording stored only as a stand-in. */
export function missingParams({ params_schema }: WorkflowDefinition, params: JsonObject, areStored: boolean): string[] {
  const required = (params_schema?.required ?? []) as string[];
  const hidden = Object.keys(params).filter((name) => areStored && standInsIn(JSON.stringify(params[name])).length > 0);
  return [...required.filter((name) => own(params, name) === undefined), ...hidden];
}

export function paramProblems(definition: WorkflowDefinition, params: JsonObject, areStored: boolean): string[] {
  const missing = missingParams(definition, params, areStored);
  if (missing.length > 0) {
    const example = JSON.stringify(Object.fromEntries([...Object.keys(params), ...missing].map((name) => [name, '…'])));
    const why = missing.some((name) => Object.hasOwn(params, name)) ? ' (a secret is never stored)' : '';
    return [`These params are missing${why}: ${missing.join(', ')}. Give --params '${example}', or --params @file.`];
  }
  const errors = definition.params_schema ? schemaErrors(definition.params_schema, params) : [];
  return errors.map(
    (error) => `Invalid params for workflow '${definition.id}': ${describeSchemaErrors([error])}. Correct --params.`,
  );
}

export function answerProblems({ steps }: WorkflowDefinition, answers: ReadonlyMap<string, JsonObject>): string[] {
  return [...answers].flatMap(([step, answer]) => {
    const problem = answerProblem(steps[step] as StepDefinition, answer);
    return problem
      ? `The answer for '${step}' does not fit its schema: ${problem}. Give another with --answer ${step}='<JSON>'.`
      : [];
  });
}

/** An answer that a step will refuse is allowed where the step says what refusals lead to. */
export function answerProblem(step: StepDefinition, { _debug, ...answer }: JsonObject): string | undefined {
  if (step.validation_exhaustion) return undefined;
  const [error] = [step.input_schema, step.output_schema].flatMap((schema) =>
    schema ? schemaErrors(schema, answer) : [],
  );
  return error && describeSchemaErrors([error]);
}

export function refuseMissingCode(flow: Flow, steps: readonly string[], worker: StepWorker): void {
  const missing = steps.filter(
    (step) => (serviceOf(flow, step) ?? handlerOf(flow, step)) !== undefined && !worker.canPerform(step),
  );
  if (missing.length === 0) return;
  const describe = (step: string): string => {
    const service = serviceOf(flow, step);
    const what =
      service === undefined
        ? `Handler '${handlerOf(flow, step)}'`
        : `Adapter '${adapterOf(flow, service)}' for service '${service}'`;
    return `${what} is not registered, and step '${step}' needs it.`;
  };
  throw new UserError(missing.map(describe).join('\n'), {
    file: flow.file,
    fix: "Declare it under 'adapters:' or 'handlers:' in realm.yaml, or in a module under the workflow's 'extensions'. Nothing was called.",
  });
}
