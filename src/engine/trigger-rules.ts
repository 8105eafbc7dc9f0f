import type { StepDefinition, TriggerRule } from '../workflow/definition.js';
import type { SkipDetail } from './run-record.js';

export type StepState = 'completed' | 'failed' | 'skipped' | 'in_progress';

/** Each rule asks that all of the dependencies, or one of them, end in one of these states. */
const RULES: Record<TriggerRule, { needs: 'all' | 'one'; states: readonly (StepState | undefined)[] }> = {
  all_success: { needs: 'all', states: ['completed'] },
  all_failed: { needs: 'all', states: ['failed'] },
  all_done: { needs: 'all', states: ['completed', 'failed', 'skipped'] },
  none_failed: { needs: 'all', states: ['completed', 'skipped'] },
  one_failed: { needs: 'one', states: ['failed'] },
  one_success: { needs: 'one', states: ['completed'] },
};

/** Whether a step's trigger rule holds, may yet hold, or never can, which is a reason to skip the step. */
export function judgeTrigger(
  step: StepDefinition,
  states: ReadonlyMap<string, StepState>,
): 'holds' | 'waits' | SkipDetail {
  const deps = step.depends_on ?? [];
  const rule = step.trigger_rule ?? 'all_success';
  const { needs, states: wanted } = RULES[rule];
  const fits = (dep: string): boolean => wanted.includes(states.get(dep));
  if (deps.length === 0 || (needs === 'all' ? deps.every(fits) : deps.some(fits))) return 'holds';

  const blocking = deps.filter((dep) => hasEnded(states.get(dep)) && !fits(dep));
  if (blocking.length < (needs === 'all' ? 1 : deps.length)) return 'waits';
  const blocking_deps = blocking.map((dep) => ({ dep, state: String(states.get(dep)) }));
  return { kind: 'trigger_rule_unsatisfiable', rule, blocking_deps };
}

export function hasEnded(state: StepState | undefined): boolean {
  return state !== undefined && state !== 'in_progress';
}
