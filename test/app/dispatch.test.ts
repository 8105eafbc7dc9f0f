import { command, DispatchError, event, feature, port, subscription } from 'realm-replay/app';
import * as v from 'valibot';
import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { appOf, appWithEffect, nextTurn, thrower } from './helpers.js';

const boom = new Error('boom');
const isFault = (code, more = {}) => ({ kind: 'fault', operationId: 'f.op', error: { code, ...more } });

describe.each([
  ['Zod', z.object({ id: z.string().trim(), tags: z.array(z.string()) })],
  ['async Zod', z.object({ id: z.string().trim(), tags: z.array(z.string()) }).refine(async () => true)],
  ['Valibot', v.object({ id: v.pipe(v.string(), v.trim()), tags: v.array(v.string()) })],
  ['async Valibot', v.objectAsync({ id: v.pipe(v.string(), v.trim()), tags: v.array(v.string()) })],
])('with %s', (_, Item) => {
  const Items = port.store('items', Item);
  const saveAndList = {
    input: Item,
    effects: { save: Items.save, list: Items.list, get: Items.get },
    async execute({ input, effects }) {
      return [await effects.get('a'), await effects.save(input), await effects.get('a'), await effects.list({})];
    },
  };

  test('values are parsed at each boundary', async () => {
    const { run } = appOf(saveAndList, { adapters: [Items.memory()] });
    const item = { id: 'a', tags: [] };
    expect(await run({ id: ' a ', tags: [], extra: 1 })).toStrictEqual({
      kind: 'completed',
      operationId: 'f.op',
      outcome: { ok: true, value: [undefined, item, item, [item]] },
      events: [],
    });
  });

  test('bad input is a rejection whose issues hold only a path and a message', async () => {
    const { kind, error } = await appOf({ input: Item }).run({ id: 'a', tags: ['x', 1] });
    expect([kind, error.code]).toEqual(['rejected', 'INVALID_INPUT']);
    expect(error.issues).toStrictEqual([{ path: ['tags', 1], message: expect.any(String) }]);
  });

  test('a bad record in a list is located', async () => {
    const adapter = Items.adapter({
      ...Items.memory().operations,
      list: () => [
        { id: 'a', tags: [] },
        { id: 1, tags: [] },
      ],
    });
    const result = await appOf(saveAndList, { adapters: [adapter] }).run({ id: 'a', tags: [] });
    expect(result).toMatchObject(
      isFault('INVALID_EFFECT_OUTPUT', { effectId: 'items.list', issues: [{ path: [1, 'id'] }] }),
    );
  });

  test('outputs, details and effect inputs are checked', async () => {
    expect(await appOf({ output: Item }).run()).toMatchObject(isFault('INVALID_OUTPUT'));
    const failing = appOf({ errors: { NO: Item }, execute: ({ fail, input }) => fail('NO', input) });
    expect((await failing.run({ id: ' a', tags: [] })).outcome).toEqual({
      ok: false,
      error: { code: 'NO', details: { id: 'a', tags: [] } },
    });
    expect(await failing.run({})).toMatchObject(isFault('INVALID_DOMAIN_ERROR'));
    const handler = vi.fn();
    expect(await appWithEffect(handler, { effect: { input: Item } }).run(1)).toMatchObject(
      isFault('INVALID_EFFECT_INPUT'),
    );
    expect(handler).not.toHaveBeenCalled();
  });
});

test.each([
  ['INPUT_VALIDATION_FAILED', { input: v.pipe(v.any(), v.transform(thrower(boom))) }, { cause: boom }],
  [
    'INPUT_VALIDATION_FAILED',
    {
      input: z
        .any()
        .refine(() => Promise.resolve().then(() => true))
        .transform(thrower(boom)),
    },
    { cause: boom },
  ],
  ['EXECUTION_FAILED', { execute: thrower(boom) }, { cause: boom }],
  ['EXECUTION_FAILED', { execute: thrower(Object.create(null)) }, {}],
  [
    'EXECUTION_FAILED',
    { execute: ({ fail }) => Promise.reject(fail('X')) },
    { message: expect.stringContaining('do not throw') },
  ],
  ['INVALID_DOMAIN_ERROR', { execute: ({ fail }) => fail('constructor') }, {}],
  ['INVALID_DOMAIN_ERROR', { errors: { X: {} }, execute: ({ fail }) => fail('X', { a: 1 }) }, {}],
  ['INVARIANT_VIOLATION', { ensures: { a: { check: () => true }, b: { check: () => false } } }, { invariant: 'b' }],
  ['INVARIANT_VIOLATION', { ensures: { a: { check: thrower(boom) } } }, { invariant: 'a', cause: boom }],
  ['INVARIANT_VIOLATION', { ensures: { a: { check: async () => false } } }, { invariant: 'a' }],
])('%s (%#)', async (code, definition, details) => {
  expect(await appOf(definition).run(1)).toMatchObject(isFault(code, details));
});

test('ensures are left out in production, and for a declared error', async () => {
  const ensures = { never: { check: () => false } };
  expect((await appOf({ ensures }, { mode: 'production' }).run()).outcome.ok).toBe(true);
  const { outcome } = await appOf({ ensures, errors: { X: {} }, execute: ({ fail }) => fail('X') }).run();
  expect(outcome).toEqual({ ok: false, error: { code: 'X', details: {} } });
});

test('an output that looks like a failure is an output', async () => {
  const value = { ok: false, code: 'X', details: {} };
  expect((await appOf({ execute: () => value }).run()).outcome).toEqual({ ok: true, value });
});

test('an unknown operation is rejected, with a trace if asked for', async () => {
  const { app } = appOf({});
  for (const target of ['f.po', 'constructor', undefined]) {
    expect(await app.dispatch(target, { input: 1, trace: true })).toMatchObject({
      kind: 'rejected',
      error: { code: 'UNKNOWN_OPERATION', operationId: String(target) },
      trace: [],
    });
  }
});

test('another object with a known id is a fault', async () => {
  const { app, operation } = appOf({});
  const other = feature('f', { operations: { op: command({ input: z.any(), output: z.any(), execute() {} }) } });
  expect((await app.dispatch(operation, { input: 1 })).kind).toBe('completed');
  expect(await app.dispatch(other.operations.op, { input: 1 })).toMatchObject(isFault('OPERATION_DESCRIPTOR_MISMATCH'));
});

test('call gives the outcome, or throws a DispatchError', async () => {
  const { app } = appOf({ input: z.number(), execute: ({ input }) => input || thrower(boom)() });
  expect(await app.call('f.op', 1)).toEqual({ ok: true, value: 1 });
  const rejected = await app.call('f.op', 'x').catch((error) => error);
  expect(rejected).toBeInstanceOf(DispatchError);
  expect(rejected).toMatchObject({
    kind: 'rejected',
    code: 'INVALID_INPUT',
    operationId: 'f.op',
    detail: { issues: [{}] },
  });
  await expect(app.call('f.op', 0)).rejects.toMatchObject({
    kind: 'fault',
    cause: boom,
    message: 'f.op: EXECUTION_FAILED. execute threw: boom',
  });
});

test("another dispatch's rejection, thrown by execute, is this one's fault", async () => {
  const inner = appOf({ input: z.number() });
  expect(await appOf({ execute: () => inner.app.call('f.op', 'x') }).run()).toMatchObject(isFault('EXECUTION_FAILED'));
});

describe('permissions', () => {
  const guarded = { permissions: ['a', 'b'], input: z.number() };

  test.each([
    [undefined, { missingPermissions: ['a', 'b'] }],
    [
      { id: 'u', permissions: ['a'] },
      { principalId: 'u', missingPermissions: ['b'] },
    ],
    [{ id: 'u', permissions: 'a b' }, { missingPermissions: ['a', 'b'] }],
  ])('%o is refused before its input is read', async (principal, details) => {
    expect(await appOf(guarded).run('bad', { principal })).toMatchObject({
      kind: 'rejected',
      error: { code: 'PERMISSION_DENIED', ...details },
    });
  });

  test('may be a list or a Set', async () => {
    for (const permissions of [['b', 'a'], new Set(['a', 'b', 'c'])]) {
      expect((await appOf(guarded).run(1, { principal: { id: 'u', permissions } })).kind).toBe('completed');
    }
  });

  test('a hook replaces the rule', async () => {
    const authorize = vi.fn(() => true);
    const { run, operation } = appOf(guarded, { authorize });
    expect((await run(1)).kind).toBe('completed');
    expect(authorize).toHaveBeenCalledWith(undefined, operation);
    expect((await appOf({}, { authorize: () => false }).run()).error.code).toBe('PERMISSION_DENIED');
  });

  test('a hook that throws or gives a promise lets nobody in', async () => {
    for (const authorize of [thrower(boom), async () => false]) {
      expect(await appOf({}, { authorize }).run()).toMatchObject(isFault('AUTHORIZE_FAILED'));
    }
  });
});

describe('events', () => {
  const A = event('a', 1, z.any());
  const B = event('b', 2, z.number());
  const emits = { a: A, b: B };

  test('subscribers run singly, by event and then by registration, and their errors change nothing', async () => {
    const log = [];
    const note =
      (name) =>
      async (payload, { operationId }) => {
        log.push(`${name} ${payload} ${operationId}`);
        await nextTurn();
        log.push('end');
      };
    const subscribers = [
      subscription(A, thrower(boom)),
      subscription(A, note('a1')),
      subscription(B, note('b')),
      subscription(A, note('a2')),
      subscription(event('a', 2, z.any()), note('later version')),
    ];
    const result = await appOf({ emits, execute: ({ emit }) => [emit.b(1), emit.a(2)] }, { subscribers }).run();
    expect(log).toEqual(['b 1 f.op', 'end', 'a1 2 f.op', 'end', 'a2 2 f.op', 'end']);
    expect(result.events).toEqual([
      { operationId: 'f.op', alias: 'b', eventId: 'b', version: 2, payload: 1 },
      { operationId: 'f.op', alias: 'a', eventId: 'a', version: 1, payload: 2 },
    ]);
  });

  test('a payload stays as it was emitted', async () => {
    const execute = ({ emit, input }) => [emit.a(input), input.push('execute')];
    const subscribers = [subscription(A, (payload) => payload.push('subscriber'))];
    expect((await appOf({ emits, execute }, { subscribers }).run([])).events[0].payload).toEqual([]);
  });

  test('a bad payload is a fault even if caught, and nothing is delivered', async () => {
    const handler = vi.fn();
    const execute = ({ emit }) => {
      emit.a(1);
      expect(() => emit.b('x')).toThrow(DispatchError);
    };
    const result = await appOf({ emits, execute }, { subscribers: [subscription(A, handler)] }).run();
    expect(result).toMatchObject(isFault('INVALID_EVENT_PAYLOAD', { eventId: 'b' }));
    expect(result).not.toHaveProperty('events');
    expect(handler).not.toHaveBeenCalled();
  });

  test('an asynchronous payload schema is a fault', async () => {
    const slow = event('slow', 1, v.objectAsync({}));
    const result = await appOf({ emits: { slow }, execute: ({ emit }) => emit.slow({}) }).run();
    expect(result).toMatchObject(isFault('INVALID_EVENT_PAYLOAD', { message: expect.stringContaining('synchronous') }));
  });

  test('an emit after the dispatch throws, and changes no result', async () => {
    const result = await appOf({ emits, execute: ({ emit }) => emit.a }).run();
    expect(() => result.outcome.value(1)).toThrow('EVENT_OUTSIDE_EXECUTION');
    expect(result.events).toEqual([]);
  });
});

describe('an observer', () => {
  const HOOKS = ['dispatchStarted', 'effectSettled', 'eventEmitted', 'subscriberFailed', 'dispatchSettled'];
  const E = event('e', 1, z.any());
  const observed = (hookFor) =>
    appWithEffect(
      () => 1,
      { input: z.number(), emits: { e: E }, execute: async ({ effects, emit }) => emit.e(await effects.go()) },
      {
        subscribers: [subscription(E, thrower(boom))],
        observer: Object.fromEntries(HOOKS.map((name) => [name, hookFor(name)])),
      },
    );

  test('hears of each stage, with its own token', async () => {
    const heard = [];
    const { run } = observed((name) => (notice) => heard.push([name, notice]) && 'T');
    await run(1, { principal: { id: 'u', permissions: [] }, meta: 'M' });
    const common = { operationId: 'f.op', token: 'T' };
    const durationNs = expect.any(BigInt);
    expect(heard).toEqual([
      ['dispatchStarted', { operationId: 'f.op', principalId: 'u', meta: 'M' }],
      ['effectSettled', { ...common, alias: 'go', effectId: 'p.go', ok: true, durationNs }],
      ['eventEmitted', { ...common, eventId: 'e' }],
      ['subscriberFailed', { ...common, eventId: 'e', error: boom }],
      ['dispatchSettled', { ...common, kind: 'completed', durationNs, meta: 'M' }],
    ]);
    await run('bad');
    expect(heard.at(-1)[1]).toMatchObject({ kind: 'rejected', code: 'INVALID_INPUT' });
  });

  test('changes no result by throwing or rejecting', async () => {
    for (const hook of [thrower(boom), () => Promise.reject(boom)]) {
      expect((await observed(() => hook).run(1)).kind).toBe('completed');
    }
  });
});
