import { COMPLETED_REASON } from '../engine/run-phase.js';
import type { Attributed, RunRecord } from '../engine/run-record.js';
import type { PersistedRunRecordField, RunStore } from '../engine/run-store.js';
import { own } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { assertWired, type ContractAdapter, type ContractCase, type Rule, toCases } from './contract-case.js';
import { expectFields, expectRejection, expectSame, expectThat, WiringGap } from './expect.js';
import { RUN_STORE_RELEASE_LINE_RULE } from './release-line-law.js';
import { CLAIMANT, DEFAULTED, EARLY, sampleEvidence } from './samples.js';

export const RUN_STORE_FIDELITY_LAWS = [
  'FIDELITY_HONESTY',
  'SEALED_BY_ROUNDTRIP',
  'CLAIM_SINGLE_OWNER',
  'CLAIM_NAMES_HOLDER',
  'EVIDENCE_KEEPS_DRIVER_AND_PROOF',
  'STORE_RELEASE_LINE_TRUE',
] as const;

export type RunStoreFidelityLaw = (typeof RUN_STORE_FIDELITY_LAWS)[number];
export type RunStoreFidelityContractCase = ContractCase<RunStoreFidelityLaw>;

export interface RunStoreFidelityContractAdapter extends ContractAdapter<RunStore> {
  /** A workflow with one step that can run at once. */
  definition: WorkflowDefinition;
  stepName: string;
}

/** The cases for any run store: it keeps what it says it keeps, and gives each step one owner. */
export function runStoreFidelityContract(adapter: RunStoreFidelityContractAdapter): RunStoreFidelityContractCase[] {
  assertWired('runStoreFidelityContract', adapter, { store: 'object', definition: 'object', stepName: 'string' });
  const { store, definition, stepName } = adapter;
  if (!own(definition.steps, stepName)) {
    const gap = `runStoreFidelityContract: adapter.definition has no step '${stepName}'`;
    throw new WiringGap(gap, 'Pass the name of a step that can run at once as stepName.');
  }
  const declared = new Set(store.persistedRunRecordFields);
  const rules = [
    ...FIELD_RULES.filter(({ field }) => declared.has(field)),
    SINGLE_OWNER_RULE,
    ...(store.persistsClaims === true ? HOLDER_RULES : [SKIPPED_HOLDER_RULE]),
    ...OTHER_RULES,
  ];
  return toCases(rules, { adapter, bench: (watched) => ({ store: watched, definition, stepName }) });
}

type Bench = Omit<RunStoreFidelityContractAdapter, 'timeoutMs'>;
type FidelityRule = Rule<RunStoreFidelityLaw, Bench>;

const SAMPLES: Required<Pick<RunRecord, Exclude<PersistedRunRecordField, 'sealed_by'>>> = {
  capability_blocks: {
    fetch: { requirement: { kind: 'adapter', name: 'orders' }, code: 'ENGINE_ADAPTER_NOT_REGISTERED', at: EARLY },
  },
  workflow_context_snapshots: {
    policy: { source_path: '/flow/policy.md', content: '# Café\n"Quoted"\n', content_hash: 'c0ffee', loaded_at: EARLY },
  },
  extension_identity: [{ captured_at: EARLY, modules: [{ declared: './handlers.js', hash: 'decade' }] }],
  validation_rejections: { draft: 2, review: 0 },
  defaulted_steps: ['review', 'draft'],
  settled: {
    draft: { token: null, outcome: 'complete' },
    review: { token: 'gate-1', outcome: 'gate', choice: 'approve', resolved_by: 'timeout' },
  },
  finalizer_ledger: {
    notify: { status: 'completed', rank: 0, lease_token: 'lease-1', lease_deadline: EARLY },
    clean_up: { status: 'pending', rank: 1 },
  },
};

const FIELD_RULES: (FidelityRule & { field: PersistedRunRecordField })[] = [
  ...Object.entries(SAMPLES).map(([field, value]) => ({
    field: field as PersistedRunRecordField,
    law: 'FIDELITY_HONESTY' as const,
    name: `the declared field '${field}' comes back unchanged after a create, an update and a read`,
    check: (bench: Bench) => expectRoundTrip(bench, { [field]: value }),
  })),
  {
    field: 'sealed_by',
    law: 'SEALED_BY_ROUNDTRIP',
    name: 'the record of how a run ended comes back with its arm and its step',
    check: (bench) =>
      expectRoundTrip(
        bench,
        { sealed_by: { arm: 'complete', step: bench.stepName } },
        { terminal_state: true, terminal_reason: COMPLETED_REASON },
      ),
  },
];

const SINGLE_OWNER_RULE: FidelityRule = {
  law: 'CLAIM_SINGLE_OWNER',
  name: 'of two claims of one step made at the same time, exactly one succeeds, and no stale update undoes it',
  async check(bench) {
    const { store, stepName, definition } = bench;
    const unclaimed = await createRun(bench);
    const { id } = unclaimed;
    const claims = [store.claimStep(id, stepName, definition), store.claimStep(id, stepName, definition)];
    await expectOneWinner('claim', claims, 'STATE_STEP_ALREADY_CLAIMED');
    await expectRejection('an update of the run as it was before', store.update(unclaimed), 'STATE_SNAPSHOT_MISMATCH');
    const claimed = await store.get(id);
    expectFields('the stored run', claimed, { in_progress_steps: [stepName] });
    const updates = [store.update({ ...claimed }), store.update({ ...claimed })];
    await expectOneWinner('update', updates, 'STATE_SNAPSHOT_MISMATCH');
  },
};

const HOLDER_RULES: FidelityRule[] = [
  {
    law: 'CLAIM_NAMES_HOLDER',
    name: 'a claim made with a name reads back with that holder, and a since within the call',
    check: (bench) => expectHolder(bench, CLAIMANT),
  },
  {
    law: 'CLAIM_NAMES_HOLDER',
    name: 'a claim made without a name reads back with a since and no holder',
    check: (bench) => expectHolder(bench, undefined),
  },
];

const SKIPPED_HOLDER_RULE: FidelityRule = {
  law: 'CLAIM_NAMES_HOLDER',
  name: "SKIPPED — store does not declare 'persistsClaims': claim holder round-trip",
  check() {},
};

const OTHER_RULES: FidelityRule[] = [
  {
    law: 'EVIDENCE_KEEPS_DRIVER_AND_PROOF',
    name: "an entry's driven_by and a gate answer's claim_proof come back unchanged",
    check: (bench) =>
      expectRoundTrip(bench, {
        evidence: [
          sampleEvidence(bench.stepName, { driven_by: CLAIMANT, diagnostics: DEFAULTED }),
          sampleEvidence(bench.stepName, {
            kind: 'gate_response',
            responded_by: 'operator',
            gate_message: 'Go on?',
            claim_proof: { proof: 'unverifiable', cause: 'no_claim' },
          }),
        ],
      }),
  },
  RUN_STORE_RELEASE_LINE_RULE,
];

async function createRun({ store, definition }: Bench): Promise<RunRecord> {
  return (await store.create({ workflowId: definition.id, workflowVersion: definition.version, params: {} })).run;
}

async function expectOneWinner(call: string, racers: Promise<unknown>[], code: string): Promise<void> {
  const winners = (await Promise.allSettled(racers)).filter(({ status }) => status === 'fulfilled');
  expectSame(`the number of simultaneous ${call}s that succeeded`, winners.length, 1);
  await expectRejection(`the losing ${call}`, Promise.all(racers), code);
}

async function expectRoundTrip(bench: Bench, fields: Partial<RunRecord>, alongside?: Partial<RunRecord>) {
  const run = await createRun(bench);
  await bench.store.update({ ...run, ...alongside, ...structuredClone(fields) });
  expectFields('the run read back', await bench.store.get(run.id), fields);
}

async function expectHolder(bench: Bench, claimant: Attributed | undefined): Promise<void> {
  const { store, stepName, definition } = bench;
  const { id } = await createRun(bench);
  const before = Date.now();
  const claimed = await store.claimStep(id, stepName, definition, structuredClone(claimant));
  const after = Date.now();
  const claim = own((await store.get(id)).claims, stepName);
  expectThat(claim !== undefined, `a claim on '${stepName}'`, claim);
  if (claimant) expectFields('the claim', claim, { holder: claimant });
  else expectThat(!('holder' in claim), 'the claim to have no holder key', claim);
  const since = Date.parse(claim.since ?? '');
  expectThat(since >= before && since <= after, "the claim's since to be a time during the call", claim.since);
  expectSame('the claim read back', claim, own(claimed.claims, stepName));
}
