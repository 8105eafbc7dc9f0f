import { assertWired, toCases } from '../contract-case.js';
import { WiringGap } from '../expect.js';
import type { SettlementContractAdapter, SettlementContractCase } from './adapter.js';
import { SettlementBench, type SettlementNeed } from './bench.js';
import { EXPIRY_RULES } from './expiry-laws.js';
import { FINALIZER_RULES } from './finalizer-laws.js';
import { GATE_RULES } from './gate-laws.js';
import { GUARD_RULES } from './guard-laws.js';
import { PROOF_RULES } from './proof-laws.js';
import { REFUSAL_SWEEP_RULES } from './refusal-sweep.js';
import { SEAL_RULES } from './seal-laws.js';
import { STEP_RULES } from './step-laws.js';

const RULES = [
  ...STEP_RULES,
  ...REFUSAL_SWEEP_RULES,
  ...FINALIZER_RULES,
  ...GATE_RULES,
  ...EXPIRY_RULES,
  ...PROOF_RULES,
  ...GUARD_RULES,
  ...SEAL_RULES,
];
const UNSEEDED_RULES = RULES.filter(({ seeded }) => !seeded);
const FIXTURE_FUNCTIONS = ['minimalDefinition', 'withFinalizer', 'withGuard'] as const;

/** The cases for a run store with `settleStep`. A mis-wired adapter gets one case, which fails and says what to do. */
export function settlementContract(adapter: SettlementContractAdapter): SettlementContractCase[] {
  assertWired('settlementContract', adapter, { store: 'object', storeName: 'string' });
  const { store, settlementFixture: fixture } = adapter;
  const label = `[${adapter.storeName}] `;

  if (!store.settleStep) {
    if (!store.stampSeal) return [];
    const fix = 'Pass a store that has settleStep too: the stamp cases run beside the settlement cases.';
    return [failingCase(label, 'adapter.store declares stampSeal, but not settleStep', fix)];
  }
  const missing = FIXTURE_FUNCTIONS.find((name) => typeof fixture?.[name] !== 'function');
  if (!fixture || missing) {
    const gap = `adapter.store declares settleStep, but adapter.settlementFixture${fixture ? `.${missing}` : ''} is undefined`;
    const fix = "Pass 'defaultSettlementFixture' from this module (or your own, if the store checks workflow ids).";
    return [failingCase(label, gap, fix)];
  }
  return toCases(adapter.seedLegacyTerminal ? RULES : UNSEEDED_RULES, {
    adapter,
    label,
    bench: (watched) => new SettlementBench(watched, adapter, fixture),
    whyUnmet: (need) => whyUnmet(adapter, need),
  });
}

function failingCase(label: string, gap: string, fix: string): SettlementContractCase {
  return {
    law: 'ADAPTER_WIRING',
    name: `${label}the adapter gives the contract all that the store calls for`,
    run: () => Promise.reject(new WiringGap(`${label}settlementContract: ${gap}`, fix)),
  };
}

function whyUnmet({ store }: SettlementContractAdapter, need: SettlementNeed): string | undefined {
  switch (need) {
    case 'claims':
      return store.persistsClaims === true ? undefined : "store does not declare 'persistsClaims'";
    case 'no claims':
      return store.persistsClaims === true ? "store declares 'persistsClaims'" : undefined;
    case 'stampSeal':
      return store.stampSeal ? undefined : 'store has no stampSeal';
  }
}
