import { copyData, frozenCopy, keepRun, lendRun } from '../engine/copies.js';
import type { Runtime } from '../engine/driver.js';
import { declareReleaseLine } from '../engine/release-line.js';
import { deriveRunPhase, isTerminal } from '../engine/run-phase.js';
import type { Attributed, RunRecord, SealedBy } from '../engine/run-record.js';
import {
  type CreateRunOptions,
  PERSISTED_RUN_RECORD_FIELDS,
  type PersistedRunRecordField,
  type RunStore,
  type StampSealResult,
} from '../engine/run-store.js';
import { isoTime, systemRuntime } from '../engine/runtime.js';
import { assertSealIntegrity } from '../engine/seal-integrity.js';
import { applySettlement } from '../engine/settlement/apply-settlement.js';
import type { SettlementDelta, SettlementResult } from '../engine/settlement/delta.js';
import { applyClaim, applyCreate, assertRunVersion, runNotFound } from '../engine/store-rules.js';
import type { WorkflowDefinition } from '../workflow/definition.js';

/**
 * Keeps runs in memory. Each function is atomic because none awaits between its read and its write. Arguments are
 * copied on the way in and records on the way out, so one version of a run can share its parts with the next.
 */
export class InMemoryStore implements RunStore {
  readonly persistsClaims: boolean = true;
  readonly persistedRunRecordFields: ReadonlySet<PersistedRunRecordField> = new Set(PERSISTED_RUN_RECORD_FIELDS);
  /** By id. A test may put a run here to get past the store's checks. */
  readonly runs = new Map<string, RunRecord>();
  // Not a #private field, so that a test can wrap the store in a Proxy or extend it with Object.create.
  private readonly runtime: Pick<Runtime, 'now' | 'newId'>;

  /** `runtime` gives the times, run ids and claim tokens. */
  constructor(runtime: Pick<Runtime, 'now' | 'newId'> = systemRuntime) {
    this.runtime = runtime;
  }

  async create(options: CreateRunOptions): Promise<{ run: RunRecord; created: boolean }> {
    const { workflowId, idempotencyKey: key } = options;
    // A rerun takes the key, so the latest run that has it is its holder.
    const match =
      key === undefined ? undefined : this.runsOf(workflowId).findLast((run) => run.idempotency_key === key);
    const { run, created } = applyCreate(options, { id: this.runtime.newId(), now: this.runtime.now(), match });
    return { run: created ? this.put(keepRun(run)) : this.lend(run), created };
  }

  async get(runId: string): Promise<RunRecord> {
    return this.lend(this.read(runId));
  }

  async list(workflowId?: string): Promise<RunRecord[]> {
    return this.runsOf(workflowId).map((run) => this.lend(run));
  }

  async update(record: RunRecord): Promise<RunRecord> {
    const stored = this.read(record.id);
    assertRunVersion(stored, record.version);
    return this.write(stored, keepRun(record));
  }

  async claimStep(
    runId: string,
    step: string,
    definition: WorkflowDefinition,
    claimant?: Attributed,
  ): Promise<RunRecord> {
    const stored = this.read(runId);
    const claim = { token: this.runtime.newId(), now: this.runtime.now(), claimant: copyData(claimant) };
    return this.write(stored, applyClaim(stored, step, definition, claim));
  }

  async settleStep(
    runId: string,
    delta: SettlementDelta,
    definition: WorkflowDefinition,
    options: { now?: Date | undefined } = {},
  ): Promise<SettlementResult> {
    const stored = this.read(runId);
    const { run, ...result } = applySettlement(stored, frozenCopy(delta), definition, {
      now: options.now ?? this.runtime.now(),
      cascadeGuards: true,
      storeKeepsClaims: this.persistsClaims === true,
    });
    return { ...copyData(result), run: result.applied ? this.write(stored, run) : this.lend(stored) };
  }

  async stampSeal(runId: string, sealedBy: SealedBy, expectedVersion: number): Promise<StampSealResult> {
    const stored = this.read(runId);
    assertRunVersion(stored, expectedVersion);
    if (stored.sealed_by) return { stamped: false, reason: 'already_stamped', run: this.lend(stored) };
    if (!isTerminal(stored)) return { stamped: false, reason: 'not_terminal', run: this.lend(stored) };
    return { stamped: true, run: this.write(stored, { ...stored, sealed_by: copyData(sealedBy) }, stored.updated_at) };
  }

  /** The record that a caller gets. */
  protected lend(run: RunRecord): RunRecord {
    return lendRun(run);
  }

  private runsOf(workflowId: string | undefined): RunRecord[] {
    return [...this.runs.values()].filter((run) => workflowId === undefined || run.workflow_id === workflowId);
  }

  private read(runId: string): RunRecord {
    const run = this.runs.get(runId);
    if (!run) throw runNotFound(runId);
    return run;
  }

  private write(stored: RunRecord, next: RunRecord, updatedAt = isoTime(this.runtime.now())): RunRecord {
    assertSealIntegrity(stored, next);
    return this.put({ ...next, version: stored.version + 1, updated_at: updatedAt, run_phase: deriveRunPhase(next) });
  }

  private put(run: RunRecord): RunRecord {
    this.runs.set(run.id, run);
    return this.lend(run);
  }
}

declareReleaseLine(InMemoryStore);
