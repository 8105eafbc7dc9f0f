import { describe, expect, it, vi } from 'vitest';
import {
  createFenceRunSource,
  defaultSettlementFixture,
  fencedTraceBufferContract,
  fenceTestRun,
  InMemoryStore,
  perRunArtifactStoreContract,
  runStoreFidelityContract,
  settlementContract,
  storeReleaseLineLaw,
} from '../../src/index.js';
import { artifactAdapter, failuresOf, fencedAdapter, fidelityAdapter, settlementAdapter } from './adapters.js';
import { omit, runStoreWith } from './faults/run-store.js';
import { TRACE_FAULTS, traceStoreWith } from './faults/trace-faults.js';

const without = (...names) => runStoreWith({ wrap: () => Object.fromEntries(names.map((name) => [name, undefined])) });
const skipped = (cases) => cases.filter(({ name }) => name.startsWith('SKIPPED — '));

describe('a mis-wired adapter', () => {
  it('without a fixture gets one failing case that says what to do', async () => {
    const cases = settlementContract({ store: new InMemoryStore(), storeName: 'Mine' });
    expect(cases.map(({ law }) => law)).toEqual(['ADAPTER_WIRING']);
    await expect(cases[0].run()).rejects.toThrow(
      "[Mine] settlementContract: adapter.store declares settleStep, but adapter.settlementFixture is undefined — this is a WIRING GAP in the calling test file, not a store defect. Pass 'defaultSettlementFixture' from this module ",
    );
  });

  it('with a fixture that lacks withGuard is told so', async () => {
    const settlementFixture = omit(defaultSettlementFixture, 'withGuard');
    const failures = await failuresOf(() => settlementContract({ ...settlementAdapter(), settlementFixture }));
    expect(failures).toEqual([expect.stringContaining('adapter.settlementFixture.withGuard is undefined')]);
  });

  it('without the seeding hook gets 142 cases, of which one fails naming the hook', async () => {
    const makeCases = () => settlementContract(omit(settlementAdapter(), 'seedLegacyTerminal'));
    expect(makeCases()).toHaveLength(142);
    expect(makeCases().map(({ law }) => law)).not.toContain('STAMP_CLASSIFIED_ROUNDTRIP');
    const missing = [expect.stringContaining('adapter.seedLegacyTerminal is missing')];
    expect(await failuresOf(makeCases)).toEqual(missing);
    expect(await failuresOf(makeCases, 'STAMP_PRESERVES_UPDATED_AT')).toEqual(missing);
  });

  it.each([
    ['adapter.store is undefined', () => runStoreFidelityContract()],
    ["has no step 'constructor'", () => runStoreFidelityContract({ ...fidelityAdapter(), stepName: 'constructor' })],
    ['adapter.timeoutMs is 0', () => runStoreFidelityContract({ ...fidelityAdapter(), timeoutMs: 0 })],
    ['adapter.store is of type function', () => settlementContract({ store: InMemoryStore, storeName: 'Mine' })],
    ['adapter.reseed is undefined', () => perRunArtifactStoreContract(omit(artifactAdapter(), 'reseed'))],
    ['adapter.fenceRunPark is undefined', () => fencedTraceBufferContract(omit(fencedAdapter(), 'fenceRunPark'))],
    ["adapter.fenceForm is 'native'", () => fencedTraceBufferContract({ ...fencedAdapter(), fenceForm: 'native' })],
  ])('is told that %s', (gap, build) => {
    expect(build).toThrow(`${gap} — this is a WIRING GAP`);
  });
});

describe('a store that offers less', () => {
  it('has no settlement cases without settleStep and stampSeal', () => {
    expect(settlementContract({ store: without('settleStep', 'stampSeal'), storeName: 'Mine' })).toEqual([]);
  });

  it('skips the stamp cases without stampSeal, and needs no seeding hook', async () => {
    const makeCases = () => settlementContract(omit(settlementAdapter(without('stampSeal')), 'seedLegacyTerminal'));
    expect(await failuresOf(makeCases)).toEqual([]);
    const stampCases = makeCases().filter(({ law }) => law.startsWith('STAMP_'));
    expect(skipped(stampCases)).toHaveLength(7);
  });

  it('has no FIDELITY_HONESTY cases if it lists no fields', () => {
    const cases = runStoreFidelityContract(fidelityAdapter(without('persistedRunRecordFields')));
    expect(cases.map(({ law }) => law)).not.toContain('FIDELITY_HONESTY');
  });

  it('skips the holder cases if it keeps no claims, and must then say so in its verdicts', async () => {
    const store = () => runStoreWith({ persistsClaims: false });
    expect(skipped(runStoreFidelityContract(fidelityAdapter(store()))).map(({ name }) => name)).toEqual([
      "SKIPPED — store does not declare 'persistsClaims': claim holder round-trip",
    ]);
    const makeCases = () => settlementContract(settlementAdapter(store()));
    expect(makeCases().find(({ name }) => name.includes('keeps no claims')).name).not.toContain('SKIPPED');
    expect(await failuresOf(makeCases)).toEqual([]);
  });

  it('skips the cases that hold or fail a read if it reads in a transaction', async () => {
    const makeCases = () =>
      fencedTraceBufferContract({ ...omit(fencedAdapter(), 'fenceRunPark'), fenceForm: 'in-transaction' });
    expect(makeCases()).toHaveLength(74);
    expect(makeCases().filter(({ name }) => name.startsWith('SKIPPED — an in-transaction'))).toHaveLength(26);
    expect(await failuresOf(makeCases)).toEqual([]);
  });

  it('skips the cases of capabilities that it does not declare', async () => {
    const plain = () => ({ traceCapabilities: undefined, sealFenced: undefined, listSealedForRun: undefined });
    const makeCases = () => fencedTraceBufferContract(fencedAdapter((reader) => traceStoreWith(plain, reader)));
    expect(skipped(makeCases()).map(({ law }) => law)).toEqual(expect.arrayContaining(['SEAL', 'CARRIAGE_ROUND_TRIP']));
    expect(await failuresOf(makeCases)).toEqual([]);
  });
});

describe('a failure', () => {
  it('names the law and the case, and says what was expected and what the store did', async () => {
    const store = runStoreWith({ persist: (run) => omit(run, 'terminal_reason') });
    const failing = settlementContract(settlementAdapter(store)).find(({ law }) => law === 'COMPLETE_SEAL_PHASE');
    await expect(failing.run()).rejects.toMatchObject({
      message:
        'COMPLETE_SEAL_PHASE: [Mine] the last step completes the run, with its phase, reason and seal\n' +
        "Expected terminal_reason in the stored run to be 'Workflow completed.', but the store gave nothing.",
      expected: { terminal_reason: 'Workflow completed.' },
      actual: { terminal_reason: undefined },
    });
  });

  it('names the function that hangs, even under fake timers', async ({ onTestFinished }) => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const store = runStoreWith({ wrap: () => ({ claimStep: () => new Promise(() => {}) }) });
    const makeCases = () => runStoreFidelityContract({ ...fidelityAdapter(store), timeoutMs: 20 });
    expect(await failuresOf(makeCases, 'CLAIM_SINGLE_OWNER')).toEqual([
      'CLAIM_SINGLE_OWNER: of two claims of one step made at the same time, exactly one succeeds, and no stale update undoes it\n' +
        "Expected an answer within 20 ms (the adapter's timeoutMs), but claimStep did not return.",
    ]);
  });

  it('by time-out lets go of the read that the case was holding', async () => {
    const adapter = fencedAdapter((reader) => traceStoreWith(TRACE_FAULTS.PER_KEY_INDEPENDENCE[2], reader));
    const stuck = fencedTraceBufferContract({ ...adapter, timeoutMs: 20 }).find(
      ({ law }) => law === 'PER_KEY_INDEPENDENCE',
    );
    await expect(stuck.run()).rejects.toThrow('did not return');
    await expect(adapter.store.append('later', 'work', [{ event: 'one' }])).resolves.toMatchObject({ buffer_count: 1 });
  });

  it('comes from a store that hands out the records that it keeps', async () => {
    const leaky = () => runStoreWith({ wrap: (_correct, { runs }) => ({ get: async (id) => runs.get(id) }) });
    const failures = await failuresOf(() => settlementContract(settlementAdapter(leaky())), 'CS_PURITY');
    expect(failures).toEqual([expect.stringContaining("gave 'changed by the caller'")]);
  });

  it('does not come from a store that is frozen, or that reorders keys', async () => {
    const reversed = (_key, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
    const store = () => Object.freeze(runStoreWith({ persist: (run) => JSON.parse(JSON.stringify(run), reversed) }));
    expect(await failuresOf(() => settlementContract(settlementAdapter(store())))).toEqual([]);
  });

  it('comes from storeReleaseLineLaw when the call is not refused', async () => {
    const store = new InMemoryStore();
    await expect(storeReleaseLineLaw(store, () => store.list())).rejects.toThrow('to reject, but it resolved to []');
  });
});

describe('a run source', () => {
  it('gives copies, counts reads, and throws for a run that was removed', async () => {
    const source = createFenceRunSource();
    source.control.put(fenceTestRun('r1'));
    (await source.reader.get('r1')).failed_steps.push('work');
    expect(source.control.readCount('r1')).toBe(1);
    expect(await source.reader.get('r1')).toStrictEqual({
      id: 'r1',
      workflow_id: 'fenced-tck-workflow',
      workflow_version: 1,
      completed_steps: [],
      in_progress_steps: [],
      failed_steps: [],
      skipped_steps: [],
      run_phase: 'running',
      version: 1,
      params: {},
      evidence: [],
      created_at: '2026-01-01T00:00:00.000Z',
      updated_at: '2026-01-01T00:00:00.000Z',
      terminal_state: false,
    });
    source.control.remove('r1');
    await expect(source.reader.get('r1')).rejects.toMatchObject({
      code: 'STATE_RUN_NOT_FOUND',
      message: 'Run not found: r1',
    });
  });

  it('gives a parked read the run as it was when the read began', async () => {
    const { control, park, reader } = createFenceRunSource();
    control.put(fenceTestRun('r1'));
    const parked = park.parkNextRead('r1');
    const read = reader.get('r1');
    await parked.entered;
    control.put(fenceTestRun('r1', { terminal: true }));
    parked.release();
    expect((await read).run_phase).toBe('running');
    expect((await reader.get('r1')).run_phase).toBe('completed');
  });
});
