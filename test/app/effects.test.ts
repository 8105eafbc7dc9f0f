import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { event } from 'realm-replay/app';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { appOf, appWithEffect, deferred, nextTurn, thrower } from './helpers.js';

const boom = new Error('boom');

// Vitest fails the run on an unhandled rejection, so each test of an effect that is not awaited checks that too.
describe.each([
  ['throws', thrower(boom)],
  ['rejects', () => nextTurn().then(thrower(boom))],
])('an adapter that %s', (_, handler) => {
  test.each([
    ['is awaited', ({ effects }) => effects.go()],
    ['is caught', ({ effects }) => effects.go().catch(() => 'recovered')],
    ['is replaced by another error', ({ effects }) => effects.go().catch(thrower(new Error('other')))],
    ['is not awaited', ({ effects }) => void effects.go()],
  ])('is an EFFECT_FAILURE when it %s', async (_, execute) => {
    const { kind, error, trace } = await appWithEffect(handler, { execute }).run(1, { trace: true });
    expect(kind).toBe('fault');
    expect(error).toMatchObject({ code: 'EFFECT_FAILURE', effectId: 'p.go' });
    expect(error.cause).toBe(boom);
    expect(trace).toMatchObject([{ status: 'fault', error }]);
  });
});

test('the first fault stands', async () => {
  const execute = async ({ effects }) => [await effects.go('first').catch(() => {}), await effects.go('second')];
  expect((await appWithEffect((input) => Promise.reject(input), { execute }).run()).error.cause).toBe('first');
});

test('a dispatch waits for effects that execute left running', async () => {
  let finished = false;
  const handler = () => sleep(5).then(() => (finished = true));
  await appWithEffect(handler, { execute: ({ effects }) => void effects.go() }).run();
  expect(finished).toBe(true);
});

test('a query builder, whose then gives nothing back, is awaited', async () => {
  // biome-ignore lint/suspicious/noThenProperty: a thenable is what is under test
  const builder = { then: (resolve) => void setImmediate(resolve, 7) };
  expect((await appWithEffect(() => builder).run()).outcome.value).toBe(7);
});

test.each([
  ['EFFECT_OUTSIDE_EXECUTION', ({ effects }) => effects.go()],
  ['EVENT_OUTSIDE_EXECUTION', ({ emit }) => emit.e()],
])('%s when it is chained to an effect that outlives execute', async (code, late) => {
  const handler = vi.fn(nextTurn);
  const execute = (context) => {
    context.effects
      .go()
      .then(() => late(context))
      .catch(() => {});
  };
  const result = await appWithEffect(handler, { execute, emits: { e: event('e', 1, z.unknown()) } }).run();
  expect(result.error.code).toBe(code);
  expect(handler).toHaveBeenCalledOnce();
});

test('an effect called after the dispatch rejects, and reaches no adapter', async () => {
  const handler = vi.fn();
  const { outcome, trace } = await appWithEffect(handler, { execute: ({ effects }) => effects.go }).run(1, {
    trace: true,
  });
  await expect(outcome.value()).rejects.toMatchObject({ code: 'EFFECT_OUTSIDE_EXECUTION' });
  expect(handler).not.toHaveBeenCalled();
  expect(trace).toEqual([]);
});

test('concurrent effects are traced in the order in which they began, with the values that they had', async () => {
  const execute = async ({ effects }) => {
    for (const result of await Promise.all([effects.go(10), effects.go(0)])) result.ms = 'changed';
  };
  const { trace } = await appWithEffect((ms) => sleep(ms, { ms }), { execute }).run(1, { trace: true });
  const entry = { type: 'effect', operationId: 'f.op', alias: 'go', effectId: 'p.go', status: 'completed' };
  expect(trace).toStrictEqual([10, 0].map((ms) => ({ ...entry, input: ms, value: { ms } })));
});

describe('a time-out', () => {
  test.each([
    ['never settles', () => new Promise(() => {})],
    ['rejects on the abort', (_, { signal }) => sleep(60_000, 0, { signal })],
    [
      'answers the abort with a value',
      (_, { signal }) => new Promise((resolve) => signal.addEventListener('abort', resolve)),
    ],
  ])('is the fault, and aborts an adapter that %s', async (_, answer) => {
    const handler = vi.fn(answer);
    const { error } = await appWithEffect(handler, { effect: { timeoutMs: 5 } }).run();
    expect(error).toEqual({ code: 'EFFECT_TIMEOUT', effectId: 'p.go', message: 'p.go took over 5 ms.' });
    expect(handler.mock.calls[0][1].signal.aborted).toBe(true);
  });

  test('leaves no timer or listener behind', async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const { signal } = new AbortController();
    for (const handler of [() => 1, thrower(boom)])
      await appWithEffect(handler, { effect: { timeoutMs: 50 } }).run(1, { signal });
    expect([vi.getTimerCount(), getEventListeners(signal, 'abort').length]).toEqual([0, 0]);
  });

  test('longer than a timer can hold does not fire at once', async () => {
    expect((await appWithEffect(() => sleep(10), { effect: { timeoutMs: 2 ** 40 } }).run()).kind).toBe('completed');
  });
});

describe("the caller's abort", () => {
  test('comes after permissions and before the input is checked', async () => {
    const signal = AbortSignal.abort('why');
    expect((await appOf({ permissions: ['a'] }).run(1, { signal })).error.code).toBe('PERMISSION_DENIED');
    expect((await appOf({ input: z.string() }).run(1, { signal })).error).toMatchObject({
      code: 'DISPATCH_ABORTED',
      cause: 'why',
    });
  });

  test.each([
    ['before an effect', ({ effects }) => effects.go()],
    ['before execute returns', () => 1],
    ['when execute throws its reason', ({ signal }) => signal.throwIfAborted()],
  ])('is seen %s', async (_, rest) => {
    const controller = new AbortController();
    const handler = vi.fn();
    const execute = (context) => controller.abort() ?? rest(context);
    const { error } = await appWithEffect(handler, { execute }).run(1, { signal: controller.signal });
    expect(error.code).toBe('DISPATCH_ABORTED');
    expect(handler).not.toHaveBeenCalled();
  });

  test.each([{}, { timeoutMs: 60_000 }])('reaches a running adapter (%o)', async (effect) => {
    const controller = new AbortController();
    const began = deferred();
    const handler = (_, { signal }) => began.resolve() ?? sleep(60_000, 0, { signal });
    const running = appWithEffect(handler, { effect }).run(1, { signal: controller.signal });
    await began.promise;
    controller.abort();
    expect((await running).error.code).toBe('DISPATCH_ABORTED');
  });
});

test('with no signal from the caller, adapters get a real one on which listeners do not pile up', async () => {
  const { run } = appWithEffect(async (_, { signal }) => {
    signal.addEventListener('abort', () => {});
    return sleep(1, signal, { signal });
  });
  const signal = (await run()).outcome.value;
  expect(signal).toBeInstanceOf(AbortSignal);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});
