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
import { artifactAdapter, fencedAdapter, fidelityAdapter, settlementAdapter } from './adapters.js';

describe.each([
  ['fidelity', () => runStoreFidelityContract(fidelityAdapter()), RUN_STORE_FIDELITY_LAWS, 6, 13],
  ['settlement', () => settlementContract(settlementAdapter()), SETTLEMENT_LAWS, 56, 146],
  ['artifact', () => perRunArtifactStoreContract(artifactAdapter()), ARTIFACT_STORE_LAWS, 7, 7],
  ['fenced', () => fencedTraceBufferContract(fencedAdapter()), FENCED_TRACE_BUFFER_LAWS, 12, 74],
])('the %s contract on the shipped store', (_name, makeCases, laws, lawCount, caseCount) => {
  it(`has ${lawCount} laws and ${caseCount} cases, each with its own name`, () => {
    expect(laws).toHaveLength(lawCount);
    expect(makeCases()).toHaveLength(caseCount);
    expect(new Set(makeCases().map(({ name }) => name)).size).toBe(caseCount);
    expect(new Set(makeCases().map(({ law }) => law))).toEqual(new Set(laws.filter((law) => law !== 'ADAPTER_WIRING')));
  });

  for (const [index, { law, name }] of makeCases().entries()) {
    it(`${law}: ${name}`, () => makeCases()[index].run());
  }
});
