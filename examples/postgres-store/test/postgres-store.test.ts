import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import {
  advanceRun,
  createAgentDispatcher,
  createGateResponder,
  defaultSettlementFixture,
  ExtensionRegistry,
  executeChain,
  fencedTraceBufferContract,
  hashOutput,
  InMemoryStore,
  loadWorkflowFromFile,
  MockServiceRecorder,
  perRunArtifactStoreContract,
  runStoreFidelityContract,
  settlementContract,
} from 'realm-replay';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import extensions from '../../../flow/handlers.js';
import { PostgresArtifactStore } from '../artifact-store.js';
import type { Database } from '../database.js';
import { PostgresRunStore } from '../run-store.js';
import * as adapters from './adapters.js';
import { openPGlite, openServer, SERVER_URL } from './databases.js';

const TARGETS = [
  // PGlite has one connection, so nothing else could run while a read is held.
  { target: 'PGlite', open: openPGlite, fenceForm: 'in-transaction', skip: false },
  {
    target: 'the server at REALM_REPLAY_POSTGRES_URL',
    open: openServer,
    fenceForm: 'injected-reader',
    skip: !SERVER_URL,
  },
];

for (const { target, open, fenceForm, skip } of TARGETS) {
  describe.skipIf(skip)(`the PostgreSQL stores on ${target}`, () => {
    let database: Database;
    beforeAll(async () => {
      const opened = await open();
      database = opened.database;
      return opened.close;
    }, 180_000);

    describe.each([
      ['fidelity', runStoreFidelityContract, adapters.fidelityAdapter],
      ['settlement', settlementContract, adapters.settlementAdapter],
      ['artifacts', perRunArtifactStoreContract, adapters.artifactAdapter],
      ['trace buffers as artifacts', perRunArtifactStoreContract, adapters.traceArtifactAdapter],
      ['fenced trace buffers', fencedTraceBufferContract, adapters.fencedAdapter],
    ])('%s', (_name, contract, makeAdapter) => {
      for (const [index, { law, name }] of contract(makeAdapter(undefined, fenceForm)).entries()) {
        it(`${law}: ${name}`, async () => {
          const adapter = makeAdapter(database, fenceForm);
          await adapter.reseed?.(adapter.runIdWithArtifact);
          await contract(adapter)[index].run();
        });
      }
    });

    it('runs the example workflow to the same evidence as InMemoryStore', async () => {
      const { run, calls } = await runRefund(new PostgresRunStore(database));
      expect(run).toMatchObject({ run_phase: 'completed', skipped_steps: ['escalate'] });
      expect(calls.at(-1)).toMatchObject({ method: 'create', operation: 'refunds', params: { amount: 46 } });

      const hashes = ({ evidence }) => evidence.map(({ step_id, evidence_hash }) => [step_id, evidence_hash]);
      expect(hashes(run)).toEqual(hashes((await runRefund(new InMemoryStore())).run));
      for (const entry of run.evidence) expect(hashOutput(entry.output_summary)).toBe(entry.evidence_hash);
    });

    it('keeps key order, NUL and half a surrogate pair', async () => {
      const store = new PostgresRunStore(database);
      const params = { zebra: 'a\0b', a: '\ud83d' };
      const { run } = await store.create({ workflowId: 'odd', workflowVersion: 1, params });
      expect(JSON.stringify((await store.get(run.id)).params)).toBe(JSON.stringify(params));
    });

    it('gives an idempotency key to one of two racing creates, and then to a rerun', async () => {
      const store = new PostgresRunStore(database);
      const options = { workflowId: randomUUID(), workflowVersion: 1, params: {}, idempotencyKey: 'order-17' };
      const results = await Promise.all([store.create(options), store.create(options)]);
      expect(results.map(({ created }) => created).sort()).toEqual([false, true]);

      const first = results[0].run;
      await store.update({ ...first, terminal_state: true, sealed_by: { arm: 'step_failure' } });
      const { run: rerun } = await store.create({ ...options, onTerminalMatch: 'rerun' });
      expect(rerun.rerun_of).toBe(first.id);
      expect((await store.create(options)).run.id).toBe(rerun.id);
      expect((await store.list(options.workflowId)).map(({ id }) => id)).toEqual([first.id, rerun.id]);
    });

    it('gives back the bytes of an artifact', async () => {
      const store = new PostgresArtifactStore(database);
      await store.put('run', 'image', Uint8Array.of(0, 255));
      expect([...(await store.get('run', 'image'))]).toEqual([0, 255]);
      expect(await store.get('run', 'other')).toBeUndefined();
    });
  });
}

describe.skipIf(!SERVER_URL)('eight processes on the server at REALM_REPLAY_POSTGRES_URL', () => {
  let server: Awaited<ReturnType<typeof openServer>>;
  beforeAll(async () => {
    server = await openServer();
  });
  afterAll(() => server.close());

  it('race for each claim, and exactly one wins', { timeout: 180_000 }, async () => {
    const script = fileURLToPath(new URL('claimant.js', import.meta.url));
    const names = Array.from({ length: 8 }, (_, index) => `process-${index}`);
    const children = names.map((name) => fork(script, [name, JSON.stringify(server.connection)], { execArgv: [] }));
    onTestFinished(() => {
      for (const child of children) child.kill();
    });
    const answers = () => Promise.all(children.map(async (child) => (await once(child, 'message'))[0]));
    await answers();

    const steps = Array.from({ length: 25 }, (_, index) => `step_${index}`);
    const definition = defaultSettlementFixture.minimalDefinition(steps);
    const store = new PostgresRunStore(server.database);
    const { run } = await store.create({ workflowId: definition.id, workflowVersion: 1, params: {} });
    for (const step of steps) {
      for (const child of children) child.send({ runId: run.id, step, definition });
      const outcomes = await answers();
      expect(outcomes.toSorted()).toEqual([...Array(7).fill('STATE_STEP_ALREADY_CLAIMED'), 'won']);
      expect((await store.get(run.id)).claims[step].holder.by).toBe(names[outcomes.indexOf('won')]);
    }
    expect(await store.get(run.id)).toMatchObject({ version: steps.length, in_progress_steps: steps });
  });
});

async function runRefund(store) {
  const definition = loadWorkflowFromFile(fileURLToPath(new URL('../../../flow/workflow.yaml', import.meta.url)));
  // These keys are in neither alphabetical nor length order, so a column that sorted them would change the hashes.
  const items = [
    { price: 40, opened: true, name: 'kettle' },
    { price: 10, opened: false, name: 'mug' },
  ];
  const orders = new MockServiceRecorder('orders_api', {
    order: { status: 200, data: { items, id: 'A-17' } },
    refunds: { status: 201, data: { status: 'paid', id: 'R-1' } },
  });
  const registry = new ExtensionRegistry();
  registry.register('adapter', 'orders_api', orders);
  registry.register('handler', 'quote_refund', extensions.handlers.quote_refund);
  const decision = { refund: true, reason: 'It leaks.' };
  const dispatcher = createAgentDispatcher(definition, registry, { decide: decision });

  const params = { order: 'A-17', reason: 'The kettle leaks.' };
  const { run } = await store.create({ workflowId: definition.id, workflowVersion: definition.version, params });
  await advanceRun(store, definition, { runId: run.id, registry });
  await executeChain(store, definition, { runId: run.id, command: 'decide', input: decision, dispatcher, registry });
  await createGateResponder(store, definition, run.id, { decide: 'approve' }, registry);
  await advanceRun(store, definition, { runId: run.id, registry });
  return { run: await store.get(run.id), calls: orders.calls };
}
