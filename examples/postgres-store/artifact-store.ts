import { artifactDeleteFailed, declareReleaseLine, type PerRunArtifactStore } from 'realm-replay';
import type { Database } from './database.js';

/** Named files of a run, such as logs and reports, in PostgreSQL. Each function is one statement, and so atomic. */
export class PostgresArtifactStore implements PerRunArtifactStore {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  async put(runId: string, name: string, content: Uint8Array): Promise<void> {
    await this.#database.query(
      'INSERT INTO artifacts VALUES ($1, $2, $3) ON CONFLICT (run_id, name) DO UPDATE SET content = excluded.content',
      [runId, name, content],
    );
  }

  async get(runId: string, name: string): Promise<Uint8Array | undefined> {
    const sql = 'SELECT content FROM artifacts WHERE run_id = $1 AND name = $2';
    return (await this.#database.query<{ content: Uint8Array }>(sql, [runId, name])).rows[0]?.content;
  }

  async statAllForRun(runId: string): Promise<{ bytes: number }> {
    return { bytes: await this.#sum('SELECT octet_length(content) AS bytes FROM artifacts WHERE run_id = $1', runId) };
  }

  async deleteAllForRun(runId: string): Promise<{ bytes_deleted: number }> {
    try {
      const sql = 'DELETE FROM artifacts WHERE run_id = $1 RETURNING octet_length(content) AS bytes';
      return { bytes_deleted: await this.#sum(sql, runId) };
    } catch (error) {
      throw artifactDeleteFailed({
        runId,
        store: 'PostgresArtifactStore',
        failures: [{ artifact: 'artifacts', error }],
      });
    }
  }

  async #sum(sql: string, runId: string): Promise<number> {
    const { rows } = await this.#database.query<{ bytes: number }>(sql, [runId]);
    return rows.reduce((sum, { bytes }) => sum + bytes, 0);
  }
}

declareReleaseLine(PostgresArtifactStore);
