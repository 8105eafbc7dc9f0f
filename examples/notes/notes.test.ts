import {
  assertEffectSequence,
  assertNoEvents,
  associateOperationTest,
  createHttpHandler,
  createTestApplication,
  findUntestedOperations,
  runAdapterContract,
  TEST_PRINCIPAL_HEADER,
  testCommand,
  testHttp,
  testQuery,
} from 'realm-replay/app';
import { assert, beforeEach, expect, test } from 'vitest';
import { noteStorageContract } from './note-storage-contract.js';
import { NoteStorage, notes } from './notes.js';

associateOperationTest(notes.operations.create);
associateOperationTest(notes.operations.list);
associateOperationTest(notes.operations.remove);

const note = { id: 'n1', title: 'First', body: '' };
const { app, calls, reset } = createTestApplication({ features: [notes] });
beforeEach(reset);

test('a new note is saved and listed', async () => {
  expect(await app.call('notes.create', note)).toEqual({ ok: true, value: note });
  expect(calls.of('noteStorage.save')).toMatchObject([{ input: note }]);
  const listed = await testQuery({ application: app, operation: notes.operations.list, input: {} });
  expect(listed).toMatchObject({ outcome: { value: [note] } });
});

test('a taken id saves and announces nothing', async () => {
  await app.call('notes.create', note);
  const result = await testCommand({ application: app, operation: notes.operations.create, input: note });
  expect(result).toMatchObject({ outcome: { ok: false, error: { code: 'ID_TAKEN' } } });
  assert(result.trace);
  assertEffectSequence(result.trace, ['noteStorage.get']);
  assertNoEvents(result.trace);
});

test('only a writer removes a note', async () => {
  const handler = createHttpHandler(app, {
    authenticate: ({ headers }) => JSON.parse(headers(TEST_PRINCIPAL_HEADER) ?? 'null'),
  });
  const http = testHttp(handler);
  const principal = { id: 'tester', permissions: ['notes:write'] };
  expect((await http.post('/notes', note)).status).toBe(201);
  expect((await http.delete('/notes/n1')).status).toBe(403);
  expect((await http.delete('/notes/n1', { principal })).status).toBe(200);
  expect((await http.delete('/notes/n1', { principal })).status).toBe(404);
});

test('the memory fake keeps the storage contract', async () => {
  const { passedCases } = await runAdapterContract(noteStorageContract, NoteStorage.memory().operations);
  expect(passedCases).toHaveLength(noteStorageContract.cases.length);
});

test('every operation has a test', async () => {
  expect(await findUntestedOperations({ features: [notes], root: new URL('.', import.meta.url) })).toEqual([]);
});
