import fc from 'fast-check';
import {
  checkEnsures,
  checkEnsuresProperty,
  createDeterministicClock,
  createHttpHandler,
  createRecordingAdapter,
  createScriptedEffect,
  createTestApplication,
  defineAdapterContract,
  recorded,
  runAdapterContract,
  testCommand,
  testHttp,
  testQuery,
} from 'realm-replay/app';
import { expectTypeOf } from 'vitest';
import { type Note, NoteStorage, notes } from '../../../examples/notes/notes.js';
import { prices } from './operations.js';

const note = { id: 'n1', title: 'First', body: '' };
const features = [notes, prices];
const { create, list } = notes.operations;

const { app, calls } = await createTestApplication({
  features,
  overrides: {
    'noteStorage.get': (id, { signal }) => (signal.aborted ? undefined : { ...note, id }),
    'noteStorage.save': createScriptedEffect<Note, Note>([{ status: 'returned', output: note }]).handler,
    'rates.convert': async (amount) => amount.toFixed(),
  },
}).started();
testHttp(createHttpHandler(app));

// @ts-expect-error: no such effect
createTestApplication({ features, overrides: { 'noteStorage.find': () => note } });
// @ts-expect-error: the output is wrong
createTestApplication({ features, overrides: { 'noteStorage.get': () => 1 } });
// @ts-expect-error: the input is wrong
createTestApplication({ features, overrides: { 'rates.convert': (amount: string) => amount } });
// @ts-expect-error: the input is wrong
app.call('notes.create', { id: 'n1' });

for (const call of calls.of('noteStorage.save')) {
  expectTypeOf(call.input).toEqualTypeOf<Note>();
  if (call.status === 'returned') expectTypeOf(call.output).toEqualTypeOf<Note>();
  // @ts-expect-error: a call that threw has no output
  call.output;
}
for (const call of calls.all()) if (call.effectId === 'rates.convert') expectTypeOf(call.input).toEqualTypeOf<number>();
// @ts-expect-error: no such effect
calls.of('noteStorage.sav');

const created = await testCommand({ application: app, operation: create, input: note });
if (created.kind === 'completed' && created.outcome.ok) expectTypeOf(created.outcome.value).toEqualTypeOf<Note>();
testQuery({ application: app, operation: list, input: {} });
// @ts-expect-error: it is a query
testCommand({ application: app, operation: list, input: {} });
// @ts-expect-error: the input is wrong
testCommand({ application: app, operation: create, input: { id: 1 } });

const memory = new Map<string, Note>();
const recording = createRecordingAdapter(NoteStorage, {
  get: (id) => memory.get(id),
  save: (saved) => saved,
  delete: (id) => memory.delete(id),
  list: () => [...memory.values()],
});
createTestApplication({ features, adapters: [recording] });
for (const call of recording.calls()) if (call.effectId === 'noteStorage.get') expectTypeOf(call.input).toBeString();
// @ts-expect-error: handlers are missing
createRecordingAdapter(NoteStorage, { get: () => undefined });

type Storage = {
  save: (note: Note) => Note | Promise<Note>;
  get: (id: string) => Note | undefined | Promise<Note | undefined>;
};
const contract = defineAdapterContract<Storage>({
  id: 'note-storage',
  cases: [
    { id: 'saves', operation: 'save', input: note, assert: (saved) => expectTypeOf(saved).toEqualTypeOf<Note>() },
    // @ts-expect-error: the input of another handler
    { id: 'gets', operation: 'get', input: note, assert() {} },
  ],
});
runAdapterContract(contract, NoteStorage.memory().operations);
// @ts-expect-error: a handler is missing
runAdapterContract(contract, { save: () => note });

checkEnsuresProperty({ operation: create, contexts: fc.constant(note).map((each) => ({ input: each, output: each })) });
// @ts-expect-error: the contexts are wrong
checkEnsuresProperty({ operation: create, contexts: fc.record({ input: fc.nat(), output: fc.nat() }) });
// @ts-expect-error: the output is wrong
checkEnsures(create, { input: note, output: 1 });

expectTypeOf(createDeterministicClock().now()).toBeString();
expectTypeOf(createDeterministicClock({ project: (date) => date.getTime() }).now()).toBeNumber();

const replayed = recorded(NoteStorage.memory(), { errors: [class Missing extends Error {}] });
createTestApplication({ features, adapters: [replayed] });
runAdapterContract(contract, replayed.operations);
// @ts-expect-error: it takes an adapter, not a port
recorded(NoteStorage);
