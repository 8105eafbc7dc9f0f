import { randomUUID } from 'node:crypto';
import {
  type Attributed,
  applyClaim,
  applyCreate,
  applySettlement,
  assertRunVersion,
  assertSealIntegrity,
  type CreateRunOptions,
  declareReleaseLine,
  deriveRunPhase,
  PERSISTED_RUN_RECORD_FIELDS,
  type RunRecord,
  type RunStore,
  runNotFound,
  type SealedBy,
  type SettlementDelta,
  type SettlementResult,
  type StampSealResult,
  type WorkflowDefinition,
} from 'realm-replay';
import { type Database, type Session, withLock } from './database.js';

type Row = { record: RunRecord };
type Write = (next: RunRecord, updatedAt?: string) => Promise<RunRecord>;

/** Runs in PostgreSQL. Each change is one transaction: lock, read, call a pure function, write. */
export class PostgresRunStore implements RunStore {
  readonly persistsClaims = true;
  readonly persistedRunRecordFields = new Set(PERSISTED_RUN_RECORD_FIELDS);
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  create(options: CreateRunOptions): Promise<{ run: RunRecord; created: boolean }> {
    const id = randomUUID();
    const { workflowId, idempotencyKey = null } = options;
    return withLock(this.#database, JSON.stringify([workflowId, idempotencyKey ?? id]), async (session) => {
      // A rerun takes the key, so the latest run that has it is its holder.
      const holders = await session.query<Row>(
        'SELECT record FROM runs WHERE workflow_id = $1 AND idempotency_key = $2 ORDER BY position DESC LIMIT 1',
        [workflowId, idempotencyKey],
      );
      const { run, created } = applyCreate(options, { id, now: new Date(), match: holders.rows[0]?.record });
      if (created) {
        const row = [id, workflowId, idempotencyKey, JSON.stringify(run)];
        await session.query('INSERT INTO runs (id, workflow_id, idempotency_key, record) VALUES ($1, $2, $3, $4)', row);
      }
      return { run, created };
    });
  }

  get(runId: string): Promise<RunRecord> {
    return requireRun(this.#database, runId);
  }

  async list(workflowId?: string): Promise<RunRecord[]> {
    const { rows } = await this.#database.query<Row>(
      'SELECT record FROM runs WHERE $1::text IS NULL OR workflow_id = $1 ORDER BY position',
      [workflowId ?? null],
    );
    return rows.map(({ record }) => record);
  }

  update(record: RunRecord): Promise<RunRecord> {
    return this.#change(record.id, async (stored, write) => {
      assertRunVersion(stored, record.version);
      return write(record);
    });
  }

  claimStep(runId: string, step: string, definition: WorkflowDefinition, claimant?: Attributed): Promise<RunRecord> {
    return this.#change(runId, (stored, write) =>
      write(applyClaim(stored, step, definition, { token: randomUUID(), now: new Date(), claimant })),
    );
  }

  settleStep(
    runId: string,
    delta: SettlementDelta,
    definition: WorkflowDefinition,
    { now }: { now?: Date | undefined } = {},
  ): Promise<SettlementResult> {
    return this.#change(runId, async (stored, write) => {
      const result = applySettlement(stored, delta, definition, { now, cascadeGuards: true, storeKeepsClaims: true });
      return result.applied ? { ...result, run: await write(result.run) } : result;
    });
  }

  stampSeal(runId: string, sealedBy: SealedBy, expectedVersion: number): Promise<StampSealResult> {
    return this.#change<StampSealResult>(runId, async (stored, write) => {
      assertRunVersion(stored, expectedVersion);
      if (stored.sealed_by) return { stamped: false, reason: 'already_stamped', run: stored };
      if (stored.terminal_state !== true) return { stamped: false, reason: 'not_terminal', run: stored };
      return { stamped: true, run: await write({ ...stored, sealed_by: sealedBy }, stored.updated_at) };
    });
  }

  #change<T>(runId: string, decide: (stored: RunRecord, write: Write) => Promise<T>): Promise<T> {
    return withLock(this.#database, runId, async (session) => {
      const stored = await requireRun(session, runId);
      return decide(stored, async (next, updated_at = new Date().toISOString()) => {
        assertSealIntegrity(stored, next);
        const run = { ...next, version: stored.version + 1, updated_at, run_phase: deriveRunPhase(next) };
        await session.query('UPDATE runs SET record = $2 WHERE id = $1', [runId, JSON.stringify(run)]);
        return run;
      });
    });
  }
}

declareReleaseLine(PostgresRunStore);

export const SELECT_RUN = 'SELECT record FROM runs WHERE id = $1';

export async function findRun(session: Session, runId: string): Promise<RunRecord | null> {
  return (await session.query<Row>(SELECT_RUN, [runId])).rows[0]?.record ?? null;
}

async function requireRun(session: Session, runId: string): Promise<RunRecord> {
  const run = await findRun(session, runId);
  if (!run) throw runNotFound(runId);
  return run;
}
