// One of the processes that race for claims. For each message it claims a step, and answers with how that went.
import { createJiti } from 'jiti';
import pg from 'pg';

const jiti = createJiti(import.meta.url, { nativeModules: ['realm-replay'] });
const { fromPool } = await jiti.import('../database.ts');
const { PostgresRunStore } = await jiti.import('../run-store.ts');

const [name, connection] = process.argv.slice(2);
const pool = new pg.Pool(JSON.parse(connection));
const store = new PostgresRunStore(fromPool(pool));

process.on('message', async ({ runId, step, definition }) => {
  const claim = store.claimStep(runId, step, definition, { by: name, by_source: 'stated', channel: 'race' });
  process.send(await claim.then(() => 'won').catch((error) => error.code ?? error.message));
});
process.on('disconnect', () => pool.end());

// Connecting first lets all the claims start at the same moment.
await pool.query('SELECT 1');
process.send('ready');
