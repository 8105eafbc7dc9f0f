// Stores near the line: right ones that look odd, and wrong ones that look right.
import { setImmediate } from 'node:timers/promises';
import { expect, it } from 'vitest';
import {
  assertRunVersion,
  fencedTraceBufferContract,
  InMemoryStore,
  runStoreFidelityContract,
  settlementContract,
} from '../../src/index.js';
import { failuresOf, fencedAdapter, fidelityAdapter, settlementAdapter } from './adapters.js';
import { dropping, droppingFromEach, given, replacing, storing } from './faults/mistakes.js';
import { omit, runStoreWith } from './faults/run-store.js';
import { traceStoreWith } from './faults/trace-faults.js';

const runCases = (store) => [
  ...runStoreFidelityContract(fidelityAdapter(store)),
  ...settlementContract(settlementAdapter(store)),
];

const keysReversed = (_key, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;

it.each([
  [
    'keeps JSON with its keys in another order',
    () => runStoreWith({ persist: (run) => JSON.parse(JSON.stringify(run, keysReversed)) }),
  ],
  ['has no place for claims', () => runStoreWith({ persistsClaims: false, ...dropping('claims') })],
  ['keeps claims without promising to', () => Object.assign(new InMemoryStore(), { persistsClaims: false })],
])('a store that %s passes', async (_name, build) => {
  expect(await failuresOf(() => runCases(build()))).toEqual([]);
});

const withoutNow = (kind) => given(({ delta, options }) => delta.kind === kind && { options: omit(options, 'now') });

it.each([
  [
    'CLAIM_SINGLE_OWNER',
    'updates at any version',
    replacing('update', async ({ read, write }, run) => write(read(run.id), run)),
  ],
  [
    'CLAIM_SINGLE_OWNER',
    'updates without a lock',
    replacing('update', async ({ read, write }, run) => {
      const stored = read(run.id);
      assertRunVersion(stored, run.version);
      await setImmediate();
      return write(stored, run);
    }),
  ],
  ['CLAIM_NAMES_HOLDER', "drops a claim's deadline", droppingFromEach('claims', 'deadline')],
  [
    'EVIDENCE_KEEPS_DRIVER_AND_PROOF',
    'drops diagnostics',
    storing('evidence', (entries) => entries.map((entry) => omit(entry, 'diagnostics'))),
  ],
  [
    'OWNERSHIP_REFUSAL',
    'gives every claim one token',
    replacing('claimStep', async ({ claimStep, write }, id, step, definition) =>
      claimStep(id, step, definition).then((run) =>
        write(run, { ...run, claims: { [step]: { deadline: null, token: step } } }),
      ),
    ),
  ],
  ...['completed_steps', 'failed_steps', 'skipped_steps'].map((list) => [
    'TRANSFORM_FIDELITY',
    `sorts ${list}`,
    storing(list, (steps) => steps.toSorted()),
  ]),
  ['RESULT_AS_APPLIED', 'drops the defaulted_steps that it declares', dropping('defaulted_steps')],
  [
    'RELEASE_IDEMPOTENT',
    'drops the capability block',
    given(({ delta }) => ({ delta: omit(delta, 'capabilityBlock') })),
  ],
  ['SELF_IMAGE_IDEMPOTENCE', 'leases by its own clock', withoutNow('lease_finalizer')],
  ['EXPIRE_ARM_MATRIX', 'judges an answer by its own clock', withoutNow('settle_gate')],
  ['MARK_MEMBERSHIP', "drops a finalizer's evidence", storing('evidence', (entries) => entries.slice(0, 1))],
  ['GATE_OPEN_IDEMPOTENT', "drops a gate's message", storing('pending_gate', (gate) => omit(gate, 'resolved_message'))],
  [
    'STAMP_REFUSES_ON_VERSION_MOVE',
    'takes a later version',
    replacing('stampSeal', ({ stampSeal, read }, id, seal, version) =>
      stampSeal(id, seal, Math.min(version, read(id).version)),
    ),
  ],
])('%s catches a store that %s', async (law, _mistake, fault) => {
  expect(await failuresOf(() => runCases(runStoreWith(fault)), law)).not.toEqual([]);
});

/** Replaces one function with the correct one followed by `change`. */
const after = (name, change) => (store) => ({ [name]: (...args) => store[name](...args).then(change) });

it.each([
  [
    'FENCE_DATA',
    'deletes every step of the run',
    (store) => ({
      deleteFenced: async (runId, ...rest) => {
        const count = await store.deleteFenced(runId, ...rest);
        await store.deleteAllForRun(runId);
        return count;
      },
    }),
  ],
  [
    'FENCE_DATA',
    'sweeps only the first step',
    (store) => ({
      deleteAllForRunFenced: (runId, fence) => store.deleteFenced(runId, 'work', fence),
    }),
  ],
  [
    'FENCE_REFUSES',
    'wraps a failed read in a seal',
    (store) => ({
      sealFenced: (...args) => store.sealFenced(...args).catch(({ message }) => Promise.reject(new Error(message))),
    }),
  ],
  ['SEAL', 'counts nothing in a fenced sweep', after('deleteAllForRunFenced', () => ({ bytes_deleted: 0 }))],
  [
    'SEAL_BUDGET',
    'numbers every artifact 0',
    after('listSealedForRun', (all) => all.map((each) => ({ ...each, seq: 0 }))),
  ],
  [
    'CARRIAGE_ROUND_TRIP',
    'seals without nonces',
    after('listSealedForRun', (all) =>
      all.map((each) => ({ ...each, lines: each.lines.map((line) => omit(line, 'nonce')) })),
    ),
  ],
  [
    'VERBATIM',
    'reads entries without their data',
    after('read', (entries) => entries.map((entry) => omit(entry, 'data'))),
  ],
  ['VERBATIM', 'finds no step of a run', after('readAllForRun', () => ({}))],
  [
    'PER_WRITER_BUDGET',
    'drops a fenced append that does not fit',
    (store) => ({
      appendFenced: (...args) => store.appendFenced(...args).catch(() => ({})),
    }),
  ],
])('%s catches a trace store that %s', async (law, _mistake, fault) => {
  const cases = () => fencedTraceBufferContract(fencedAdapter((reader) => traceStoreWith(fault, reader)));
  expect(await failuresOf(cases, law)).not.toEqual([]);
});
