import { describe, expect, it } from 'vitest';
import {
  createFenceRunSource,
  evaluateFence,
  fenceTestRun,
  InMemoryTraceBufferStore,
  ReclaimVersionChanged,
} from '../../src/index.js';

const newStore = (source = createFenceRunSource()) => new InMemoryTraceBufferStore(source.reader);
const thrown = (fields) => expect.objectContaining(fields);

describe('InMemoryTraceBufferStore', () => {
  it('cuts entries to size, and drops those with a reserved name', async () => {
    const store = newStore();
    const many = Object.fromEntries(Array.from({ length: 25 }, (_, index) => [`k${index}`, index]));
    await store.append('r1', 'work', [
      { event: `  ${'e'.repeat(120)}`, data: { text: 't'.repeat(600), nested: {}, nan: Number.NaN, none: null } },
      { event: ' trace.truncated' },
      { event: ' ', data: many },
      { event: 42 },
    ]);
    const [long, blank, number, ...rest] = await store.read('r1', 'work');
    expect(long).toEqual({
      event: 'e'.repeat(100),
      data: { text: 't'.repeat(500), none: null },
      _internalTs: expect.any(String),
    });
    expect([blank.event, Object.keys(blank.data).length]).toEqual(['unknown_event', 20]);
    expect([number.event, rest]).toEqual(['unknown_event', []]);
  });

  it('refuses a batch over the byte budget whole, with the figures', async () => {
    const store = newStore();
    const entry = { event: 'big', data: { a: 'é'.repeat(500) } };
    const size = Buffer.byteLength(JSON.stringify(entry));
    await store.append('r1', 'work', [entry]);
    await expect(store.append('r1', 'work', Array(100).fill(entry))).rejects.toMatchObject({
      code: 'BUFFER_FULL',
      details: {
        scope: 'writer',
        binding_dimension: 'bytes',
        count: { requested: 100, used: 1, limit: 200 },
        bytes: { requested: 100 * size, used: size, limit: 102_400 },
      },
    });
    expect(await store.read('r1', 'work')).toHaveLength(1);
  });

  it('cannot be changed through what it was given or what it gave', async () => {
    const store = newStore();
    const given = { event: 'one', data: { n: 1 } };
    await store.append('r1', 'work', [given]);
    given.data.n = 2;
    (await store.read('r1', 'work'))[0].data.n = 3;
    await store.sealFenced('r1', 'work', { kind: 'run_absent' });
    (await store.listSealedForRun('r1'))[0].lines[0].entries[0].data.n = 4;
    expect((await store.listSealedForRun('r1'))[0].lines[0].entries).toEqual([{ event: 'one', data: { n: 1 } }]);
  });

  it('lists live entries by step, whatever the step is called', async () => {
    const store = newStore();
    for (const step of ['__proto__', 'constructor', 'emptied']) await store.append('r1', step, [{ event: step }]);
    await store.delete('r1', 'emptied');
    expect(Object.keys(await store.readAllForRun('r1'))).toEqual(['__proto__', 'constructor']);
  });

  it("leaves nothing behind when a sweep meets a key's first append", async () => {
    const source = createFenceRunSource();
    const store = newStore(source);
    const parked = source.park.parkNextRead('r1');
    const append = store.appendFenced('r1', 'work', [{ event: 'late' }], { kind: 'run_absent' });
    await parked.entered;
    const sweep = store.deleteAllForRun('r1');
    parked.release();
    expect((await sweep).bytes_deleted).toBe((await append).buffer_bytes);
    expect(await store.statAllForRun('r1')).toEqual({ bytes: 0 });
  });

  it.each([
    [undefined, 'ENGINE_INTERNAL'],
    [{}, 'ENGINE_INTERNAL'],
    [{ get() {} }, 'ENGINE_RELEASE_LINE_UNDECLARED'],
  ])('refuses the reader %o with %s', (reader, code) => {
    expect(() => new InMemoryTraceBufferStore(reader)).toThrow(thrown({ code }));
  });
});

describe('evaluateFence', () => {
  const evaluate = (fence, fields) => () => evaluateFence(fence, fields && fenceTestRun('r1', fields), 'r1', 'work');

  it.each([
    ['run_not_found', null, 7],
    ['run_terminal', { terminal: true }, 1],
    ['completed', { completed_steps: ['work'] }, 1],
    ['failed', { failed_steps: ['work'] }, 1],
    ['skipped', { skipped_steps: ['work'] }, 1],
    ['in_progress', { in_progress_steps: ['work'] }, 1],
  ])('closes a step to traces in the state %s', (step_state, fields, run_version) => {
    expect(evaluate({ kind: 'step_open_for_trace', run_version: 7 }, fields)).toThrow(
      thrown({ code: 'STATE_STEP_NOT_ELIGIBLE', details: { step_id: 'work', run_version, step_state } }),
    );
  });

  it.each([
    [{ kind: 'run_absent' }, {}, 'STATE_RUN_RESURRECTED', false],
    [{ kind: 'run_absent_or_terminal' }, {}, 'STATE_RUN_BUSY', true],
    [{ kind: 'run_at_version', version: 1 }, null, 'STATE_RUN_NOT_FOUND', false],
    [{ kind: 'step_not_in_progress' }, { in_progress_steps: ['work'] }, 'STATE_STEP_PENDING', true],
    [{ kind: 'step_not_in_progress' }, null, 'STATE_RUN_NOT_FOUND', false],
  ])('refuses %o on %o with %s', (fence, fields, code, retryable) => {
    expect(evaluate(fence, fields)).toThrow(thrown({ code, retryable, category: 'STATE' }));
  });

  it('throws a plain error when the version has moved', () => {
    expect(evaluate({ kind: 'run_at_version', version: 2 }, {})).toThrow(ReclaimVersionChanged);
  });

  it('goes by the derived phase, so a live run marked abandoned has ended', () => {
    expect(evaluate({ kind: 'run_absent_or_terminal' }, { abandoned_at: '2026-01-01T00:00:00.000Z' })).not.toThrow();
  });
});
