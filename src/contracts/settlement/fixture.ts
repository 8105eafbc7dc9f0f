import type { FinalizerTrigger, StepDefinition, WorkflowDefinition } from '../../workflow/definition.js';

/** Builds the workflows that the settlement cases use. A store that checks workflow ids needs its own. */
export interface SettlementFixture {
  /** Agent steps that do not depend on each other. */
  minimalDefinition(stepNames: string[]): WorkflowDefinition;
  withFinalizer(
    definition: WorkflowDefinition,
    name: string,
    onOutcome: FinalizerTrigger | FinalizerTrigger[],
  ): WorkflowDefinition;
  /** `dependents` names agent steps to add that depend on the guard. */
  withGuard(
    definition: WorkflowDefinition,
    name: string,
    abortUnless: string | string[],
    options?: { dependents?: string[] | undefined },
  ): WorkflowDefinition;
}

export const defaultSettlementFixture: SettlementFixture = {
  minimalDefinition: (stepNames) => ({
    id: 'settlement-tck-workflow',
    name: 'Settlement contract',
    version: 1,
    steps: agentSteps(stepNames, []),
  }),
  withFinalizer: (definition, name, onOutcome) =>
    withSteps(definition, {
      [name]: { description: name, execution: 'finalizer', handler: name, on_outcome: onOutcome },
    }),
  withGuard: (definition, name, abortUnless, { dependents = [] } = {}) =>
    withSteps(definition, {
      [name]: { description: name, execution: 'guard', depends_on: [], abort_unless: abortUnless },
      ...agentSteps(dependents, [name]),
    }),
};

export function withSteps(definition: WorkflowDefinition, steps: Record<string, StepDefinition>): WorkflowDefinition {
  return { ...definition, steps: { ...definition.steps, ...steps } };
}

function agentSteps(names: string[], dependencies: string[]): Record<string, StepDefinition> {
  return Object.fromEntries(
    names.map((name) => [name, { description: name, execution: 'agent', depends_on: [...dependencies] }]),
  );
}
