import { type JsonObject, own } from '../support/values.js';
import { evaluateWhen } from '../workflow/conditions.js';
import type { StepDefinition, WorkflowDefinition } from '../workflow/definition.js';
import { resourcesOf } from './resources.js';
import { isTerminal } from './run-phase.js';
import type { RunRecord, SkipDetail } from './run-record.js';
import { isClaimable, type NamedStep, stepGroups } from './step-groups.js';
import { hasEnded, judgeTrigger, type StepState } from './trigger-rules.js';

/** The auto and agent steps that may start now, in the order of their declaration. */
export function findEligibleSteps(definition: WorkflowDefinition, run: RunRecord): string[] {
  return eligible(run, stepGroups(definition).claimable);
}

/** The guards that may be decided now, in the order of their declaration. */
export function findEligibleGuards(definition: WorkflowDefinition, run: RunRecord): string[] {
  return eligible(run, stepGroups(definition).guards);
}

export function isStepEligible(definition: WorkflowDefinition, run: RunRecord, name: string): boolean {
  const step = own(definition.steps, name);
  return step !== undefined && isClaimable(step) && eligible(run, [[name, step]]).length > 0;
}

/** Nothing is running, and nothing can start. */
export function isDone(definition: WorkflowDefinition, run: RunRecord): boolean {
  if (run.in_progress_steps.length > 0 || run.pending_gate) return false;
  return eligible(run, stepGroups(definition).work).length === 0;
}

/** Skips every step that can no longer run, and those that follow from that. */
export function propagateSkips(definition: WorkflowDefinition, run: RunRecord): RunRecord {
  const view = new RunView(run);
  const waiting = stepGroups(definition).work.filter(([name]) => !view.states.has(name));
  const skips = new Map<string, SkipDetail>();
  for (let known = -1; known < skips.size; ) {
    known = skips.size;
    for (const [name, step] of waiting) {
      const detail = skips.has(name) ? undefined : view.reasonToSkip(step);
      if (!detail) continue;
      skips.set(name, detail);
      view.states.set(name, 'skipped');
    }
  }
  if (skips.size === 0) return run;
  return {
    ...run,
    skipped_steps: [...run.skipped_steps, ...skips.keys()],
    skip_details: { ...run.skip_details, ...Object.fromEntries(skips) },
  };
}

/** The list that each started step is in. */
export function stepStates(run: RunRecord): Map<string, StepState> {
  const states = new Map<string, StepState>();
  for (const step of run.in_progress_steps) states.set(step, 'in_progress');
  for (const step of run.skipped_steps) states.set(step, 'skipped');
  for (const step of run.failed_steps) states.set(step, 'failed');
  for (const step of run.completed_steps) states.set(step, 'completed');
  return states;
}

function eligible(run: RunRecord, candidates: NamedStep[]): string[] {
  if (candidates.length === 0 || isTerminal(run) || run.pending_gate) return [];
  const view = new RunView(run);
  return candidates.filter(([name, step]) => !view.states.has(name) && view.isReady(step)).map(([name]) => name);
}

/** Indexes a run once, so that a scan costs no more than the steps and dependencies that it looks at. */
class RunView {
  readonly states: Map<string, StepState>;
  readonly #run: RunRecord;
  #resources: JsonObject | undefined;

  constructor(run: RunRecord) {
    this.#run = run;
    this.states = stepStates(run);
  }

  isReady(step: StepDefinition): boolean {
    return judgeTrigger(step, this.states) === 'holds' && !this.#falseWhen(step);
  }

  reasonToSkip(step: StepDefinition): SkipDetail | undefined {
    const verdict = judgeTrigger(step, this.states);
    if (typeof verdict === 'object') return verdict;
    if (step.when === undefined) return undefined;
    return (step.depends_on ?? []).every((dep) => hasEnded(this.states.get(dep))) ? this.#falseWhen(step) : undefined;
  }

  #falseWhen(step: StepDefinition): SkipDetail | undefined {
    if (step.when === undefined) return undefined;
    this.#resources ??= resourcesOf(this.#run);
    try {
      const { passed, expression, leaves } = evaluateWhen(step.when, {
        params: this.#run.params,
        resources: this.#resources,
      });
      return passed ? undefined : { kind: 'when_false', expression, leaves };
    } catch {
      // A malformed `when` must not undo another step's settlement. It is reported when its own step's turn comes.
      return undefined;
    }
  }
}
