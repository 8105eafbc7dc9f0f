import { randomUUID } from 'node:crypto';
import { createTables, fromPool } from '../database.js';

export const SERVER_URL = process.env.REALM_REPLAY_POSTGRES_URL;

export async function openPGlite() {
  const { PGlite } = await import('@electric-sql/pglite');
  const database = new PGlite();
  await createTables(database);
  return { database, close: () => database.close() };
}

/** Works in a schema of its own, which `close` drops, so that the server's other data is safe. */
export async function openServer() {
  const { default: pg } = await import('pg');
  const schema = `test_${randomUUID().replaceAll('-', '')}`;
  const connection = { connectionString: SERVER_URL, options: `-c search_path=${schema}` };
  const pool = new pg.Pool(connection);
  await pool.query(`CREATE SCHEMA ${schema}`);
  const database = fromPool(pool);
  await createTables(database);
  async function close() {
    await pool.query(`DROP SCHEMA ${schema} CASCADE`);
    await pool.end();
  }
  return { database, connection, close };
}
