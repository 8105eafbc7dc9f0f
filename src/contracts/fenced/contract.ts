import { assertWired, toCases } from '../contract-case.js';
import { show, WiringGap } from '../expect.js';
import type { FencedTraceBufferContractAdapter, FencedTraceBufferContractCase } from './adapter.js';
import { FencedBench, type FencedNeed } from './bench.js';
import { FENCE_DATA_RULES } from './fence-data-laws.js';
import { LOCKING_RULES } from './locking-laws.js';
import { REFUSAL_RULES } from './refusal-laws.js';
import { SEAL_RULES } from './seal-laws.js';
import { STRUCTURE_RULES } from './structure-laws.js';
import { WRITER_RULES } from './writer-laws.js';

const CONTRACT = 'fencedTraceBufferContract';
const RULES = [
  ...STRUCTURE_RULES,
  ...REFUSAL_RULES,
  ...FENCE_DATA_RULES,
  ...LOCKING_RULES,
  ...SEAL_RULES,
  ...WRITER_RULES,
];

/** The cases for a trace buffer store. One that cannot apply stays in the list, named `SKIPPED — <reason>: <name>`. */
export function fencedTraceBufferContract(adapter: FencedTraceBufferContractAdapter): FencedTraceBufferContractCase[] {
  assertWired(CONTRACT, adapter, { store: 'object', fenceRuns: 'object', makeKey: 'function' });
  if (adapter.fenceForm === 'injected-reader') {
    assertWired(CONTRACT, adapter, { fenceRunPark: 'object' });
  } else if (adapter.fenceForm !== 'in-transaction') {
    const fix = "Pass 'injected-reader' or 'in-transaction'.";
    throw new WiringGap(`${CONTRACT}: adapter.fenceForm is ${show(adapter.fenceForm)}`, fix);
  }
  return toCases(RULES, {
    adapter,
    bench: (store, watchdog) => new FencedBench(store, adapter, watchdog),
    whyUnmet: (need) => whyUnmet(adapter, need),
  });
}

function whyUnmet(adapter: FencedTraceBufferContractAdapter, need: FencedNeed): string | undefined {
  switch (need) {
    case 'fenced':
      return adapter.store.appendFenced ? undefined : 'store has no fenced functions';
    case 'park':
      return adapter.fenceForm === 'injected-reader' ? undefined : 'an in-transaction read cannot be held or failed';
    case 'seal':
    case 'writer_nonce_carriage':
      return adapter.store.traceCapabilities?.has(need) ? undefined : `store does not declare '${need}'`;
    case 'bytesOracle':
    case 'rawWalAccess':
      return adapter[need] ? undefined : `adapter has no '${need}'`;
  }
}
