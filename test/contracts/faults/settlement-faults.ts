// For each law: the one thing that its store does wrong, what the failure must say, and that store.
import { setImmediate } from 'node:timers/promises';
import { applySettlement } from '../../../src/index.js';
import { mapValues } from '../../../src/support/values.js';
import {
  allowing,
  answering,
  dropping,
  droppingFromEach,
  given,
  mistaking,
  replacing,
  storing,
  triggering,
  writing,
} from './mistakes.js';
import { omit } from './run-store.js';

const MIXED = 'completed_with_failed_steps';

export const SETTLEMENT_FAULTS = {
  FRESH_APPLICATION: [
    'applies to a stale read',
    'completed_steps',
    replacing('settleStep', async ({ read, write }, id, delta, definition, options) => {
      const stale = read(id);
      await setImmediate();
      const result = applySettlement(stale, delta, definition, {
        ...options,
        cascadeGuards: true,
        storeKeepsClaims: true,
      });
      return result.applied ? { ...result, run: write(stale, result.run) } : result;
    }),
  ],
  CONDITIONAL_NOOP: [
    'writes on a no-op',
    'version in the stored run after a refusal',
    replacing('settleStep', async ({ settleStep, write }, ...args) => {
      const result = await settleStep(...args);
      if (result.reason === 'already_settled') write(result.run, result.run);
      return result;
    }),
  ],
  CONDITIONAL_NOOP_GRANDFATHERED: [
    'stores a null token as empty text',
    "gave 'already_settled_by_other'",
    storing('settled', (map) => mapValues(map, (entry) => ({ ...entry, token: entry.token ?? '' }))),
  ],
  OWNERSHIP_REFUSAL: [
    'puts the stored token in place of the given one',
    "refused with 'claim_lost', but the store applied it",
    given(({ run, delta }) => ({
      delta: { ...delta, claimToken: run.claims?.[delta.step]?.token ?? delta.claimToken },
    })),
  ],
  LEDGER_MINT_ATOMICITY: [
    'writes the ledger separately',
    'writes for one settle_step to be 1, but the store gave 2',
    replacing('settleStep', async ({ settleStep, write }, ...args) => {
      const result = await settleStep(...args);
      return result.transitioned && result.run.finalizer_ledger
        ? { ...result, run: write(result.run, result.run) }
        : result;
    }),
  ],
  DRAIN_MARK_DEDUP: [
    'clears the lease on a mark',
    "gave 'ledger_not_pending'",
    storing('finalizer_ledger', (ledger) =>
      mapValues(ledger, (entry) => (entry.status === 'pending' ? entry : omit(entry, 'lease_token'))),
    ),
  ],
  TERMINAL_REFUSAL: [
    'checks the claim first',
    "gave 'claim_lost'",
    answering(
      ({ reason }, { run, delta }) =>
        reason === 'run_terminal' && delta.step && !run.claims?.[delta.step] && { reason: 'claim_lost' },
    ),
  ],
  TERMINAL_STATE_ONLY: [
    'takes a marker for an ending',
    "refused it with 'run_terminal'",
    given(({ run }) => (run.abandoned_at || run.aborted_at) && { run: { ...run, terminal_state: true } }),
  ],
  CS_PURITY: [
    'changes the delta that it is given',
    'settleStep to resolve, but it rejected with TypeError',
    given(({ delta }) => ({ delta: Object.assign(delta, { received: true }) })),
  ],
  NEVER_DOWNGRADE: [
    'rebuilds the ledger at an ending',
    "finalizer_ledger.fin.status in the stored run to be 'completed'",
    given(({ run, delta }) => delta.kind === 'settle_step' && { run: omit(run, 'finalizer_ledger') }),
  ],
  SETTLE_OUTCOME_INTEGRITY: [
    'finds repeats by the token alone',
    "gave 'already_settled'",
    mistaking('settled_outcome_divergence', 'already_settled'),
  ],
  SETTLED_ORPHAN_OVERWRITE: [
    'trusts settled without the lists',
    "refused it with 'already_settled_by_other'",
    answering(
      ({ applied }, { run, delta }) =>
        applied && run.settled?.[delta.step] && { applied: false, reason: 'already_settled_by_other' },
    ),
  ],
  TRANSFORM_FIDELITY: ['ignores now', 'started_at', given(({ options }) => ({ options: omit(options, 'now') }))],
  RESULT_AS_APPLIED: [
    'returns a lossy second read',
    "defaulted_steps in the result's run",
    {
      ...dropping('defaulted_steps'),
      ...replacing('settleStep', async ({ settleStep, read }, id, ...rest) => ({
        ...(await settleStep(id, ...rest)),
        run: read(id),
      })),
    },
  ],
  MARK_MEMBERSHIP: [
    'marks in the ledger only',
    'completed_steps[1]',
    writing(
      (next, { run, delta }) => delta.kind === 'mark_finalizer' && { ...run, finalizer_ledger: next.finalizer_ledger },
    ),
  ],
  REFUSAL_SWEEP: [
    'throws its refusals',
    'settleStep to resolve, but it rejected with Error (rank_blocked)',
    replacing('settleStep', async ({ settleStep }, ...args) => {
      const result = await settleStep(...args);
      if (!result.applied) throw new Error(result.reason);
      return result;
    }),
  ],
  MINT_FRESH: [
    'clears the ledger when a run reopens',
    'finalizer_ledger.on_fail in the stored run',
    storing('finalizer_ledger', (ledger, run, stored) => (stored.terminal_state && !run.terminal_state ? {} : ledger)),
  ],
  SELF_IMAGE_IDEMPOTENCE: [
    'drops lease_deadline',
    "refused with 'already_leased', but the store applied it",
    droppingFromEach('finalizer_ledger', 'lease_deadline'),
  ],
  TERMINAL_GATE_EXCLUSION: [
    'merges each write into the stored record',
    'pending_gate in the stored run to be nothing',
    { persist: (run, stored) => ({ ...stored, ...run }) },
  ],
  COMPLETE_SEAL_PHASE: ['drops the reason', "to be 'Workflow completed.'", dropping('terminal_reason')],
  WHEN_ROUTED_TERMINALIZATION: [
    'loses skips that were propagated',
    'skipped_steps[0]',
    storing('skipped_steps', (steps, run) => steps.filter((step) => run.skip_details?.[step]?.kind !== 'when_false')),
  ],
  G1_GATE_COEXISTENCE: [
    'clears the gate when any step settles',
    'pending_gate in the stored run',
    writing((_next, { delta }) => delta.kind === 'settle_step' && { pending_gate: undefined }),
  ],
  GATE_OPEN_IDEMPOTENT: [
    'overwrites the open gate',
    "refused with 'already_open', but the store applied it",
    given(({ run, delta }) => delta.kind === 'open_gate' && { run: omit(run, 'pending_gate') }),
  ],
  GATE_RESOLUTION_CONFLICT: ['drops the recorded choice', 'winningChoice', droppingFromEach('settled', 'choice')],
  GATE_MISMATCH: [
    'answers whichever gate is open',
    "refused with 'gate_mismatch', but the store applied it",
    given(
      ({ run, delta }) =>
        delta.kind === 'settle_gate' && { delta: { ...delta, gateId: run.pending_gate?.gate_id ?? delta.gateId } },
    ),
  ],
  GUARD_OUTCOME_DIVERGENCE: ['drops skip_details', "gave 'settled_outcome_divergence'", dropping('skip_details')],
  GUARD_WAITS_ON_OPEN_GATE: [
    'lets a guard abort past the gate',
    "refused with 'gate_open_wait', but the store applied it",
    given(
      ({ run, delta }) =>
        delta.kind === 'settle_guard' && delta.outcome === 'abort' && { run: omit(run, 'pending_gate') },
    ),
  ],
  GUARD_PASS_COMPLETE_OUTCOME: [
    'never lets a guard end a run',
    'terminal_state',
    writing(
      ({ sealed_by }) => sealed_by?.arm === 'guard_pass_complete' && { terminal_state: false, sealed_by: undefined },
    ),
  ],
  GUARD_ABORT_CASCADE: [
    'makes up a reason',
    "gave 'Ended.'",
    writing((next) => next.terminal_state && { terminal_reason: next.terminal_reason ?? 'Ended.' }),
  ],
  GUARD_NO_ENTRY: [
    'writes an entry for every step that ended',
    'settled entry of the guard',
    writing(({ settled, completed_steps }) => ({
      settled: {
        ...Object.fromEntries(completed_steps.map((step) => [step, { token: null, outcome: 'complete' }])),
        ...settled,
      },
    })),
  ],
  GUARD_CASCADE_ONE_WRITE: [
    'leaves out cascadeGuards',
    "the result's guards",
    given(({ options }) => ({ options: omit(options, 'cascadeGuards') })),
  ],
  GUARD_CASCADE_TOTAL: [
    'reads guard conditions itself, and throws on a bad one',
    'rejected with TypeError',
    given(({ definition }) => {
      for (const step of Object.values(definition.steps)) step.abort_unless?.map((condition) => condition.trim());
    }),
  ],
  RELEASE_IDEMPOTENT: [
    'leaves the claim behind',
    'the stored claim on the step',
    writing((_next, { run, delta }) => delta.kind === 'release_step' && { claims: run.claims }),
  ],
  PHASE_IS_GENERATED: [
    "writes 'running' with each claim",
    "to be 'abandoned', but the store gave 'running'",
    storing('run_phase', (phase, run, stored) =>
      run.in_progress_steps.length > stored.in_progress_steps.length ? 'running' : phase,
    ),
  ],
  CWFS_FIRES_PER_ARM: [
    'fires the mixed trigger for steps only',
    'fin in the stored ledger',
    triggering((triggers, delta) => triggers.filter((each) => each !== MIXED || delta.kind === 'settle_step')),
  ],
  CWFS_NEGATIVES: [
    'fires the mixed trigger on any failed step',
    'fin in the stored ledger to be nothing',
    triggering((triggers) => (triggers.includes(MIXED) ? [...triggers, 'fail'] : triggers)),
  ],
  SEAL_FRESH_WRITE_REFUSED: [
    'lets a run end unsealed',
    'reject with STATE_SEAL_UNSTAMPED',
    allowing('STATE_SEAL_UNSTAMPED'),
  ],
  SEAL_ORPHAN_REFUSED: [
    'reopens and keeps the seal',
    'reject with STATE_SEAL_ORPHANED',
    allowing('STATE_SEAL_ORPHANED'),
  ],
  SEAL_ERASE_REFUSED: ['lets a seal be dropped', 'reject with STATE_SEAL_ERASED', allowing('STATE_SEAL_ERASED')],
  SEAL_UNKNOWN_ARM_REFUSED: ['takes any arm', 'reject with STATE_SEAL_UNKNOWN_ARM', allowing('STATE_SEAL_UNKNOWN_ARM')],
  STAMP_PRESERVES_UPDATED_AT: [
    'stamps through update',
    'updated_at',
    replacing('stampSeal', async ({ stampSeal, update, read }, id, sealed_by, version) => {
      const run = read(id);
      if (!run.terminal_state || run.sealed_by) return stampSeal(id, sealed_by, version);
      return { stamped: true, run: await update({ ...run, sealed_by, version }) };
    }),
  ],
  STAMP_BUMPS_VERSION_ONCE: [
    'stamps without a new version',
    'version in the stored run',
    storing('version', (version, run, stored) =>
      stored.terminal_state && !stored.sealed_by && run.sealed_by ? stored.version : version,
    ),
  ],
  STAMP_REFUSES_ON_VERSION_MOVE: [
    'ignores the expected version',
    'reject with STATE_SNAPSHOT_MISMATCH',
    replacing('stampSeal', ({ stampSeal, read }, id, seal) => stampSeal(id, seal, read(id).version)),
  ],
  STAMP_RETURNS_NOT_THROWS_PREDICATES: [
    'throws what it should return',
    'stampSeal to resolve, but it rejected with Error (not_terminal)',
    replacing('stampSeal', async ({ stampSeal }, ...args) => {
      const result = await stampSeal(...args);
      if (!result.stamped) throw new Error(result.reason);
      return result;
    }),
  ],
  STAMP_IDEMPOTENT: [
    'overwrites the seal',
    'sealed_by.step in the stored run after a refusal',
    replacing('stampSeal', async ({ stampSeal, runs }, id, sealed_by, version) => {
      const result = await stampSeal(id, sealed_by, version);
      if (result.reason === 'already_stamped') runs.set(id, { ...result.run, sealed_by });
      return result;
    }),
  ],
  STAMP_CLASSIFIED_ROUNDTRIP: [
    'drops the flag',
    'sealed_by.classified',
    storing('sealed_by', (seal) => omit(seal, 'classified')),
  ],
  SEAL_REWRITE_REFUSED: [
    'lets any ruling change the arm',
    'reject with STATE_SEAL_REWRITTEN',
    allowing('STATE_SEAL_REWRITTEN', (next) => next.sealed_by.adjudicated),
  ],
  CWFS_SECOND_EPOCH: [
    'leaves finalizers out of failed_steps',
    'ledger entry of on_mixed',
    given(({ run }) => ({
      run: { ...run, failed_steps: run.failed_steps.filter((step) => !run.finalizer_ledger?.[step]) },
    })),
  ],
  CWFS_ARRAY_ONCE: [
    'mints a finalizer for each of its triggers',
    'fin.rank',
    writing(
      ({ finalizer_ledger: ledger }, { definition }) =>
        ledger && {
          finalizer_ledger: mapValues(ledger, (entry, name) => ({
            ...entry,
            rank: entry.rank + [definition.steps[name].on_outcome].flat().length - 1,
          })),
        },
    ),
  ],
  CURRENT_BEHAVIOR_PINNED: [
    'counts a mixed completion as a failure',
    'fin in the stored ledger to be nothing',
    triggering((triggers) => (triggers.includes('fail') ? [...triggers, MIXED] : triggers)),
  ],
  EXPIRE_ARM_MATRIX: [
    'goes by the wall clock',
    "refused with 'not_expired', but the store applied it",
    given(({ delta, options }) => delta.kind === 'expire_gate' && { options: omit(options, 'now') }),
  ],
  EXPIRE_ABORT_CASCADE: [
    'records an expired gate as cancelled',
    "gave 'gate_cancelled_by_abort'",
    storing('skip_details', (details) =>
      mapValues(details, (skip) =>
        skip.kind === 'gate_expired' ? { ...skip, kind: 'gate_cancelled_by_abort' } : skip,
      ),
    ),
  ],
  EXPIRE_DEFAULT_RESOLVE: [
    "reads the definition's default",
    "settled.a.choice in the stored run to be 'reject', but the store gave 'approve'",
    given(({ run, definition }) => {
      const current = definition.steps[run.pending_gate?.step_name]?.gate;
      return current && { run: { ...run, pending_gate: { ...run.pending_gate, ...current } } };
    }),
  ],
  GATE_PROOF_NEVER_GATES_THE_ANSWER: [
    'refuses an answer with a wrong token',
    "settle_gate to apply, but the store refused it with 'claim_lost'",
    answering(
      ({ applied, gateClaim }) =>
        applied && gateClaim?.proof === 'mismatch' && { applied: false, reason: 'claim_lost' },
    ),
  ],
  ADAPTER_WIRING: [
    'has stampSeal without settleStep',
    'declares stampSeal, but not settleStep',
    { wrap: () => ({ settleStep: undefined }) },
  ],
  STORE_RELEASE_LINE_TRUE: ['declares no release line', 'to declare a release line', { declared: false }],
};
