import {
  ApplicationDefinitionError,
  command,
  createApplication,
  event,
  feature,
  port,
  query,
  subscription,
} from 'realm-replay/app';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { Note, NoteAdded, NoteStorage, notes } from '../../examples/notes/notes.js';
import { appOf, caught } from './helpers.js';

const io = { input: z.unknown(), output: z.unknown() };
const base = { ...io, execute: () => 1 };
const read = port.read(io);

describe('a bad definition is a TypeError at once', () => {
  test.each([
    ['an empty id', () => port('', {}), /id of a port/],
    ['whitespace in an id', () => feature('a b', { operations: {} }), /no whitespace/],
    ['a dot in a port key', () => port('p', { 'a.b': read }), /dots, but is 'a.b'/],
    ['a dot in an operation key', () => feature('f', { operations: { 'a.b': command(base) } }), /dots/],
    ['a key that shadows the port', () => port('p', { adapter: read }), /none of id, operations, adapter/],
    ['a port operation of no kind', () => port('p', { get: io }), /port\.read/],
    ['no schema', () => port.read({ input: {}, output: z.any() }), /Standard Schema/],
    ['a time-out of 0', () => port.read({ ...io, timeoutMs: 0 }), /above 0/],
    ['an endless time-out', () => port.store('s', Note, { timeoutMs: Infinity }), /finite/],
    ['a missing handler', () => NoteStorage.adapter({ get() {} }), /list, save, delete/],
    [
      'an inherited handler',
      () => port('p', { toString: read, constructor: read }).adapter({}),
      /toString, constructor/,
    ],
    ['version 0', () => event('e', 0, z.any()), /integer from 1/],
    ['a subscription to a name', () => subscription('notes.added', () => {}), /event\(\)/],
    ['a misspelt option', () => command({ ...base, permission: ['x'] }), /Did you mean 'permissions'/],
    ['permissions as text', () => command({ ...base, permissions: 'x' }), /list of names/],
    ['no execute', () => query(io), /execute/],
    ['an effect of no port', () => command({ ...base, effects: { read } }), /operation of a port/],
    ['an unknown method', () => command({ ...base, http: { method: 'get', path: '/' } }), /GET, POST/],
    ['a relative path', () => command({ ...base, http: { method: 'GET', path: 'a' } }), /starts with/],
    ['a repeated param', () => command({ ...base, http: { method: 'GET', path: '/:a/:a' } }), /own name/],
    ['status 204', () => command({ ...base, http: { method: 'GET', path: '/', status: 204 } }), /allows a body/],
    ['status 600', () => command({ ...base, errors: { X: { http: 600 } } }), /200 to 599/],
    ['details as a field map', () => command({ ...base, errors: { X: { details: { id: z.string() } } } }), /Schema/],
    ['an ensure with no check', () => command({ ...base, ensures: { ok: () => true } }), /check of ensure 'ok'/],
    ['an unknown mode', () => createApplication({ features: [], mode: 'prod' }), /development, test, production/],
    [
      'a port in place of an adapter',
      () => createApplication({ features: [], adapters: [NoteStorage] }),
      /adapters\[0\]/,
    ],
  ])('%s', (_, define, message) => {
    expect(define).toThrow(TypeError);
    expect(define).toThrow(message);
  });
});

test('a port gives each operation its id', () => {
  const Rates = port('rates', { fetch: port.external({ ...io, timeoutMs: 5 }) });
  expect(Rates.fetch).toMatchObject({
    id: 'rates.fetch',
    portId: 'rates',
    opKey: 'fetch',
    kind: 'external',
    timeoutMs: 5,
  });
  expect(Rates.operations.fetch).toBe(Rates.fetch);
  expect(Object.values(NoteStorage.operations).map(({ opKey, kind, preset }) => `${opKey} ${kind} ${preset}`)).toEqual([
    'get read store',
    'list read store',
    'save write store',
    'delete write store',
  ]);
});

test('a class instance can be the handlers', () => {
  class Counter {
    #count = 0;
    next() {
      return ++this.#count;
    }
  }
  expect(port('p', { next: read }).adapter(new Counter()).operations.next()).toBe(1);
});

test('__proto__ is an ordinary key and alias', async () => {
  const P = port('p', { ['__proto__']: read });
  const { run } = appOf(
    {
      effects: { ['__proto__']: Object.values(P.operations)[0] },
      execute: ({ effects }) => Object.values(effects)[0](),
    },
    { adapters: [P.adapter({ ['__proto__']: () => 7 })] },
  );
  expect((await run()).outcome.value).toBe(7);
});

test('a memory store copies records in and out, keeping bytes, dates, classes and cycles', () => {
  class Money {}
  const store = port.store('s', z.any()).memory().operations;
  const make = () => ({
    id: 1,
    tags: ['a'],
    at: new Date(5),
    bytes: Buffer.from('a'),
    map: new Map([[1, {}]]),
    set: new Set([1]),
  });
  const record = { ...make(), price: new Money() };
  record.self = record;
  store.save(record);
  for (const held of [record, store.get(1), store.list()[0]]) {
    held.tags.push('b');
    held.at.setTime(6);
    held.bytes[0] = 0;
    held.map.get(1).changed = true;
    held.set.add(2);
  }
  const { self, ...fields } = store.get(1);
  expect(fields).toStrictEqual({ ...make(), price: new Money() });
  expect(self.self).toBe(self);
  expect(() => store.save({})).toThrow(/with an id/);
});

test('each memory store starts empty', () => {
  NoteStorage.memory().operations.save({ id: 'a' });
  expect(NoteStorage.memory().operations.list({})).toEqual([]);
});

test('all wiring mistakes come in one error that names each', () => {
  const Mail = port('mail', { send: port.write(io) });
  const Twin = port('mail', { send: port.write(io) });
  const route = (path) => ({ ...base, http: { method: 'GET', path } });
  const broken = feature('broken', {
    operations: {
      sneaky: query({ ...base, effects: { save: NoteStorage.save }, emits: { added: NoteAdded } }),
      mail: command({ ...base, effects: { a: Mail.send, b: Twin.send }, emits: { a: event('notes.added', 1, Note) } }),
      one: query(route('/x/:id')),
      two: query(route('/x/:key/')),
    },
  });
  const partial = { ...NoteStorage.memory(), operations: { get() {}, list() {}, save() {} } };
  const features = [notes, broken, feature('notes', { operations: { list: query(base) } })];
  const error = caught(() => createApplication({ features, adapters: [partial, partial] }));

  expect(error).toBeInstanceOf(ApplicationDefinitionError);
  expect(error).toBeInstanceOf(TypeError);
  expect(error.issues.map(({ code, id }) => `${code} ${id}`)).toEqual([
    'DUPLICATE_ID notes',
    'DUPLICATE_ID notes.list',
    'DUPLICATE_ID mail.send',
    'DUPLICATE_ID notes.added',
    'DUPLICATE_ADAPTER noteStorage',
    'INCOMPLETE_ADAPTER noteStorage.delete',
    'MISSING_ADAPTER mail',
    'QUERY_WRITE_EFFECT broken.sneaky',
    'QUERY_EMITS_EVENT broken.sneaky',
    'HTTP_ROUTE_CONFLICT broken.two',
  ]);
  for (const { message } of error.issues) expect(error.message).toContain(message);
});

test.each([
  ['production', 'production'],
  ['test', 'test'],
  ['staging', 'development'],
])('NODE_ENV=%s gives the mode %s', (value, mode) => {
  vi.stubEnv('NODE_ENV', value);
  const app = createApplication({ features: [] });
  vi.unstubAllEnvs();
  expect(app.mode).toBe(mode);
});
