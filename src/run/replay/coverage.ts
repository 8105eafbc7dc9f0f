import type { TestFixture } from '../../fixture/format.js';
import type { Coverage } from '../../report/model.js';
import { gateChoices } from '../../workflow/gate-choices.js';
import type { Flow } from '../flow.js';

/** Collects the steps and gate choices that replays reach. */
export class CoverageLog {
  readonly #reached = new Map<Flow, Set<string>>();

  add(flow: Flow, observed: TestFixture): void {
    const reached = this.#reached.get(flow) ?? new Set();
    for (const { step_id } of observed.expected.evidence ?? []) reached.add(keyOf(step_id));
    for (const [step, choice] of Object.entries(observed.gate_responses ?? {})) reached.add(keyOf(step, choice));
    this.#reached.set(flow, reached);
  }

  of(flow: Flow): Coverage {
    const reached = this.#reached.get(flow);
    const steps = Object.entries(flow.definition.steps);
    return {
      workflow: flow.definition.id,
      steps: steps.length,
      missedSteps: steps.map(([step]) => step).filter((step) => !reached?.has(keyOf(step))),
      missedChoices: steps
        .flatMap(([step, definition]) => (gateChoices(definition) ?? []).map((choice) => ({ step, choice })))
        .filter(({ step, choice }) => !reached?.has(keyOf(step, choice))),
    };
  }
}

function keyOf(...names: string[]): string {
  return JSON.stringify(names);
}
