import { messageOf } from '../support/user-error.js';
import type { JsonObject } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { viewRun } from './copies.js';
import type { RunDriver } from './driver.js';
import { resourcesOf } from './resources.js';
import type { Attributed, RunRecord } from './run-record.js';
import type { RunStore } from './run-store.js';
import { applySettlement } from './settlement/apply-settlement.js';
import type { DecidedGuard, SettlementDelta, SettlementResult } from './settlement/delta.js';
import { isWorkflowError, workflowError } from './workflow-error.js';

export interface RunSetting extends Pick<RunDriver, 'runtime' | 'worker' | 'stepStarted' | 'stepEnded'> {
  /** Stands in for the runtime's time in all that is written. */
  now?: Date | undefined;
  claimant?: Attributed | undefined;
}

const WRITE_TRIES = 10;

/** The engine's hold on one run during one call: the record as last read or written, and the only way to write it. */
export class RunHandle {
  readonly definition: WorkflowDefinition;
  readonly setting: RunSetting;
  readonly warnings = new Set<string>();
  /** The guards decided so far in this call. */
  readonly guards: DecidedGuard[] = [];
  readonly #store: RunStore;
  #run: RunRecord;
  #resources: JsonObject | undefined;

  static async open(
    store: RunStore,
    definition: WorkflowDefinition,
    runId: string,
    setting: RunSetting,
  ): Promise<RunHandle> {
    return new RunHandle(store, definition, await fromStore(() => store.get(runId)), setting);
  }

  private constructor(store: RunStore, definition: WorkflowDefinition, run: RunRecord, setting: RunSetting) {
    this.#store = store;
    this.definition = definition;
    this.#run = viewRun(run);
    this.setting = setting;
  }

  get run(): RunRecord {
    return this.#run;
  }

  get resources(): JsonObject {
    this.#resources ??= resourcesOf(this.#run);
    return this.#resources;
  }

  now(): Date {
    return this.setting.now ?? this.setting.runtime.now();
  }

  /** Resolves to the claim's token, if the store keeps one. */
  async claim(step: string): Promise<string | undefined> {
    this.#keep(
      await fromStore(() => this.#store.claimStep(this.#run.id, step, this.definition, this.setting.claimant)),
    );
    return this.#run.claims?.[step]?.token;
  }

  async settle(delta: SettlementDelta, now: Date = this.now()): Promise<SettlementResult> {
    const result = await fromStore(
      () => this.#store.settleStep?.(this.#run.id, delta, this.definition, { now }) ?? this.#settleByUpdate(delta, now),
    );
    this.#keep(result.run);
    return result;
  }

  /** Writes fields that no settlement covers. */
  async amend(fields: (run: RunRecord) => Partial<RunRecord>): Promise<void> {
    this.#keep(await fromStore(() => this.#onFreshRun((run) => this.#store.update({ ...run, ...fields(run) }))));
  }

  #settleByUpdate(delta: SettlementDelta, now: Date): Promise<SettlementResult> {
    this.warnings.add('The store has no settleStep, so each settlement is a read and then an update.');
    const options = { now, cascadeGuards: true, storeKeepsClaims: this.#store.persistsClaims === true };
    return this.#onFreshRun(async (run) => {
      const result = applySettlement(run, delta, this.definition, options);
      return result.applied ? { ...result, run: await this.#store.update(result.run) } : result;
    });
  }

  /** Reads and writes again when somebody else writes in between. */
  async #onFreshRun<T>(write: (run: RunRecord) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries += 1) {
      try {
        return await write(viewRun(await this.#store.get(this.#run.id)));
      } catch (error) {
        if (tries === WRITE_TRIES || !isWorkflowError(error) || error.code !== 'STATE_SNAPSHOT_MISMATCH') throw error;
      }
    }
  }

  #keep(run: RunRecord): void {
    this.#run = viewRun(run);
    this.#resources = undefined;
  }
}

async function fromStore<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (isWorkflowError(error)) throw error;
    throw workflowError('ENGINE_STORE_FAILED', `The store failed: ${messageOf(error)}`, { agentAction: 'stop' });
  }
}
