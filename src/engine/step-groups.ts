import type { StepDefinition, WorkflowDefinition } from '../workflow/definition.js';

export type NamedStep = readonly [name: string, step: StepDefinition];

/** A workflow's steps by how they start, each group in the order of declaration. */
interface StepGroups {
  /** Auto and agent steps. */
  claimable: NamedStep[];
  guards: NamedStep[];
  /** Both of those. */
  work: NamedStep[];
  finalizers: NamedStep[];
}

const groupsOfFrozen = new WeakMap<WorkflowDefinition['steps'], StepGroups>();

/** Every write asks for these several times. A caller may edit its workflow between calls, unless `steps` is frozen. */
export function stepGroups({ steps }: WorkflowDefinition): StepGroups {
  const known = groupsOfFrozen.get(steps);
  if (known) return known;
  const groups: StepGroups = { claimable: [], guards: [], work: [], finalizers: [] };
  for (const name of Object.keys(steps)) {
    const step = steps[name] as StepDefinition;
    const named: NamedStep = [name, step];
    if (isClaimable(step)) groups.claimable.push(named);
    if (step.execution === 'guard') groups.guards.push(named);
    if (step.execution === 'finalizer') groups.finalizers.push(named);
    else groups.work.push(named);
  }
  if (Object.isFrozen(steps)) groupsOfFrozen.set(steps, groups);
  return groups;
}

export function isClaimable(step: StepDefinition): boolean {
  return step.execution !== 'guard' && step.execution !== 'finalizer';
}
