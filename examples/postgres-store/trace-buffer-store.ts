import {
  appendToTraceBuffer,
  artifactDeleteFailed,
  assertValidFence,
  type BufferedTraceEntry,
  clearTraceBuffer,
  declareReleaseLine,
  EMPTY_TRACE_BUFFER,
  evaluateFence,
  liveTraceEntries,
  type RunFence,
  type SealedTraceArtifact,
  sealedTraceArtifacts,
  sealTraceBuffer,
  type TraceAppendOptions,
  type TraceAppendResult,
  type TraceBuffer,
  type TraceBufferChange,
  type TraceBufferStore,
  type TraceCapability,
  type TraceEntry,
  type TraceFence,
  type TraceSealResult,
  traceBytes,
} from 'realm-replay';
import { type Database, type Session, withLock } from './database.js';
import { findRun } from './run-store.js';

type Row = { step_id: string; buffer: TraceBuffer };
type Work<T> = (session: Session) => Promise<T>;

/** Trace buffers in PostgreSQL. It takes the run store's own lock, so a run cannot change between fence and write. */
export class PostgresTraceBufferStore implements TraceBufferStore {
  readonly traceCapabilities = new Set<TraceCapability>(['seal', 'writer_nonce_carriage']);
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  append(
    runId: string,
    stepId: string,
    entries: TraceEntry[],
    options?: TraceAppendOptions,
  ): Promise<TraceAppendResult> {
    const append = change(runId, stepId, (buffer) => appendToTraceBuffer(buffer, entries, options));
    return withLock(this.#database, runId, append);
  }

  async read(runId: string, stepId: string): Promise<BufferedTraceEntry[]> {
    return liveTraceEntries(await withLock(this.#database, runId, (session) => readBuffer(session, runId, stepId)));
  }

  async delete(runId: string, stepId: string): Promise<void> {
    await withLock(this.#database, runId, change(runId, stepId, clearTraceBuffer));
  }

  async readAllForRun(runId: string): Promise<Record<string, BufferedTraceEntry[]>> {
    const live = (await this.#rowsOf(runId)).filter(({ buffer }) => buffer.live.length > 0);
    return Object.fromEntries(live.map(({ step_id, buffer }) => [step_id, liveTraceEntries(buffer)]));
  }

  async listSealedForRun(runId: string): Promise<SealedTraceArtifact[]> {
    return (await this.#rowsOf(runId)).flatMap(({ step_id, buffer }) => sealedTraceArtifacts(step_id, buffer));
  }

  async statAllForRun(runId: string): Promise<{ bytes: number }> {
    return { bytes: traceBytes((await this.#rowsOf(runId)).map(({ buffer }) => buffer)) };
  }

  deleteAllForRun(runId: string): Promise<{ bytes_deleted: number }> {
    return withLock(this.#database, runId, sweep(runId));
  }

  appendFenced(
    runId: string,
    stepId: string,
    entries: TraceEntry[],
    fence: TraceFence,
    options?: TraceAppendOptions,
  ): Promise<TraceAppendResult> {
    const append = change(runId, stepId, (buffer) => appendToTraceBuffer(buffer, entries, options));
    return this.#fenced(runId, stepId, fence, append);
  }

  deleteFenced(runId: string, stepId: string, fence: TraceFence): Promise<number> {
    return this.#fenced(runId, stepId, fence, change(runId, stepId, clearTraceBuffer));
  }

  sealFenced(runId: string, stepId: string, fence: TraceFence): Promise<TraceSealResult> {
    return this.#fenced(runId, stepId, fence, change(runId, stepId, sealTraceBuffer));
  }

  deleteAllForRunFenced(runId: string, fence: RunFence): Promise<{ bytes_deleted: number }> {
    return this.#fenced(runId, undefined, fence, sweep(runId));
  }

  async #fenced<T>(runId: string, stepId: string | undefined, fence: TraceFence, work: Work<T>): Promise<T> {
    assertValidFence(fence, stepId);
    return withLock(this.#database, runId, async (session) => {
      evaluateFence(fence, await findRun(session, runId), runId, stepId);
      return work(session);
    });
  }

  async #rowsOf(runId: string): Promise<Row[]> {
    const sql = 'SELECT step_id, buffer FROM trace_buffers WHERE run_id = $1 ORDER BY step_id';
    return (await this.#database.query<Row>(sql, [runId])).rows;
  }
}

declareReleaseLine(PostgresTraceBufferStore);

async function readBuffer(session: Session, runId: string, stepId: string): Promise<TraceBuffer> {
  const sql = 'SELECT buffer FROM trace_buffers WHERE run_id = $1 AND step_id = $2';
  return (await session.query<Row>(sql, [runId, stepId])).rows[0]?.buffer ?? EMPTY_TRACE_BUFFER;
}

function change<T>(runId: string, stepId: string, rule: (buffer: TraceBuffer) => TraceBufferChange<T>): Work<T> {
  return async (session) => {
    const stored = await readBuffer(session, runId, stepId);
    const { buffer, result } = rule(stored);
    if (buffer !== stored) {
      await session.query(
        `INSERT INTO trace_buffers VALUES ($1, $2, $3)
         ON CONFLICT (run_id, step_id) DO UPDATE SET buffer = excluded.buffer`,
        [runId, stepId, JSON.stringify(buffer)],
      );
    }
    return result;
  };
}

function sweep(runId: string): Work<{ bytes_deleted: number }> {
  return async (session) => {
    try {
      const { rows } = await session.query<Row>('DELETE FROM trace_buffers WHERE run_id = $1 RETURNING buffer', [
        runId,
      ]);
      return { bytes_deleted: traceBytes(rows.map(({ buffer }) => buffer)) };
    } catch (error) {
      const failures = [{ artifact: 'trace_buffers', error }];
      throw artifactDeleteFailed({ runId, store: 'PostgresTraceBufferStore', failures });
    }
  };
}
