import type { Pool } from 'pg';

export interface Session {
  query<Row>(sql: string, params?: unknown[]): Promise<{ rows: Row[] }>;
}

/** All that the stores ask of a driver. A `PGlite` instance is one as it stands; `fromPool` makes one of `pg`. */
export interface Database extends Session {
  /** Commits when `work` resolves, and rolls back when it rejects. */
  transaction<T>(work: (session: Session) => Promise<T>): Promise<T>;
}

// Records are `json`, which keeps the text. `jsonb` would reorder keys, and an evidence hash depends on their order.
const TABLES = [
  `CREATE TABLE IF NOT EXISTS runs (
     id text PRIMARY KEY,
     position bigint GENERATED ALWAYS AS IDENTITY,
     workflow_id text NOT NULL,
     idempotency_key text,
     record json NOT NULL
   )`,
  'CREATE INDEX IF NOT EXISTS runs_by_workflow ON runs (workflow_id, idempotency_key, position)',
  `CREATE TABLE IF NOT EXISTS artifacts (
     run_id text,
     name text,
     content bytea NOT NULL,
     PRIMARY KEY (run_id, name)
   )`,
  `CREATE TABLE IF NOT EXISTS trace_buffers (
     run_id text,
     step_id text,
     buffer json NOT NULL,
     PRIMARY KEY (run_id, step_id)
   )`,
];

export function createTables(database: Database): Promise<void> {
  return withLock(database, 'tables', async (session) => {
    for (const statement of TABLES) await session.query(statement);
  });
}

/**
 * Runs `work` in a transaction that holds the named lock, across every process that uses the database.
 * An advisory lock, unlike `FOR UPDATE`, also covers a row that does not exist yet.
 */
export function withLock<T>(database: Database, name: string, work: (session: Session) => Promise<T>): Promise<T> {
  return database.transaction(async (session) => {
    await session.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [name]);
    return work(session);
  });
}

export function fromPool(pool: Pool): Database {
  return {
    query: (sql, params) => (pool as Session).query(sql, params),
    async transaction(work) {
      const client = await pool.connect();
      let broken = false;
      try {
        // At a stricter level the snapshot would be taken before the lock is won, and the read after it would be stale.
        await client.query('BEGIN ISOLATION LEVEL READ COMMITTED');
        const result = await work(client);
        await client.query('COMMIT');
        return result;
      } catch (error) {
        await client.query('ROLLBACK').catch(() => {
          broken = true;
        });
        throw error;
      } finally {
        client.release(broken);
      }
    },
  };
}
