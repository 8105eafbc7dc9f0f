import { deepStrictEqual } from 'node:assert';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { port, recorded } from 'realm-replay/app';
import { withCassette } from 'realm-replay/cassette';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { createProject } from '../helpers/project.js';
import { startServer } from '../helpers/server.js';
import { appOf, deferred, thrower } from './helpers.js';

const io = { input: z.unknown(), output: z.unknown() };
const P = port('p', { go: port.external(io) });
const SECRET = 'vK9x2mQ7rT4wZ8bN3cL6';

/** A recorded adapter around `handler`, and a cassette to run code in. That code gets the adapter's `go`. */
function setUp(handler, { hooks, errors, ...options } = {}) {
  const project = createProject();
  const live = vi.fn(handler);
  const adapter = recorded(P.adapter({ go: live }, hooks), { errors });
  const inMode = (mode) => (code) =>
    withCassette(project.path('c.json'), () => code(adapter.operations.go), { mode, ...options });
  return {
    project,
    live,
    adapter,
    record: inMode('record'),
    replay: inMode('replay'),
    text: () => project.read('c.json'),
  };
}

async function roundTrip(value, options) {
  const { record, replay, live } = setUp(() => value, options);
  expect(await record((go) => go(value))).toBe(value);
  const replayed = await replay((go) => go(value));
  expect(live).toHaveBeenCalledOnce();
  return replayed;
}

function stubEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

describe('values come back as they were', () => {
  test.each([
    ['undefined', undefined],
    ['undefined inside data', { a: undefined, b: [undefined, null] }],
    ['dates', [new Date(5), '1970-01-01T00:00:00.005Z']],
    ['numbers', [2n ** 80n, -1n, Number.NaN, -Infinity, -0, 1e21, 0.1]],
    [
      'bytes',
      [Buffer.from('\uFEFFtéxt'), Buffer.from([0, 255]), Buffer.alloc(0), new Uint8Array([9, 1, 200]).subarray(1)],
    ],
    [
      'other views',
      [new Float32Array([1.5]), new BigInt64Array([1n]), new Uint8Array([1]).buffer, new DataView(new ArrayBuffer(2))],
    ],
    [
      'collections',
      [
        new Map([
          ['b', 1],
          ['2', new Date(1)],
          [{ k: 1 }, 2],
          ['$date', 3],
        ]),
        new Set([1n]),
        new URL('https://a.test/'),
      ],
    ],
    [
      'look-alikes of the stored forms',
      [{ $date: 'x' }, { $$date: 1 }, { $undefined: true }, { $error: {}, $ref: 1 }, { error: 1 }],
    ],
    ['awkward keys and text', JSON.parse('{"__proto__":{"a":1},"constructor":1,"toJSON":2,"":"\\ud800 <root>"}')],
  ])('%s', async (_, value) => {
    deepStrictEqual(await roundTrip(value), value);
  });

  test('whatever they are', async () => {
    const key = fc.oneof(fc.string(), fc.constantFrom('$date', '$$date', '$bytes', '$map', '$'));
    const kinds = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
    const values = fc.sample(fc.anything({ key, ...kinds }), { seed: 7, numRuns: 300 });
    expect(await roundTrip(values)).toEqual(values);
  });

  test('though the caller changes them afterwards', async () => {
    const { record, replay } = setUp((list) => [list.pop()]);
    const code = async (go) => (await go(['a'])).splice(0);
    expect([await record(code), await replay(code)]).toEqual([['a'], ['a']]);
  });
});

describe('an error', () => {
  class StorageError extends RangeError {}
  class Conflict extends StorageError {
    code = '23505';
    detail = { at: new Date(1) };
    retry = () => {};
  }

  async function replayed(error, options) {
    const { record, replay } = setUp(thrower(error), options);
    const code = (go) => go().then(thrower(new Error('It did not throw.')), (thrown) => ({ thrown }));
    expect((await record(code)).thrown).toBe(error);
    return (await replay(code)).thrown;
  }

  test("keeps its class's name, its code, its fields and its cause", async () => {
    const error = await replayed(new Conflict('taken', { cause: new AggregateError([new TypeError('inner')], 'all') }));
    expect(error).toBeInstanceOf(RangeError);
    expect([error.constructor.name, error.name, error.message]).toEqual(['Conflict', 'RangeError', 'taken']);
    expect({ ...error }).toEqual({ code: '23505', detail: { at: new Date(1) } });
    expect(error.cause).toBeInstanceOf(AggregateError);
    expect(error.cause.errors).toEqual([new TypeError('inner')]);
  });

  test('is an instance of the classes that are listed', async () => {
    class Missing extends Error {
      name = 'Missing';
    }
    expect(await replayed(new Missing('x'), { errors: [Missing] })).toStrictEqual(new Missing('x'));
    expect(await replayed(new Conflict('x'), { errors: [StorageError] })).toBeInstanceOf(StorageError);
  });

  test('may be a DOMException, or no Error at all', async () => {
    expect(await replayed(new DOMException('late', 'TimeoutError'))).toMatchObject({ name: 'TimeoutError', code: 23 });
    expect(await replayed({ status: 1n })).toEqual({ status: 1n });
    expect(await replayed(undefined)).toBeUndefined();
  });
});

describe('a value that cannot be recorded', () => {
  class Money {}
  const circular = { list: [] };
  circular.list.push(circular);
  const deep = Array.from({ length: 300 }).reduce((inner) => [inner], []);

  test.each([
    [{ rows: [{ price: new Money() }] }, 'output.rows[0].price is an instance of Money'],
    [{ next() {} }, 'output.next is a function'],
    [circular, 'output.list[0] is a circular reference'],
    [deep, 'over the nesting limit'],
  ])('is refused with its path, even if the code catches that (%#)', async (value, message) => {
    const { record, project } = setUp(() => value);
    await expect(record((go) => go().catch(() => {}))).rejects.toThrow(message);
    expect(existsSync(project.path('c.json'))).toBe(false);
  });

  test('as an input reaches no adapter, and fails a replay too', async () => {
    const { record, replay, live } = setUp(() => 1);
    const code = (go) => go({ id: Symbol() }).catch(() => {});
    await expect(record(code)).rejects.toThrow('A call to p.go cannot be recorded: input.id is a symbol.');
    await record(() => {});
    await expect(replay(code)).rejects.toThrow('input.id is a symbol');
    expect(live).not.toHaveBeenCalled();
  });
});

describe('never a false pass', () => {
  const quietly = (go, ...inputs) => Promise.allSettled(inputs.map((input) => go(input)));

  test.each([
    [{ a: 1, title: 'new' }, { a: 1, title: 'old' }, 'input.title: "old" → "new"'],
    [new Date(0), new Date(0).toJSON(), 'never recorded'],
    [1n, 1, 'never recorded'],
    [Buffer.from([255, 0]), Buffer.from([255, 1]), 'never recorded'],
    [{ $date: null }, new Date(Number.NaN), 'never recorded'],
  ])('a changed input fails, though the code catches the error (%#)', async (now, before, message) => {
    const { record, replay } = setUp(() => 1);
    await record((go) => go(before));
    await expect(replay((go) => quietly(go, now))).rejects.toThrow(message);
  });

  test('so do a dropped call and an extra one', async () => {
    const { record, replay } = setUp(() => 1);
    await record((go) => go(1));
    await expect(replay(() => {})).rejects.toThrow('port:p.go was recorded, but is no longer made');
    await expect(replay((go) => quietly(go, 1, 1))).rejects.toThrow('recorded once, asked twice');
  });

  test.each([
    ['"output"', '"result"'],
    ['"12"', '"twelve"'],
  ])('so does a reply broken by hand (%s)', async (from, to) => {
    const { record, replay, project } = setUp(() => 12n);
    await record((go) => go(1));
    project.edit('c.json', from, to);
    await expect(replay((go) => quietly(go, 1))).rejects.toThrow(/c\.json.*reply of p\.go cannot be read/s);
  });
});

describe('never a false alarm', () => {
  test('key order and the order of different calls do not count, and equal calls keep theirs', async () => {
    let count = 0;
    const { record, replay } = setUp(() => ++count);
    await record(async (go) => [await go({ a: 1, b: 2 }), await go('x'), await go('x')]);
    expect(await replay(async (go) => [await go('x'), await go('x'), await go({ b: 2, a: 1 })])).toEqual([2, 3, 1]);
  });

  test("the adapter's own use of time and chance does not shift the caller's", async () => {
    const draw = () => [new Date(), Math.random(), crypto.randomUUID()];
    const { record, replay } = setUp(() => new Promise((resolve) => setTimeout(resolve, 25)).then(draw), {
      hooks: { init: draw },
    });
    const code = async (go) => [await go(draw()), await go(draw()), draw()];
    const live = await record(code);
    expect(await replay(code)).toEqual(live);
  });

  test("the adapter's own HTTP, and a recorded adapter inside it, are neither stored nor missed", async () => {
    const server = await startServer(() => ({ rate: 2 }));
    const inner = recorded(
      port('inner', { go: port.read(io) }).adapter({ go: async () => (await fetch(server.url)).json() }),
    );
    const { record, replay, text } = setUp(() => inner.operations.go());
    await record((go) => go());
    expect(await replay((go) => go())).toEqual({ rate: 2 });
    expect(server.requests).toHaveLength(1);
    expect(JSON.parse(text()).calls.map(({ request }) => request.url)).toEqual(['port:p.go']);
  });

  test('an abort straight after the call reaches the adapter, and replays', async () => {
    const heard = vi.fn();
    const { record, replay } = setUp(
      (_, { signal }) =>
        new Promise((_, reject) => signal.addEventListener('abort', () => heard() ?? reject(signal.reason))),
    );
    const code = (go) => {
      const controller = new AbortController();
      const call = go(1, { signal: controller.signal });
      controller.abort('why');
      return Promise.race([call.catch((reason) => reason), sleep(5000, 'not aborted', { ref: false })]);
    };
    expect([await record(code), await replay(code)]).toEqual(['why', 'why']);
    expect(heard).toHaveBeenCalledOnce();
  });

  test('a volatile rule reaches into the input', async () => {
    const { record, replay } = setUp(() => 'ok', { volatile: [{ path: 'input.pid' }] });
    await record((go) => go({ pid: 1 }));
    expect(await replay((go) => go({ pid: 2 }))).toBe('ok');
  });

  test.each([
    ['hangs', () => new Promise(() => {})],
    ['rejects on the abort', (_, { signal }) => sleep(60_000, 0, { signal })],
    ['answers too late', () => sleep(80)],
  ])('a time-out replays as one, where the adapter %s', async (_, go) => {
    const Slow = port('slow', { go: port.external({ ...io, timeoutMs: 30 }) });
    const { run } = appOf(
      { effects: { go: Slow.go }, execute: ({ effects }) => effects.go(1) },
      { adapters: [recorded(Slow.adapter({ go }))] },
    );
    const { record, replay } = setUp();
    expect((await record(() => run())).error.code).toBe('EFFECT_TIMEOUT');
    expect((await replay(() => run())).error.code).toBe('EFFECT_TIMEOUT');
  });
});

describe('a secret is in no form in the cassette, and replay does without it', () => {
  const binary = (text) => Buffer.concat([Buffer.from([255, 0]), Buffer.from(text), Buffer.from([254])]);
  function expectClean(text) {
    const decoded = [...text.matchAll(/[\w+/]{16,}/g)].map(([run]) => Buffer.from(run, 'base64').toString('latin1'));
    expect(text + decoded.join()).not.toContain(SECRET);
  }

  test.each([
    ['text', (secret) => `key ${secret}`],
    ['a key', (secret) => ({ [secret]: 1 })],
    ['bytes of text', (secret) => new TextEncoder().encode(`key ${secret}`)],
    ['other bytes', binary],
    ['a URL', (secret) => new URL(`https://a.test/${secret}`)],
    ['an error', (secret) => Object.assign(new Error(`bad ${secret}`), { sent: new Set([secret]) })],
  ])('from the environment, in %s', async (_, holding) => {
    stubEnv('NOTES_API_KEY', SECRET);
    const { record, replay, text } = setUp((input) => input);
    const code = async (go) => go(await go(holding(process.env.NOTES_API_KEY)));
    await record(code);
    expectClean(text());
    const withSecret = await replay(code);
    vi.stubEnv('NOTES_API_KEY', undefined);
    expect(await replay(code)).toEqual(withSecret);
  });

  test.each([
    ['text', { password: SECRET }],
    ['bytes of text', { password: Buffer.from(SECRET) }],
    ['other bytes', { privateKey: binary(SECRET) }],
    ['a Map', new Map([['access_token', SECRET]])],
  ])('known by its name, as %s', async (_, value) => {
    const { record, replay, text } = setUp((input) => input);
    const code = async (go) => go(await go(value));
    await record(code);
    expectClean(text());
    await expect(replay(code)).resolves.toBeInstanceOf(value.constructor);
  });

  test('known by its name, as a big integer', async () => {
    const { record, replay, text } = setUp(() => ({ password: 8406192735518n }));
    await record((go) => go());
    expect(text()).not.toContain('8406192735518');
    expect(await replay((go) => go())).toEqual({ password: expect.any(BigInt) });
  });

  test("learnt from the adapter's own HTTP", async () => {
    const server = await startServer(() => ({ access_token: SECRET }));
    const { record, replay, text } = setUp(async () => (await (await fetch(server.url)).json()).access_token);
    const code = async (go) => go([await go('log in')]);
    expect(await record(code)).toBe(SECRET);
    expectClean(text());
    expect(await replay(code)).toEqual(expect.any(String));
  });
});

describe('nothing live by accident', () => {
  function withHooks(init = () => {}) {
    const log = [];
    const hooks = { init: async () => log.push('init') && init(), dispose: () => log.push('dispose') };
    const parts = setUp(() => log.push('go'), { hooks });
    const newApp = () =>
      appOf({ effects: { go: P.go }, execute: ({ effects }) => effects.go() }, { adapters: [parts.adapter] });
    return { ...parts, log, newApp };
  }

  test('init and dispose run while recording, and not in replay', async () => {
    const { record, replay, log, newApp } = withHooks();
    const code = async () => {
      const { app, run } = newApp();
      await app.start();
      await run();
      await app.close();
    };
    await record(code);
    await replay(code);
    expect(log).toEqual(['init', 'go', 'dispose']);
  });

  test('an application that is started and closed outside its cassettes goes live only if one records', async () => {
    const { record, replay, log, newApp } = withHooks();
    for (const inCassette of [record, replay]) {
      const { app, run } = newApp();
      await app.start();
      await inCassette(() => Promise.all([run(), run()]));
      await app.close();
    }
    expect(log).toEqual(['init', 'go', 'go', 'dispose']);
  });

  test('an init that was put off and fails is not recorded as the answer', async () => {
    const { record, newApp } = withHooks(thrower(new Error('no database')));
    const { app, run } = newApp();
    await app.start();
    await expect(record(() => run())).rejects.toThrow('init failed: no database');
  });

  test('outside a cassette, or after its end, a call says so', async () => {
    const { record, log, newApp } = withHooks();
    const { app, run } = newApp();
    await app.start();
    expect((await run()).error.message).toMatch(/outside a cassette.*withCassette/s);
    const ended = deferred();
    const { late } = await record(() => ({ late: ended.promise.then(() => run()) }));
    ended.resolve();
    expect((await late).error.message).toContain('outside a cassette');
    await app.close();
    expect(log).toEqual([]);
  });
});
