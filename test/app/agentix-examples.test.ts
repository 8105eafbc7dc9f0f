// Each usage that Agentix documents for its testing package, run on the built package.
import fc from 'fast-check';
import {
  assertEffectSequence,
  assertEnsures,
  assertEventSequence,
  assertNoEffects,
  assertNoEvents,
  assertTraceEquals,
  associateOperationTest,
  checkEnsures,
  checkEnsuresProperty,
  createApplication,
  createDeterministicClock,
  createDeterministicIdGenerator,
  createHttpHandler,
  createRecordingAdapter,
  createScriptedEffect,
  createTestApplication,
  defineAdapterContract,
  defineOperationTest,
  EnsureViolationError,
  runAdapterContract,
  TEST_PRINCIPAL_HEADER,
  testCommand,
  testHttp,
} from 'realm-replay/app';
import { expect, test, vi } from 'vitest';
import { NoteStorage, notes } from '../../examples/notes/notes.js';

const note = { id: 'n1', title: 'First', body: '' };
const { create } = notes.operations;

test('createTestApplication', async () => {
  const harness = createTestApplication({ features: [notes] });
  const { app, calls, clock, ids } = harness;
  expect(await app.call('notes.create', note)).toEqual({ ok: true, value: note });
  expect(calls.of('noteStorage.save')).toEqual([
    { sequence: 1, effectId: 'noteStorage.save', input: note, status: 'returned', output: note },
  ]);
  expect(calls.all()).toHaveLength(2);
  calls.reset();
  expect(calls.all()).toEqual([]);
  expect([app.mode, clock.now(), clock.now(), ids.next(), ids.next()]).toEqual([
    'test',
    '2000-01-01T00:00:00.000Z',
    '2000-01-01T00:00:01.000Z',
    'id-1',
    'id-2',
  ]);
  expect((await app.call('notes.create', note)).ok).toBe(false);

  harness.reset();
  expect([calls.all(), clock.peek(), ids.peek()]).toEqual([[], '2000-01-01T00:00:00.000Z', 'id-1']);
  expect((await app.call('notes.create', note)).ok).toBe(true);
});

test('overrides', async () => {
  const overrides = { 'noteStorage.get': () => ({ id: 'n1', title: 'Cached', body: '' }) };
  const { app } = createTestApplication({ features: [notes], overrides });
  expect(await app.call('notes.create', note)).toEqual({
    ok: false,
    error: { code: 'ID_TAKEN', details: { id: 'n1' } },
  });
});

test("reset leaves the state of the user's adapters", async () => {
  const { app, reset } = createTestApplication({ features: [notes], adapters: [NoteStorage.memory()] });
  await app.call('notes.create', note);
  reset();
  expect((await app.call('notes.create', note)).ok).toBe(false);
});

test('started and close', async () => {
  const hooks = { init: vi.fn(), dispose: vi.fn() };
  const adapters = [NoteStorage.adapter(NoteStorage.memory().operations, hooks)];
  const harness = createTestApplication({ features: [notes], adapters });
  expect(hooks.init).not.toHaveBeenCalled();
  expect(await harness.started()).toBe(harness);
  expect(hooks.init).toHaveBeenCalledOnce();
  await harness.app.close();
  expect(hooks.dispose).toHaveBeenCalledOnce();
  await expect(harness.app.call('notes.create', note)).rejects.toMatchObject({ code: 'APPLICATION_CLOSED' });
});

test('testHttp', async () => {
  const { app } = createTestApplication({ features: [notes] });
  const handler = createHttpHandler(app, {
    authenticate: (request) => {
      const raw = request.headers(TEST_PRINCIPAL_HEADER);
      return raw === undefined ? null : JSON.parse(raw);
    },
  });
  const http = testHttp(handler);
  const principal = { id: 'tester', permissions: ['notes:write'] };
  const created = await http.post('/notes', note, { principal });
  expect(created).toMatchObject({ status: 201, body: { ok: true, value: note }, text: JSON.stringify(created.body) });
  expect(created.headers.get('content-type')).toBe('application/json');
  expect((await http.delete('/notes/n1')).status).toBe(403);
  expect((await http.delete('/notes/n1', { principal })).status).toBe(200);
});

test('operation harnesses and trace assertions', async () => {
  const run = (input) =>
    testCommand({ application: createTestApplication({ features: [notes] }).app, operation: create, input });
  const created = await run(note);
  expect(created.kind).toBe('completed');
  assertEffectSequence(created.trace, ['noteStorage.get', 'noteStorage.save']);
  assertEventSequence(created.trace, ['notes.added']);
  assertTraceEquals(created.trace, (await run(note)).trace);
  const rejected = await run({ ...note, title: '' });
  assertNoEffects(rejected.trace);
  assertNoEvents(rejected.trace);
});

test('deterministic capabilities', () => {
  const clock = createDeterministicClock({ stepMs: 1_000 });
  expect([clock.now(), clock.peek()]).toEqual(['2000-01-01T00:00:00.000Z', '2000-01-01T00:00:01.000Z']);
  clock.advanceBy(60_000);
  expect(clock.peek()).toBe('2000-01-01T00:01:01.000Z');
  clock.set('2001-01-01');
  expect(clock.peek()).toBe('2001-01-01T00:00:00.000Z');
  clock.reset();
  expect(clock.peek()).toBe('2000-01-01T00:00:00.000Z');
  const ids = createDeterministicIdGenerator();
  expect([ids.next(), ids.next()]).toEqual(['id-1', 'id-2']);
});

test('createScriptedEffect', async () => {
  const error = new Error('down');
  const { handler, remaining, reset } = createScriptedEffect([
    { status: 'returned', output: 1 },
    { status: 'threw', error },
  ]);
  expect([await handler(), remaining()]).toEqual([1, 1]);
  await expect(handler()).rejects.toBe(error);
  await expect(handler()).rejects.toThrow('no step left');
  reset();
  expect(remaining()).toBe(2);
});

test.each([createApplication, (options) => createTestApplication(options).app])(
  'recording adapters (%#)',
  async (build) => {
    const memory = new Map();
    const recording = createRecordingAdapter(NoteStorage, {
      get: (id) => memory.get(id),
      save: (saved) => memory.set(saved.id, saved) && saved,
      delete: (id) => memory.delete(id),
      list: () => [...memory.values()],
    });
    await build({ features: [notes], adapters: [recording] }).call('notes.create', note);
    expect(recording.calls().map(({ effectId }) => effectId)).toEqual(['noteStorage.get', 'noteStorage.save']);
    recording.reset();
    expect(recording.calls()).toEqual([]);
  },
);

test('adapter contracts', async () => {
  const storageContract = defineAdapterContract({
    id: 'note-storage',
    cases: [
      { id: 'save-returns-the-record', operation: 'save', input: note, assert: (saved) => expect(saved.id).toBe('n1') },
    ],
  });
  const result = await runAdapterContract(storageContract, NoteStorage.memory().operations);
  expect(result.passedCases).toEqual(['save-returns-the-record']);
});

test('ensures helpers', () => {
  const renamed = { input: note, output: { ...note, title: 'Other' } };
  expect(checkEnsures(create, { input: note, output: note })).toEqual([]);
  expect(checkEnsures(create, renamed)).toEqual(['keepsTitle']);
  expect(() => assertEnsures(create, renamed)).toThrow(EnsureViolationError);
  const contexts = fc.string().map((title) => ({ input: { ...note, title }, output: { ...note, title } }));
  checkEnsuresProperty({ operation: create, contexts });
});

test('test association', () => {
  const marker = { kind: 'operation-test', operation: notes.operations.create };
  expect(defineOperationTest({ id: 'creates', operation: create })).toEqual({ ...marker, id: 'creates' });
  expect(associateOperationTest(create)).toEqual({ ...marker, id: 'notes.create.test' });
});
