import { isWorkflowError } from '../engine/workflow-error.js';
import type { PerRunArtifactStore } from '../stores/artifact-store.js';
import { assertWired, type ContractAdapter, type ContractCase, type Rule, toCases } from './contract-case.js';
import { expectFields, expectRejection, expectThat, showError, violation } from './expect.js';
import { storeReleaseLineLaw } from './release-line-law.js';

export const ARTIFACT_STORE_LAWS = [
  'L1_ABSENCE_RESOLVES',
  'L2_IDEMPOTENT',
  'L3_FAILURE_REJECTS',
  'L4_TYPED_REJECTION',
  'L5_REPORT_SHAPE',
  'L6_PREVIEW_EQUALS_RECEIPT',
  'STORE_RELEASE_LINE_TRUE',
] as const;

export type ArtifactStoreLaw = (typeof ARTIFACT_STORE_LAWS)[number];
export type ArtifactStoreContractCase = ContractCase<ArtifactStoreLaw>;

export interface PerRunArtifactStoreContractAdapter extends ContractAdapter<PerRunArtifactStore> {
  /** A run that the store holds something for, put there before the case runs. */
  runIdWithArtifact: string;
  runIdAbsent: string;
  /** Makes what the store holds for the run unreachable, so that deleting it fails. */
  injectFailure(runId: string): unknown;
  /** Puts back what the store holds for `runIdWithArtifact`. */
  reseed(runId: string): unknown;
}

/** The cases for a store that keeps data for each run. Build a new adapter for each: they damage what they are given. */
export function perRunArtifactStoreContract(adapter: PerRunArtifactStoreContractAdapter): ArtifactStoreContractCase[] {
  assertWired('perRunArtifactStoreContract', adapter, {
    store: 'object',
    runIdWithArtifact: 'string',
    runIdAbsent: 'string',
    injectFailure: 'function',
    reseed: 'function',
  });
  const { runIdWithArtifact: seeded, runIdAbsent: absent } = adapter;
  const bench = (store: PerRunArtifactStore): Bench => ({
    store,
    seeded,
    absent,
    reseed: () => adapter.reseed(seeded),
    breakArtifact: () => adapter.injectFailure(seeded),
  });
  return toCases(RULES, { adapter, bench });
}

interface Bench {
  store: PerRunArtifactStore;
  seeded: string;
  absent: string;
  reseed(): unknown;
  breakArtifact(): unknown;
}

const RULES: Rule<ArtifactStoreLaw, Bench>[] = [
  {
    law: 'L1_ABSENCE_RESOLVES',
    name: 'deleteAllForRun resolves (never rejects) for a run that owns no artifact',
    async check({ store, absent }) {
      await store.deleteAllForRun(absent);
    },
  },
  {
    law: 'L2_IDEMPOTENT',
    name: 'deleteAllForRun is idempotent — a second call after a successful delete still resolves',
    async check({ store, seeded }) {
      await store.deleteAllForRun(seeded);
      expectFields('the second delete', await store.deleteAllForRun(seeded), { bytes_deleted: 0 });
    },
  },
  {
    law: 'L3_FAILURE_REJECTS',
    name: 'deleteAllForRun rejects when the artifact exists but is genuinely unreachable (non-ENOENT)',
    async check(bench) {
      await failedDelete(bench);
    },
  },
  {
    law: 'L4_TYPED_REJECTION',
    name: 'the L3 rejection is a WorkflowError carrying a code and details.failures',
    async check(bench) {
      const error = await failedDelete(bench);
      if (!isWorkflowError(error)) throw violation('a WorkflowError', `the store threw ${showError(error)}`, error);
      expectThat(error.code !== '', 'the error to have a code', error.code);
      const failures = error.details?.failures;
      expectThat(Array.isArray(failures) && failures.length > 0, 'details.failures to list the artifact', failures);
    },
  },
  {
    law: 'L5_REPORT_SHAPE',
    name: 'both methods report zero for an absent run, and a positive figure for a seeded one',
    async check({ store, seeded, absent, reseed }) {
      expectFields('the stat of an absent run', await store.statAllForRun(absent), { bytes: 0 });
      expectFields('the delete of an absent run', await store.deleteAllForRun(absent), { bytes_deleted: 0 });
      await reseed();
      expectPositive('bytes', (await store.statAllForRun(seeded))?.bytes);
      expectPositive('bytes_deleted', (await store.deleteAllForRun(seeded))?.bytes_deleted);
    },
  },
  {
    law: 'L6_PREVIEW_EQUALS_RECEIPT',
    name: 'on an unchanged run, statAllForRun equals the bytes a subsequent delete reports',
    async check({ store, seeded, reseed }) {
      await reseed();
      const { bytes } = await store.statAllForRun(seeded);
      expectFields('the delete that follows the stat', await store.deleteAllForRun(seeded), { bytes_deleted: bytes });
      expectFields('the stat after the delete', await store.statAllForRun(seeded), { bytes: 0 });
    },
  },
  {
    law: 'STORE_RELEASE_LINE_TRUE',
    name: 'the store’s declared release line is the line of its own refusal (the L4 injected failure)',
    async check({ store, seeded, breakArtifact }) {
      await breakArtifact();
      await storeReleaseLineLaw(store, () => store.deleteAllForRun(seeded));
    },
  },
];

async function failedDelete({ store, seeded, breakArtifact }: Bench): Promise<unknown> {
  await breakArtifact();
  return expectRejection('deleteAllForRun of an unreachable artifact', store.deleteAllForRun(seeded));
}

function expectPositive(field: string, value: unknown): void {
  expectThat(typeof value === 'number' && value > 0, `${field} of a seeded run to be a number above 0`, value);
}
