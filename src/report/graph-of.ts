import type { StepDefinition, WorkflowDefinition } from '../workflow/definition.js';
import { gateChoices } from '../workflow/gate-choices.js';
import type { GraphStep } from './model.js';

/** What a report needs in order to draw a workflow. */
export function graphOf(definition: Pick<WorkflowDefinition, 'steps'>): GraphStep[] {
  return Object.entries(definition.steps).map(([name, step]) => ({
    name,
    kind: kindOf(step),
    dependsOn: step.depends_on ?? [],
    gate: gateChoices(step) !== undefined,
  }));
}

function kindOf(step: StepDefinition): GraphStep['kind'] {
  if (step.execution !== 'auto') return step.execution;
  if (step.uses_service !== undefined) return 'service';
  return step.handler === undefined ? 'auto' : 'handler';
}
