// These replay with no database. To record them on PGlite: REALM_REPLAY_MODE=record npx vitest run examples/notes
import { createTestApplication, recorded, runAdapterContract } from 'realm-replay/app';
import { useCassettes } from 'realm-replay/vitest';
import { expect, onTestFinished, test } from 'vitest';
import { noteStorageContract } from './note-storage-contract.js';
import { notes } from './notes.js';
import { openPglite, sqlNoteStorage } from './sql-note-storage.js';

useCassettes();

const note = { id: 'n1', title: 'First', body: '' };
const principal = { id: 'tester', permissions: ['notes:read', 'notes:write'] };

async function startOnSql() {
  const storage = recorded(sqlNoteStorage(openPglite));
  const { app } = await createTestApplication({ features: [notes], adapters: [storage] }).started();
  onTestFinished(() => app.close());
  return { app, storage };
}

test('a note is stored, listed and removed', async () => {
  const { app } = await startOnSql();
  expect(await app.call('notes.create', note)).toEqual({ ok: true, value: note });
  expect(await app.call('notes.list', {}, { principal })).toEqual({ ok: true, value: [note] });
  expect(await app.call('notes.remove', { id: 'n1' }, { principal })).toEqual({ ok: true, value: { id: 'n1' } });
});

test('text that PostgreSQL cannot hold is a fault', async () => {
  const { app } = await startOnSql();
  await expect(app.call('notes.create', { ...note, body: '\0' })).rejects.toMatchObject({
    code: 'EFFECT_FAILURE',
    cause: { code: '22021' },
  });
});

test('the SQL adapter keeps the storage contract', async () => {
  const { storage } = await startOnSql();
  const { passedCases } = await runAdapterContract(noteStorageContract, storage.operations);
  expect(passedCases).toHaveLength(noteStorageContract.cases.length);
});
