import { randomUUID } from 'node:crypto';
import type { RunStore } from '../../engine/run-store.js';
import { mapValues } from '../../support/values.js';
import type { FinalizerTrigger, StepDefinition, WorkflowDefinition } from '../../workflow/definition.js';
import type { Rule } from '../contract-case.js';
import { show, WiringGap } from '../expect.js';
import type { SettlementContractAdapter, SettlementLaw } from './adapter.js';
import { type SettlementFixture, withSteps } from './fixture.js';
import { RunUnderTest } from './run-under-test.js';

export type SettlementNeed = 'claims' | 'no claims' | 'stampSeal';

export interface SettlementRule extends Rule<SettlementLaw, SettlementBench, SettlementNeed> {
  /** Left out of the list when the adapter has no `seedLegacyTerminal`. */
  seeded?: true;
}

/** The workflow of a case. */
export interface Shape {
  /** Independent agent steps. The default is one, named `a`. */
  steps?: string[];
  finalizers?: Record<string, FinalizerTrigger | FinalizerTrigger[]>;
  guards?: Record<string, { unless: string; after?: string; dependents?: string[] }>;
  /** Fields laid over the steps that the fixture built. */
  changes?: Record<string, Partial<StepDefinition>>;
}

export const TWO_STEPS: Shape = { steps: ['a', 'b'] };

type Check = (run: RunUnderTest, bench: SettlementBench) => Promise<unknown>;

/** A case that starts with a new run of the given workflow. */
export function onRun(
  law: SettlementLaw,
  name: string,
  { needs, ...shape }: Shape & { needs?: SettlementNeed[] },
  check: Check,
): SettlementRule {
  return { law, name, needs, check: async (bench) => void (await check(await bench.start(shape), bench)) };
}

/** A case that starts with a run that ended without a seal, which only the adapter can write. */
export function onLegacyRun(law: SettlementLaw, name: string, check: Check): SettlementRule {
  const checkSeeded = async (bench: SettlementBench) => void (await check(await bench.seedLegacyRun(), bench));
  return { law, name, needs: ['stampSeal'], seeded: true, check: checkSeeded };
}

export class SettlementBench {
  /** A case that needs a function which the store lacks is skipped, so here it has them all. */
  readonly store: Required<RunStore>;
  readonly #adapter: SettlementContractAdapter;
  readonly #fixture: SettlementFixture;

  constructor(store: RunStore, adapter: SettlementContractAdapter, fixture: SettlementFixture) {
    this.store = store as Required<RunStore>;
    this.#adapter = adapter;
    this.#fixture = fixture;
  }

  async start(shape: Shape): Promise<RunUnderTest> {
    const definition = this.#define(shape);
    const { run } = await this.store.create({
      workflowId: definition.id,
      workflowVersion: definition.version,
      params: {},
    });
    return new RunUnderTest(this.store, run.id, definition);
  }

  async seedLegacyRun(): Promise<RunUnderTest> {
    const hook = `[${this.#adapter.storeName}] settlementContract: adapter.seedLegacyTerminal`;
    const fix = "Pass a function that writes an ended run with no sealed_by, past the store's checks, and returns it.";
    if (!this.#adapter.seedLegacyTerminal) throw new WiringGap(`${hook} is missing, and the store has stampSeal`, fix);
    const run = await this.#adapter.seedLegacyTerminal(randomUUID());
    if (run?.terminal_state !== true || run.sealed_by) throw new WiringGap(`${hook} returned ${show(run)}`, fix);
    return new RunUnderTest(this.store, run.id, this.#define({}));
  }

  #define({ steps = ['a'], finalizers = {}, guards = {}, changes = {} }: Shape): WorkflowDefinition {
    let definition = this.#fixture.minimalDefinition([...steps]);
    for (const [name, onOutcome] of Object.entries(finalizers)) {
      definition = this.#fixture.withFinalizer(definition, name, onOutcome);
    }
    for (const [name, { unless, dependents }] of Object.entries(guards)) {
      definition = this.#fixture.withGuard(definition, name, [unless], { dependents });
    }
    const dependencies = mapValues(guards, ({ after }) => ({ depends_on: after ? [after] : [] }));
    return structuredClone(changeSteps(changeSteps(definition, dependencies), changes));
  }
}

export function changeSteps(definition: WorkflowDefinition, changes: Shape['changes'] = {}): WorkflowDefinition {
  const changed = mapValues(changes, (fields, name) => ({ ...definition.steps[name], ...fields }) as StepDefinition);
  return withSteps(definition, changed);
}
