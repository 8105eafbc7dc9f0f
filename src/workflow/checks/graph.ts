import { nearestName } from '../../support/suggest.js';
import type { StepDefinition } from '../definition.js';
import type { Findings } from './findings.js';

export interface CheckedStep {
  /** Absent when the step is too broken to say what kind it is. */
  step: StepDefinition | undefined;
  findings: Findings;
}

/** Suggestions compare a name with every step, so a file full of mistakes gets them only for the first few. */
const MOST_SUGGESTIONS = 20;

/** The rules about how steps depend on each other. */
export function checkGraph(steps: ReadonlyMap<string, CheckedStep>, findings: Findings): void {
  for (const [name, { step, findings: ofStep }] of steps) {
    for (const [index, needed] of (step?.depends_on ?? []).entries()) {
      const path = ['depends_on', index];
      if (needed === name) {
        ofStep.error(path, 'a step cannot depend on itself');
      } else if (!steps.has(needed)) {
        const nearest = findings.errorCount < MOST_SUGGESTIONS ? nearestName(needed, steps.keys()) : undefined;
        ofStep.error(path, `depends_on references unknown step '${needed}'`, nearest && `Did you mean '${nearest}'?`);
      } else if (steps.get(needed)?.step?.execution === 'finalizer') {
        ofStep.error(
          path,
          `depends_on references finalizer step '${needed}' — a finalizer runs only after the run ends`,
        );
      }
    }
  }
  const cycle = findCycle(steps);
  if (cycle) {
    const message = `Workflow has a dependency cycle: ${cycle.join(' → ')}`;
    steps
      .get(cycle[0] as string)
      ?.findings.at([], '')
      .error(['depends_on'], message, 'Remove one of those dependencies.');
  }
  if (steps.size > 0 && [...steps.values()].every(({ step }) => step?.execution === 'finalizer')) {
    findings.error(['steps'], 'Workflow has only finalizer steps and so never runs', 'Add an auto or agent step.');
  }
}

/** A depth-first search with its own stack, since a chain of steps can be longer than the call stack allows. */
function findCycle(steps: ReadonlyMap<string, CheckedStep>): string[] | undefined {
  const state = new Map<string, 'open' | 'done'>();
  const trail = [{ name: '', ahead: steps.keys() as Iterator<string, undefined> }];
  for (let current = trail.at(-1); current; current = trail.at(-1)) {
    const { value: next, done } = current.ahead.next();
    if (done) {
      state.set(current.name, 'done');
      trail.pop();
    } else if (!state.has(next)) {
      state.set(next, 'open');
      trail.push({ name: next, ahead: (steps.get(next)?.step?.depends_on ?? []).values() });
    } else if (state.get(next) === 'open' && next !== current.name) {
      const names = trail.map(({ name }) => name);
      return [...names.slice(names.lastIndexOf(next)), next];
    }
  }
  return undefined;
}
