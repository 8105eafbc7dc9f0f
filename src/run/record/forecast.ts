import type { JsonObject } from '../../support/values.js';
import { evaluateWhen } from '../../workflow/conditions.js';
import type { StepDefinition, WorkflowDefinition } from '../../workflow/definition.js';
import { parseCondition } from '../../workflow/parse-condition.js';

export type Forecast = 'runs' | 'skipped' | 'unknown';

export interface KnownInputs {
  params: JsonObject;
  answers: ReadonlyMap<string, JsonObject>;
  choices: ReadonlyMap<string, string>;
}

/** Whether each step will run if none fails, as far as the params, given answers and gate choices tell. */
export function forecastSteps({ steps }: WorkflowDefinition, known: KnownInputs): Map<string, Forecast> {
  const forecasts = new Map<string, Forecast>();
  const forecast = (name: string): Forecast => {
    const step = steps[name] as StepDefinition;
    const result =
      forecasts.get(name) ?? both(byRule(step, (step.depends_on ?? []).map(forecast)), byCondition(step, known));
    forecasts.set(name, result);
    return result;
  };
  for (const name of Object.keys(steps)) forecast(name);
  return forecasts;
}

function both(first: Forecast, second: Forecast): Forecast {
  if (first === 'skipped' || second === 'skipped') return 'skipped';
  return first === 'runs' ? second : 'unknown';
}

function byRule({ trigger_rule = 'all_success' }: StepDefinition, dependencies: Forecast[]): Forecast {
  if (dependencies.length === 0 || trigger_rule === 'all_done' || trigger_rule === 'none_failed') return 'runs';
  if (trigger_rule === 'all_success') return dependencies.reduce(both);
  return trigger_rule === 'one_success' && dependencies.includes('runs') ? 'runs' : 'unknown';
}

function byCondition({ when = [] }: StepDefinition, { params, answers, choices }: KnownInputs): Forecast {
  return [when]
    .flat()
    .map((condition): Forecast => {
      const [step = '', field] = parseCondition(condition).path.split('.');
      const choice = choices.get(step);
      const isKnown = step === 'run' || (field === 'choice' ? choice !== undefined : answers.has(step));
      if (!isKnown) return 'unknown';
      const resources = { [step]: { ...answers.get(step), choice } };
      return evaluateWhen(condition, { params, resources }).passed ? 'runs' : 'skipped';
    })
    .reduce(both, 'runs');
}
