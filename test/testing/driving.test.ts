import { beforeAll, describe, expect, it } from 'vitest';
import {
  assertEvidenceHash,
  assertFinalState,
  assertStepFailed,
  assertStepOutput,
  assertStepSucceeded,
  createAgentDispatcher,
  createGateResponder,
  ExtensionRegistry,
  executeChain,
  InMemoryStore,
  loadWorkflowFromString,
  MockServiceRecorder,
  type RunRecord,
  WorkflowError,
} from '../../src/index.js';
import { returns, start, workflow } from '../engine/harness.js';

const HASH = '78312715ca256456f03f52cc6f1cc5a68479cb90c62853845a613ca3a607f789';
const services = { orders: { adapter: 'orders_api' } };
const fetch = { uses_service: 'orders', operation: 'get_order', input_map: { id: 'run.params.order' } };
const replies = { get_order: { status: 200, data: { total: 40 } } };

describe('a refund driven step by step', () => {
  const definition = workflow(
    { fetch, decide: { execution: 'agent', depends_on: ['fetch'], trust: 'human_confirmed' } },
    { services },
  );
  const store = new InMemoryStore();
  const orders = new MockServiceRecorder('orders_api', replies);
  const envelopes = [];
  let run: RunRecord;

  beforeAll(async () => {
    const registry = new ExtensionRegistry();
    registry.register('adapter', 'orders_api', orders);
    const answer = { refund: true, items: [{ sku: 'a', n: 1 }] };
    const dispatcher = createAgentDispatcher(definition, registry, { decide: answer });
    const created = await store.create({ workflowId: 'flow', workflowVersion: 1, params: { order: 'A-17' } });
    const base = { runId: created.run.id, dispatcher, registry };
    envelopes.push(await executeChain(store, definition, { ...base, command: 'fetch', input: {} }));
    envelopes.push(await executeChain(store, definition, { ...base, command: 'decide', input: answer }));
    envelopes.push(await createGateResponder(store, definition, base.runId, { decide: 'approve' }));
    run = await store.get(base.runId);
  });

  it('goes through its gate to the end', () => {
    expect(envelopes.map((reply) => [reply.status, reply.run_phase])).toEqual([
      ['ok', 'running'],
      ['confirm_required', 'gate_waiting'],
      ['ok', 'completed'],
    ]);
    expect(orders.calls).toEqual([{ method: 'fetch', operation: 'get_order', params: { id: 'A-17' } }]);
  });

  it('has no gate left to answer', async () => {
    await expect(createGateResponder(store, definition, run.id, {})).rejects.toThrow(
      'createGateResponder: run has no pending gate',
    );
  });

  it('passes the assertions that hold', () => {
    expect(() => {
      assertFinalState({ ...run, run_phase: 'running' }, 'completed');
      assertStepSucceeded(run.evidence, 'fetch');
      assertStepFailed([{ ...run.evidence[0], status: 'error' }, ...run.evidence], 'fetch');
      assertStepOutput(run.evidence, 'decide', { items: [{ n: 1, sku: 'a' }] });
      assertEvidenceHash([{ ...run.evidence[0], evidence_hash: 'earlier' }, ...run.evidence], 'fetch', HASH);
    }).not.toThrow();
  });

  it.each([
    [
      "assertFinalState: expected phase 'failed' but run is in phase 'completed'",
      () => assertFinalState(run, 'failed'),
    ],
    [
      "assertStepSucceeded: no 'success' snapshot found for step 'nope'",
      () => assertStepSucceeded(run.evidence, 'nope'),
    ],
    ["assertStepFailed: no 'error' snapshot found for step 'fetch'", () => assertStepFailed(run.evidence, 'fetch')],
    [
      "assertStepOutput: step 'fetch' output_summary.total expected 41 but got 40",
      () => assertStepOutput(run.evidence, 'fetch', { total: 41 }),
    ],
    [
      `assertStepOutput: step 'decide' output_summary.choice expected "approve" but got undefined`,
      () => assertStepOutput(run.evidence, 'decide', { choice: 'approve' }),
    ],
    [
      `assertStepOutput: step 'decide' output_summary.items expected [{"sku":"a"}] but got [{"sku":"a","n":1}]`,
      () => assertStepOutput(run.evidence, 'decide', { items: [{ sku: 'a' }] }),
    ],
    ["assertStepOutput: no snapshot found for step 'nope'", () => assertStepOutput(run.evidence, 'nope', {})],
    [
      `assertEvidenceHash: step 'fetch' expected hash 'abc' but got '${HASH}'`,
      () => assertEvidenceHash(run.evidence, 'fetch', 'abc'),
    ],
    ["assertEvidenceHash: no snapshot found for step 'nope'", () => assertEvidenceHash(run.evidence, 'nope', HASH)],
  ])('fails with: %s', (message, assertion) => {
    expect(assertion).toThrow(expect.objectContaining({ message }));
  });
});

it('createGateResponder approves by default, and runs finalizers from its registry', async () => {
  const definition = workflow({
    a: { trust: 'human_confirmed' },
    f: { execution: 'finalizer', on_outcome: 'always', handler: 'ok' },
  });
  const flow = await start(definition);
  await flow.advance();
  await createGateResponder(flow.store, definition, flow.id, {}, flow.registry);
  expect(await flow.get()).toMatchObject({ settled: { a: { choice: 'approve' } }, completed_steps: ['a', 'f'] });
});

it("MockServiceRecorder takes the lists and errors of a fixture's mocks", async () => {
  const down = { error: { message: 'Down', code: 'SERVICE_HTTP_5XX', retryable: true } };
  const orders = new MockServiceRecorder('orders_api', { get_order: [down, replies.get_order] });
  await expect(orders.fetch('get_order', {})).rejects.toMatchObject(down.error);
  expect(await orders.fetch('get_order', {})).toEqual(replies.get_order);
  await expect(orders.fetch('get_order', {})).rejects.toThrow('no response configured');
});

it('a workflow that does not load throws a WorkflowError', () => {
  class OwnError extends WorkflowError {}
  expect(() => loadWorkflowFromString('id: a')).toThrow(WorkflowError);
  expect(() => loadWorkflowFromString('id: a')).not.toThrow(OwnError);
  expect(new OwnError('No', { code: 'OWN' })).toBeInstanceOf(OwnError);
  expect(new Error('No')).not.toBeInstanceOf(WorkflowError);
});

it('MockServiceRecorder records every call, also one that it cannot answer', async () => {
  const orders = new MockServiceRecorder('orders_api', replies);
  const params = { id: 1 };
  expect(await orders.create('get_order', params, {})).toEqual(replies.get_order);
  params.id = 2;
  const error = await orders.update('cancel', params, {}).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(WorkflowError);
  expect(error.message).toBe("MockServiceRecorder: no response configured for operation 'cancel'");
  expect(orders.calls).toEqual([
    { method: 'create', operation: 'get_order', params: { id: 1 } },
    { method: 'update', operation: 'cancel', params: { id: 2 } },
  ]);
  expect(orders.delete).toBeUndefined();
});

describe('createAgentDispatcher', () => {
  const definition = workflow({ ask: { execution: 'agent' }, code: { handler: 'h' }, fetch, bare: {} }, { services });

  it('gives the errors of an agent step in turn, then its answer', async () => {
    const errors = { ask: ['one', 'two'] };
    const dispatch = createAgentDispatcher(definition, new ExtensionRegistry(), { ask: { n: 1 } }, undefined, errors);
    await expect(dispatch('ask', {})).rejects.toThrow('one');
    await expect(dispatch('ask', {})).rejects.toThrow('two');
    expect(await dispatch('ask', {})).toEqual({ n: 1 });
    expect(errors.ask).toHaveLength(2);
  });

  it('takes code from the registry, then the fallback', async () => {
    const first = await start(definition, { handlers: { h: returns({ from: 'first' }) } });
    const fallback = await start(definition, { handlers: { h: returns({ from: 'fallback' }) } });
    fallback.registry.register('adapter', 'orders_api', new MockServiceRecorder('orders_api', replies));
    const dispatch = createAgentDispatcher(definition, first.registry, {}, fallback.registry);
    const run = await first.get();
    const outputs = await Promise.all(['code', 'fetch', 'bare'].map((step) => dispatch(step, {}, run)));
    expect(outputs).toEqual([{ from: 'first' }, { total: 40 }, {}]);
  });

  it.each([
    ['ask', "createAgentDispatcher: no pre-built response for agent step 'ask'"],
    ['code', "Handler 'h' is not registered"],
    ['fetch', "Adapter 'orders_api' for service 'orders' is not registered"],
  ])('throws for %s when it has nothing', async (step, message) => {
    const error = await createAgentDispatcher(
      definition,
      new ExtensionRegistry(),
      {},
    )(step, {}).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(WorkflowError);
    expect(error.message).toContain(message);
  });
});
