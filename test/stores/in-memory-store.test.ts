import { describe, expect, it } from 'vitest';
import { deriveRunPhase, InMemoryStore } from '../../src/index.js';
import { start, workflow } from '../engine/harness.js';

const options = { workflowId: 'flow', workflowVersion: 1, params: {} };

describe('a caller cannot change the store', () => {
  it('through a record that it was given', async () => {
    const flow = await start(workflow({ a: { trust: 'human_confirmed' } }), { params: { list: [1] } });
    const reply = await flow.advance();
    const before = JSON.stringify(await flow.get());
    const refusal = await flow.store.settleStep(flow.id, {
      kind: 'settle_gate',
      gateId: reply.gate.gate_id,
      choice: '?',
      evidence: [],
    });
    for (const run of [await flow.get(), ...(await flow.store.list()), refusal.run]) {
      for (const list of [run.params.list, run.evidence[0].output_summary.list, run.evidence, run.pending_gate.choices])
        list.push(2);
      expect(run.evidence[0].output_summary.list).toEqual([1, 2]);
    }
    for (const list of [refusal.choices, reply.data.list, reply.evidence[0].output_summary.list]) list.push(2);
    expect(JSON.stringify(await flow.get())).toBe(before);
  });

  it('through a record that it gave', async () => {
    const store = new InMemoryStore();
    const params = { list: [1] };
    const { run } = await store.create({ ...options, params });
    const entry = Object.freeze({ step_id: 'a', output_summary: { n: 1 } });
    run.evidence.push(entry);
    await store.update(run);
    params.list.push(2);
    run.completed_steps.push('a');
    entry.output_summary.n = 2;
    expect(await store.get(run.id)).toMatchObject({
      params: { list: [1] },
      completed_steps: [],
      evidence: [{ output_summary: { n: 1 } }],
    });
  });
});

it('hands out records that behave as plain data', async () => {
  const flow = await start(workflow({ a: {} }));
  await flow.advance();
  const run = await flow.get();
  expect(structuredClone(run)).toStrictEqual(JSON.parse(JSON.stringify(run)));
  expect((await flow.store.update(Object.assign(await flow.get(), { evidence: [] }))).evidence).toEqual([]);
});

it('refuses an update of a stale record', async () => {
  const store = new InMemoryStore();
  const { run } = await store.create(options);
  await store.update(run);
  await expect(store.update(run)).rejects.toMatchObject({
    code: 'STATE_SNAPSHOT_MISMATCH',
    retryable: true,
    details: { runId: run.id, expected: 0, actual: 1 },
  });
});

it('refuses a seal that contradicts the reason', async () => {
  const store = new InMemoryStore();
  const { run } = await store.create(options);
  const ended = {
    ...run,
    terminal_state: true,
    terminal_reason: "Step 'a' failed: no",
    sealed_by: { arm: 'complete' },
  };
  await expect(store.update(ended)).rejects.toMatchObject({ code: 'STATE_SEAL_INCOHERENT' });
});

it.each([
  [{ terminal_state: true, terminal_reason: 'Workflow completed.' }, 'completed'],
  [{ terminal_state: true, failed_steps: ['a'] }, 'failed'],
  [{ terminal_state: true, sealed_by: { arm: 'constructor' } }, 'abandoned'],
  [{ aborted_at: { step_id: 'a' } }, 'aborted'],
  [{ terminal_state: 'true', sealed_by: { arm: 'complete' } }, 'running'],
])('derives from %j the phase %s', (fields, phase) => {
  expect(deriveRunPhase({ failed_steps: [], ...fields })).toBe(phase);
});

it.each([
  [{ a: { timeout_seconds: 10 } }, '1970-01-01T00:15:00.000Z'],
  [{ a: { timeout_seconds: 600, retry: { max_attempts: 2, base_delay_ms: 5000 } } }, '1970-01-01T00:21:05.000Z'],
  [{ a: { execution: 'agent' } }, null],
  [{ a: {}, f: { execution: 'finalizer', handler: 'ok', on_outcome: 'always' } }, null],
])('gives a claim in %j the deadline %s', async (steps, deadline) => {
  const store = new InMemoryStore({ now: () => new Date(0), newId: () => 'id' });
  await store.create(options);
  const { claims } = await store.claimStep('id', 'a', workflow(steps));
  expect(claims).toEqual({ a: { deadline, token: 'id', since: '1970-01-01T00:00:00.000Z' } });
});

describe('an idempotency key', () => {
  const keyed = { ...options, idempotencyKey: 'k' };

  async function holding(arm) {
    const store = new InMemoryStore();
    const { run } = await store.create(keyed);
    if (arm) await store.update({ ...run, terminal_state: true, sealed_by: { arm } });
    return { store, id: run.id };
  }

  it.each([
    [undefined, {}],
    ['step_failure', {}],
    ['complete', { onTerminalMatch: 'rerun_if_failed' }],
  ])('reuses a run with the arm %s under %j', async (arm, policy) => {
    const { store, id } = await holding(arm);
    expect(await store.create({ ...keyed, ...policy })).toMatchObject({ created: false, run: { id } });
  });

  it.each([
    ['complete', 'rerun'],
    ['guard_abort', 'rerun_if_failed'],
  ])('passes from a run with the arm %s to a new one under %s', async (arm, onTerminalMatch) => {
    const { store, id } = await holding(arm);
    const { run } = await store.create({ ...keyed, onTerminalMatch });
    expect(run.rerun_of).toBe(id);
    expect((await store.create(keyed)).run.id).toBe(run.id);
  });

  it.each([
    [undefined, { onLiveMatch: 'fail' }, 'STATE_RUN_ALREADY_ACTIVE'],
    ['complete', { onTerminalMatch: 'reject' }, 'STATE_IDEMPOTENCY_KEY_USED'],
  ])('is refused for the arm %s under %j', async (arm, policy, code) => {
    await expect((await holding(arm)).store.create({ ...keyed, ...policy })).rejects.toMatchObject({ code });
  });

  it('belongs to one workflow', async () => {
    const { store } = await holding();
    expect((await store.create({ ...keyed, workflowId: 'other' })).created).toBe(true);
    expect([(await store.list()).length, (await store.list('other')).length]).toEqual([2, 1]);
  });
});
