import { port } from 'realm-replay/app';
import { expect, test, vi } from 'vitest';
import { appOf, deferred, nextTurn, thrower } from './helpers.js';

function appWithHooks(hooks = {}) {
  const log = [];
  const logged = (name) => async () => log.push(name) && hooks[name]?.();
  const adapters = ['a', 'b', 'c'].map((id) =>
    port(id, {}).adapter({}, { init: logged(`init ${id}`), dispose: logged(`dispose ${id}`) }),
  );
  return { ...appOf({}, { adapters }), log };
}

test('hooks run once: init in order, dispose in reverse', async () => {
  const { app, log, run } = appWithHooks();
  expect(await Promise.all([app.start(), app.start()])).toEqual([app, app]);
  await app.start();
  await Promise.all([app.close(), app.close()]);
  expect(log).toEqual(['init a', 'init b', 'init c', 'dispose c', 'dispose b', 'dispose a']);
  expect((await run()).error.code).toBe('APPLICATION_CLOSED');
  await expect(app.start()).rejects.toThrow('closed');
});

test('a failed start goes on from the hook that failed', async () => {
  const { app, log } = appWithHooks({ 'init b': vi.fn().mockRejectedValueOnce(new Error('down')) });
  await expect(app.start()).rejects.toThrow('down');
  await app.start();
  expect(log).toEqual(['init a', 'init b', 'init b', 'init c']);
});

test('close waits for a pending start, which then rejects', async () => {
  const slow = deferred();
  const { app, log, run } = appWithHooks({ 'init c': () => slow.promise });
  const starting = app.start().catch((error) => error);
  const closing = app.close();
  expect((await run()).error.code).toBe('APPLICATION_CLOSED');
  await nextTurn();
  expect(log).not.toContain('dispose c');
  slow.resolve();
  await closing;
  expect((await starting).message).toContain('closed');
  expect(log.at(-1)).toBe('dispose a');
});

test('every dispose runs, started or not, and their errors come together', async () => {
  const [first, second] = [new Error('first'), new Error('second')];
  const { app, log } = appWithHooks({ 'dispose c': thrower(first), 'dispose a': thrower(second) });
  const error = await app.close().catch((error) => error);
  expect(error).toBeInstanceOf(AggregateError);
  expect(error.errors).toEqual([first, second]);
  expect(log).toEqual(['dispose c', 'dispose b', 'dispose a']);
});

test('a running dispatch is neither awaited nor stopped by close', async () => {
  const slow = deferred();
  const { app, run } = appOf({ execute: () => slow.promise });
  const running = run();
  await app.close();
  slow.resolve(1);
  expect((await running).outcome.value).toBe(1);
});
