import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import {
  assertEffectSequence,
  assertEnsures,
  assertEventSequence,
  assertNoEffects,
  assertNoEvents,
  assertTraceEquals,
  checkEnsures,
  checkEnsuresProperty,
  command,
  createDeterministicClock,
  createDeterministicIdGenerator,
  createRecordingAdapter,
  createScriptedEffect,
  createTestApplication,
  defineAdapterContract,
  feature,
  port,
  runAdapterContract,
  TraceAssertionError,
  testCommand,
  testQuery,
} from 'realm-replay/app';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { NoteStorage, notes } from '../../examples/notes/notes.js';
import { appOf, caught, deferred, nextTurn, thrower } from './helpers.js';

const note = { id: 'n1', title: 'First', body: '' };
const io = { input: z.unknown(), output: z.unknown() };
const boom = new Error('boom');

/** A harness whose `use(key, input)` calls one operation of the port. */
function harnessFor(Port, options) {
  const execute = ({ effects, input }) => effects[input.key](input.value);
  const features = [feature('f', { operations: { op: command({ ...io, effects: Port.operations, execute }) } })];
  const harness = createTestApplication({ features, ...options });
  return { ...harness, use: async (key, value) => (await harness.app.call('f.op', { key, value })).value };
}

describe('createTestApplication', () => {
  test('time comes in the form that the schema takes, and reset restarts it and the ids', async () => {
    const time = (output) => port.time({ ...io, output });
    const P = port('p', { iso: time(z.string()), ms: time(z.number()), date: time(z.date()), next: port.random(io) });
    const { use, reset } = harnessFor(P);
    for (let round = 0; round < 2; round += 1) {
      expect([await use('iso'), await use('ms'), await use('date'), await use('next'), await use('next')]).toEqual([
        '2000-01-01T00:00:00.000Z',
        946_684_801_000,
        new Date('2000-01-01T00:00:02Z'),
        'id-1',
        'id-2',
      ]);
      reset();
    }
  });

  test('an override beats the clock and gets the signal', async () => {
    const now = vi.fn(() => 'noon');
    expect(await harnessFor(port('p', { now: port.time(io) }), { overrides: { 'p.now': now } }).use('now', 1)).toBe(
      'noon',
    );
    expect(now).toHaveBeenCalledWith(1, { signal: expect.any(AbortSignal) });
  });

  test('a port that only looks like a store has no fake', async () => {
    const LookAlike = port('p', {
      get: port.read(io),
      list: port.read(io),
      save: port.write(io),
      delete: port.write(io),
    });
    await expect(harnessFor(LookAlike).use('get')).rejects.toThrow(/EFFECT_FAILURE.*p\.get has no fake.*overrides/);
  });

  test('two stores do not share records', async () => {
    const [A, B] = [port.store('a', z.any()), port.store('b', z.any())];
    const { use } = harnessFor({ operations: { save: A.save, listA: A.list, listB: B.list } });
    await use('save', note);
    expect([await use('listA', {}), await use('listB', {})]).toEqual([[note], []]);
  });

  test('an override that would never run is refused', () => {
    const overriding = (key, adapters) => () =>
      harnessFor({ operations: { s: NoteStorage.save, g: NoteStorage.get } }, { overrides: { [key]() {} }, adapters });
    expect(overriding('noteStorage.sav')).toThrow(TypeError);
    expect(overriding('noteStorage.sav')).toThrow("Did you mean 'noteStorage.save'?");
    expect(overriding('noteStorage.list')).toThrow('Valid keys: noteStorage.get, noteStorage.save.');
    expect(overriding('noteStorage.get', [NoteStorage.memory()])).toThrow('your adapter covers');
  });

  test('calls are listed in the order in which they began, also one that rejects after its time-out', async () => {
    const P = port('p', { slow: port.read({ ...io, timeoutMs: 1 }), quick: port.read(io) });
    const late = deferred();
    const output = {};
    const { use, calls } = harnessFor(P, { adapters: [P.adapter({ slow: () => late.promise, quick: () => output })] });
    await expect(use('slow', 'a')).rejects.toThrow('EFFECT_TIMEOUT');
    await use('quick', 'b');
    late.reject(boom);
    await nextTurn();
    expect(calls.all()).toStrictEqual([
      { sequence: 0, effectId: 'p.slow', input: 'a', status: 'threw', error: boom },
      { sequence: 1, effectId: 'p.quick', input: 'b', status: 'returned', output },
    ]);
    calls.all()[1].output = 'changed';
    expect(calls.of('p.quick')[0].output).toBe(output);
  });

  test('a call that outlives a reset stays out of the new log', async () => {
    const { use, calls } = harnessFor(port('p', { go: port.read(io) }), { overrides: { 'p.go': (ms) => sleep(ms) } });
    const old = use('go', 10);
    calls.reset();
    await Promise.all([use('go', 0), old]);
    expect(calls.all()).toMatchObject([{ sequence: 0, input: 0 }]);
  });
});

describe('testCommand and testQuery', () => {
  const { app: application } = createTestApplication({ features: [notes] });
  const list = { application, operation: notes.operations.list, input: {} };

  test("the default principal holds the operation's permissions, and another can be given", async () => {
    expect((await testQuery(list)).kind).toBe('completed');
    expect(await testQuery({ ...list, principal: null })).toMatchObject({ kind: 'rejected', trace: [] });
    expect(await testQuery({ ...list, trace: false })).not.toHaveProperty('trace');
  });

  test('the wrong kind rejects', async () => {
    await expect(testCommand(list)).rejects.toThrow(
      new TypeError('testCommand() takes a command, but notes.list is a query.'),
    );
    await expect(testQuery({ ...list, operation: notes.operations.create })).rejects.toThrow(TypeError);
  });

  test('trace assertions show what was found', async () => {
    const { trace } = await testCommand({ application, operation: notes.operations.create, input: note });
    const changed = structuredClone(trace);
    changed[1].input.title = 'Other';
    const failures = [
      () => assertEffectSequence(trace, ['noteStorage.get']),
      () => assertEventSequence(trace, ['other']),
      () => assertNoEffects(trace),
      () => assertNoEvents(trace),
      () => assertTraceEquals(trace, changed),
    ].map(caught);
    for (const failure of failures) expect(failure).toBeInstanceOf(TraceAssertionError);
    expect(failures.map(({ message }) => message)).toEqual([
      'Expected the effects [noteStorage.get], but found the effects [noteStorage.get, noteStorage.save].',
      'Expected the events [other], but found the events [notes.added].',
      'Expected no effects, but found the effects [noteStorage.get, noteStorage.save].',
      'Expected no events, but found the events [notes.added].',
      "The trace is not as expected:\ntrace[1].input.title: expected 'Other', found 'First'",
    ]);
    expect(() => assertTraceEquals([{ input: new Date(1) }], [{ input: new Date(2) }])).toThrow('00.002Z');
    expect(() => assertNoEffects(undefined)).toThrow('trace: true');
  });
});

test('the clock stands still by default, and takes a start and a shape', () => {
  const clock = createDeterministicClock({ start: new Date(5), project: (date) => date.getTime() });
  expect([clock.now(), clock.now(), clock.peek(), clock.calls()]).toEqual([5, 5, 5, 2]);
  clock.set(9);
  clock.reset();
  expect([clock.peek(), clock.calls()]).toEqual([5, 0]);
});

test('given ids come first, and then the counting begins', () => {
  const ids = createDeterministicIdGenerator({ prefix: 'n', start: 9, padding: 3, values: ['a'] });
  expect([ids.peek(), ids.next(), ids.next(), ids.next(), ids.calls()]).toEqual(['a', 'a', 'n009', 'n010', 3]);
  ids.reset();
  expect(ids.next()).toBe('a');
});

test.each([
  () => createDeterministicClock({ start: 'soon' }),
  () => createDeterministicClock({ stepMs: Number.NaN }),
  () => createDeterministicClock().advanceBy(Infinity),
  () => createDeterministicClock().set(null),
  () => createDeterministicIdGenerator({ start: 1.5 }),
  () => createDeterministicIdGenerator({ padding: -1 }),
  () => createScriptedEffect([{ output: 1 }]),
  () => createRecordingAdapter(NoteStorage, { get() {} }),
  () => createTestApplication({ features: [], overides: {} }),
  () => defineAdapterContract({ id: '', cases: [] }),
  () => defineAdapterContract({ id: 'c', cases: [0, 1].map(() => ({ id: 'same', operation: 'get', assert() {} })) }),
])('a TypeError: %s', (action) => {
  expect(action).toThrow(TypeError);
});

test('a recording adapter forwards the signal, and its reset empties only the log', async () => {
  const get = vi.fn();
  const recording = createRecordingAdapter(NoteStorage, { ...NoteStorage.memory().operations, get });
  const { signal } = new AbortController();
  await createTestApplication({ features: [notes], adapters: [recording] }).app.call('notes.create', note, { signal });
  expect(get.mock.calls[0][1].signal).toBe(signal);
  recording.reset();
  expect(await recording.operations.list({})).toEqual([note]);
  expect(recording.calls()).toMatchObject([{ sequence: 0, effectId: 'noteStorage.list' }]);
});

describe('an adapter contract', () => {
  const step = (id, expected) => ({
    id,
    operation: 'next',
    input: 1,
    assert: async (count) => expect(count).toBe(expected),
  });
  const contract = defineAdapterContract({ id: 'counter', cases: [step('one', 1), step('two', 2)] });

  test('runs in order on one instance of a class, with a signal', async () => {
    class Counter {
      #count = 0;
      async next(by, { signal }) {
        signal.throwIfAborted();
        this.#count += by;
        return this.#count;
      }
    }
    expect(await runAdapterContract(contract, new Counter())).toEqual({
      contractId: 'counter',
      passedCases: ['one', 'two'],
    });
  });

  test.each([
    [
      () => 1,
      { name: 'AssertionError', message: expect.stringMatching(/^Contract 'counter', case 'two': expected 1/) },
    ],
    [
      thrower(new DOMException('late', 'TimeoutError')),
      { name: 'TimeoutError', message: "Contract 'counter', case 'one': late" },
    ],
    [thrower('text'), { cause: 'text', message: expect.stringContaining("case 'one'") }],
    [undefined, { name: 'TypeError', message: expect.stringContaining("no method 'next'") }],
  ])('names the case that fails (%#)', async (next, error) => {
    await expect(runAdapterContract(contract, { next })).rejects.toMatchObject(error);
  });
});

describe('ensures helpers', () => {
  const ensures = { small: { check: ({ output }) => output < 10 }, even: { check: ({ output }) => output % 2 === 0 } };
  const { operation } = appOf({ output: z.never(), ensures });

  test('list every ensure that is false, and parse nothing', () => {
    const context = { input: 0, output: 11 };
    expect(checkEnsures(operation, context)).toEqual(['small', 'even']);
    expect(caught(() => assertEnsures(operation, context))).toMatchObject({
      operationId: 'f.op',
      violated: ['small', 'even'],
      context,
    });
    expect(() => checkEnsures(appOf({ ensures: { a: { check: thrower(boom) } } }).operation, context)).toThrow(boom);
  });

  test('a property is seeded, and takes other parameters', () => {
    const contexts = fc.record({ input: fc.nat(), output: fc.nat() });
    expect(() => checkEnsuresProperty({ operation, contexts })).toThrow('seed: 20260723');
    expect(() => checkEnsuresProperty({ operation, contexts, parameters: { seed: 7 } })).toThrow('seed: 7');
    const check = vi.fn(() => true);
    checkEnsuresProperty({ operation: appOf({ ensures: { a: { check } } }).operation, contexts });
    expect(check).toHaveBeenCalledTimes(100);
  });
});
