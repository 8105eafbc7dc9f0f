import { describe, expect, it } from 'vitest';
import {
  ARTIFACT_STORE_LAWS,
  FENCED_TRACE_BUFFER_LAWS,
  fencedTraceBufferContract,
  perRunArtifactStoreContract,
  RUN_STORE_FIDELITY_LAWS,
  runStoreFidelityContract,
  SETTLEMENT_LAWS,
  settlementContract,
} from '../../src/index.js';
import { artifactAdapter, failuresOf, fencedAdapter, fidelityAdapter, settlementAdapter } from './adapters.js';
import { ARTIFACT_FAULTS } from './faults/artifact-faults.js';
import { FIDELITY_FAULTS } from './faults/fidelity-faults.js';
import { runStoreWith } from './faults/run-store.js';
import { SETTLEMENT_FAULTS } from './faults/settlement-faults.js';
import { TRACE_FAULTS, traceStoreWith } from './faults/trace-faults.js';

const fidelity = (fault) => runStoreFidelityContract(fidelityAdapter(runStoreWith(fault)));
const settlement = (fault) => settlementContract(settlementAdapter(runStoreWith(fault)));
const artifact = (Store) => perRunArtifactStoreContract(artifactAdapter(Store));
const fenced = (fault = () => ({})) =>
  fencedTraceBufferContract({ ...fencedAdapter((reader) => traceStoreWith(fault, reader)), timeoutMs: 1000 });

describe.each([
  ['fidelity', fidelity, RUN_STORE_FIDELITY_LAWS, FIDELITY_FAULTS],
  ['settlement', settlement, SETTLEMENT_LAWS, SETTLEMENT_FAULTS],
  ['artifact', artifact, ARTIFACT_STORE_LAWS, ARTIFACT_FAULTS],
  ['fenced', fenced, FENCED_TRACE_BUFFER_LAWS, TRACE_FAULTS],
])('the %s contract', (_name, casesWith, laws, faults) => {
  it('has a faulty store for every law', () => {
    expect(Object.keys(faults)).toEqual(laws);
  });

  it('passes the same store without a fault', async () => {
    expect(await failuresOf(() => casesWith())).toEqual([]);
  });

  for (const [law, [mistake, complaint, fault]] of Object.entries(faults)) {
    it(`${law} catches a store that ${mistake}`, async () => {
      expect((await failuresOf(() => casesWith(fault), law)).join('\n')).toContain(complaint);
    });
  }
});
