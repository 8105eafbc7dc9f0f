// How the four contracts are wired to the PostgreSQL stores. Cases share one database, and use new ids.
import { randomUUID } from 'node:crypto';
import { createFenceRunSource, defaultSettlementFixture, fenceTestRun } from 'realm-replay';
import { PostgresArtifactStore } from '../artifact-store.js';
import { PostgresRunStore, SELECT_RUN } from '../run-store.js';
import { PostgresTraceBufferStore } from '../trace-buffer-store.js';

const timeoutMs = 30_000;

export function fidelityAdapter(database) {
  const definition = defaultSettlementFixture.minimalDefinition(['work']);
  return { store: new PostgresRunStore(database), definition, stepName: 'work', timeoutMs };
}

export function settlementAdapter(database) {
  return {
    store: new PostgresRunStore(database),
    storeName: 'PostgreSQL',
    settlementFixture: defaultSettlementFixture,
    async seedLegacyTerminal(id) {
      const { sealed_by, ...run } = fenceTestRun(id, { terminal: true });
      await putRun(database, run);
      return run;
    },
    timeoutMs,
  };
}

export function artifactAdapter(database) {
  const store = new PostgresArtifactStore(database);
  async function reseed(runId) {
    await store.put(runId, 'log', Buffer.from('café\n'));
    await store.put(runId, 'image', Buffer.from([0, 255]));
  }
  return { store, reseed, ...artifactHooks(database, 'artifacts', 'name') };
}

/** A trace buffer store is an artifact store too. */
export function traceArtifactAdapter(database) {
  const store = new PostgresTraceBufferStore(database);
  async function reseed(runId) {
    await store.append(runId, 'sealed', [{ event: 'old' }]);
    await store.sealFenced(runId, 'sealed', { kind: 'run_absent' });
    await store.append(runId, 'live', [{ event: 'new' }]);
  }
  return { store, reseed, ...artifactHooks(database, 'trace_buffers', 'step_id') };
}

/**
 * The store reads runs in its own transaction. Passing those reads through a run source as well lets the cases count
 * them, and on a server, where other connections go on meanwhile, hold and fail them too.
 */
export function fencedAdapter(database, fenceForm) {
  const source = createFenceRunSource();
  const observed = (session) => ({
    async query(sql, params) {
      const result = await session.query(sql, params);
      if (sql === SELECT_RUN) await source.reader.get(params[0]).catch(ignoreNotFound);
      return result;
    },
  });
  const rawBuffer = async (part, runId, stepId) => {
    const sql = 'SELECT (buffer #> $3)::text AS raw FROM trace_buffers WHERE run_id = $1 AND step_id = $2';
    return (await database.query(sql, [runId, stepId, part])).rows[0]?.raw;
  };
  return {
    store: new PostgresTraceBufferStore({
      query: (sql, params) => database.query(sql, params),
      transaction: (work) => database.transaction((session) => work(observed(session))),
    }),
    fenceForm,
    fenceRunPark: source.park,
    fenceRuns: {
      put: (run) => putRun(database, run),
      remove: (runId) => database.query('DELETE FROM runs WHERE id = $1', [runId]),
      readCount: source.control.readCount,
    },
    makeKey: () => ({ runId: randomUUID(), stepId: 'work' }),
    async bytesOracle(runId, stepId, nonce) {
      const { rows } = await database.query(
        `SELECT count(*)::int AS count, sum(octet_length(entry::text))::int AS bytes
         FROM trace_buffers, json_array_elements(buffer -> 'live') batch, json_array_elements(batch -> 'entries') entry
         WHERE run_id = $1 AND step_id = $2 AND batch ->> 'nonce' IS NOT DISTINCT FROM $3`,
        [runId, stepId, nonce ?? null],
      );
      return rows[0];
    },
    rawWalAccess: {
      readLiveRaw: (runId, stepId) => rawBuffer(['live'], runId, stepId),
      readSealedRaw: (runId, stepId, seq) => rawBuffer(['sealed', String(seq)], runId, stepId),
    },
    timeoutMs,
  };
}

function artifactHooks(database, table, keyColumn) {
  return {
    runIdWithArtifact: randomUUID(),
    runIdAbsent: randomUUID(),
    // A row that another table refers to cannot be deleted.
    async injectFailure(runId) {
      await database.query(
        `CREATE TABLE IF NOT EXISTS held_${table} (run_id text, key text, FOREIGN KEY (run_id, key) REFERENCES ${table})`,
      );
      const sql = `INSERT INTO held_${table} SELECT run_id, ${keyColumn} FROM ${table} WHERE run_id = $1`;
      await database.query(sql, [runId]);
    },
    timeoutMs,
  };
}

async function putRun(database, run) {
  await database.query(
    'INSERT INTO runs (id, workflow_id, record) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET record = $3',
    [run.id, run.workflow_id, JSON.stringify(run)],
  );
}

function ignoreNotFound(error) {
  if (error.code !== 'STATE_RUN_NOT_FOUND') throw error;
}
