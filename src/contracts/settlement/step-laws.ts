import { frozenCopy } from '../../engine/copies.js';
import { COMPLETED_REASON } from '../../engine/run-phase.js';
import type { RunPhase, RunRecord } from '../../engine/run-record.js';
import { applySettlement } from '../../engine/settlement/apply-settlement.js';
import { expectFields, expectSame } from '../expect.js';
import { RUN_STORE_RELEASE_LINE_RULE } from '../release-line-law.js';
import { DEFAULTED, EARLY, sampleEvidence } from '../samples.js';
import { onRun, type SettlementRule, TWO_STEPS } from './bench.js';
import { DUE, FAILS, HOLDS } from './deltas.js';
import { ENDED, REOPENED } from './run-under-test.js';

const ENDING_MARKERS = { abandoned_at: EARLY, aborted_at: { step_id: 'earlier' } };

export const STEP_RULES: SettlementRule[] = [
  onRun(
    'FRESH_APPLICATION',
    'two steps settled at the same time both apply, and the run ends',
    TWO_STEPS,
    async (run) => {
      await run.claim('a');
      await run.claim('b');
      const results = await Promise.all([run.send(run.settling('a')), run.send(run.settling('b'))]);
      for (const result of results) expectFields('each result', result, { applied: true });
      const { completed_steps, run_phase } = await run.get();
      expectSame('the stored completed_steps, sorted', completed_steps.toSorted(), ['a', 'b']);
      expectSame('the stored run_phase', run_phase, 'completed');
    },
  ),
  ...(['complete', 'abort'] as const).map((outcome) =>
    onRun('CONDITIONAL_NOOP', `a repeated '${outcome}' is already_settled, and writes nothing`, {}, async (run) => {
      await run.finish('a', outcome);
      await run.refuse(run.settling('a', outcome), 'already_settled');
    }),
  ),
  onRun('CONDITIONAL_NOOP_GRANDFATHERED', 'a claim with no token settles with none, and only once', {}, async (run) => {
    await run.edit({ in_progress_steps: ['a'], claims: { a: { deadline: null } } });
    await run.apply(run.settling('a'));
    await run.refuse(run.settling('a'), 'already_settled');
  }),
  onRun(
    'OWNERSHIP_REFUSAL',
    'a wrong token, or that of an earlier claim, is claim_lost, and nothing is recorded',
    { needs: ['claims'] },
    async (run) => {
      await run.claim('a');
      await run.refuse(run.settling('a', 'complete', { claimToken: 'another' }), 'claim_lost');
      const late = run.settling('a');
      await run.apply(run.releasing('a'));
      await run.claim('a');
      await run.refuse(late, 'claim_lost');
    },
  ),
  onRun('TERMINAL_REFUSAL', 'an unsettled, unclaimed step of an ended run is run_terminal', TWO_STEPS, async (run) => {
    await run.finish('a', 'abort');
    await run.refuse(run.settling('b'), 'run_terminal');
  }),
  ...Object.entries(ENDING_MARKERS).map(([marker, value]) =>
    onRun('TERMINAL_STATE_ONLY', `a live run with ${marker} still settles, and completes`, {}, async (run) => {
      await run.claim('a');
      await run.edit({ [marker]: value });
      await run.finish('a');
      await run.expectStored({ terminal_state: true, run_phase: 'completed' });
    }),
  ),
  onRun('CS_PURITY', 'settling changes none of its arguments, and shares nothing with its caller', {}, async (run) => {
    await run.claim('a');
    run.definition = frozenCopy(run.definition);
    const { run: returned, stored } = await run.apply(frozenCopy(run.settling('a')));
    const before = structuredClone(stored);
    // `Reflect.set` does not throw, because a store may protect itself by handing out frozen records.
    for (const record of [returned, stored]) {
      Reflect.set(record.completed_steps, 0, 'changed by the caller');
      Reflect.set(record.evidence[0]?.output_summary ?? {}, 'ok', 'changed by the caller');
    }
    expectSame('the stored run, after the caller changed its own copies,', await run.get(), before);
  }),
  onRun('SETTLE_OUTCOME_INTEGRITY', 'failing a step that the same token completed diverges', TWO_STEPS, async (run) => {
    await run.finish('a');
    await run.refuse(run.settling('a', 'fail'), 'settled_outcome_divergence');
  }),
  onRun('SETTLED_ORPHAN_OVERWRITE', 'a settled entry that no list agrees with is overwritten', {}, async (run) => {
    await run.claim('a');
    await run.edit({ settled: { a: { token: 'stale', outcome: 'fail' } } });
    await run.finish('a');
    await run.expectStored({ settled: { a: { token: run.token('a') ?? null, outcome: 'complete' } } });
  }),
  ...(['complete', 'fail', 'abort'] as const).map((outcome) =>
    onRun(
      'TRANSFORM_FIDELITY',
      `a '${outcome}' stores exactly what applySettlement gives for the same time`,
      {
        steps: ['a', 'x', 'y', 'z'],
        guards: { g: { unless: HOLDS, after: 'a' } },
        changes: { g: { trigger_rule: 'all_done' } },
      },
      async (run, { store }) => {
        // Names that sort after `a`, so that a store which sorts a list shows.
        await run.edit({ completed_steps: ['x'], failed_steps: ['y'], skipped_steps: ['z'] });
        await run.claim('a');
        const delta = run.settling('a', outcome);
        const options = { now: DUE, cascadeGuards: true, storeKeepsClaims: store.persistsClaims === true };
        const pure = applySettlement(await run.get(), delta, run.definition, options);
        const { stored, ...result } = await run.apply(delta, DUE);
        const expected = { ...pure.run, version: stored.version, updated_at: stored.updated_at };
        const kept = (record: RunRecord) => (options.storeKeepsClaims ? record : { ...record, claims: undefined });
        expectSame('the result', { ...result, run: kept(result.run) }, { ...pure, run: kept(expected) });
        expectSame('the stored run', kept(stored), kept(expected));
      },
    ),
  ),
  onRun(
    'RESULT_AS_APPLIED',
    'the result is the record as applied, even where a read drops a field',
    {},
    async (run, { store }) => {
      const result = await run.finish('a', 'complete', { evidence: [sampleEvidence('a', { diagnostics: DEFAULTED })] });
      expectFields("the result's run", result.run, { defaulted_steps: ['a'], version: result.stored.version });
      const isDeclared = new Set(store.persistedRunRecordFields).has('defaulted_steps');
      if (isDeclared) await run.expectStored({ defaulted_steps: ['a'] });
    },
  ),
  onRun(
    'SELF_IMAGE_IDEMPOTENCE',
    "a step's delta does not apply to the record that it made",
    TWO_STEPS,
    async (run) => {
      await run.finish('a', 'fail');
      await run.refuse(run.settling('a', 'fail'), 'already_settled');
    },
  ),
  onRun('COMPLETE_SEAL_PHASE', 'the last step completes the run, with its phase, reason and seal', {}, async (run) => {
    expectFields('the result', await run.finish('a'), { transitioned: true });
    await run.expectStored({ ...ENDED, run_phase: 'completed', sealed_by: { arm: 'complete', step: 'a' } });
  }),
  onRun(
    'WHEN_ROUTED_TERMINALIZATION',
    'a false when skips the last step and ends the run, in the same write',
    { ...TWO_STEPS, changes: { b: { depends_on: ['a'], when: FAILS } } },
    async (run) => {
      const { stored } = await run.finish('a');
      await run.expectStored({ skipped_steps: ['b'], run_phase: 'completed', terminal_reason: COMPLETED_REASON });
      expectFields('the stored skip_details.b', stored.skip_details?.b, { kind: 'when_false' });
    },
  ),
  onRun('RELEASE_IDEMPOTENT', 'releasing a step that is not claimed is already_released', {}, (run) =>
    run.refuse(run.releasing('a'), 'already_released'),
  ),
  onRun('RELEASE_IDEMPOTENT', 'releasing with a wrong token is claim_lost', { needs: ['claims'] }, async (run) => {
    await run.claim('a');
    await run.refuse(run.releasing('a', 'another'), 'claim_lost');
  }),
  onRun('RELEASE_IDEMPOTENT', "releasing the open gate's step is gate_mismatch", {}, async (run) => {
    await run.openGate('a');
    await run.refuse(run.releasing('a'), 'gate_mismatch');
  }),
  onRun('RELEASE_IDEMPOTENT', 'a release drops the claim, settles nothing and ends nothing', {}, async (run) => {
    await run.claim('a');
    const block = { requirement: { kind: 'handler', name: 'quote' }, code: 'ENGINE_HANDLER_NOT_REGISTERED' } as const;
    const { stored, run: written } = await run.apply({ ...run.releasing('a'), capabilityBlock: block }, DUE);
    expectFields("the result's run", written, { capability_blocks: { a: { ...block, at: DUE.toISOString() } } });
    expectSame('the stored claim on the step', stored.claims?.a, undefined);
    expectSame('the stored settled entry of the step', stored.settled?.a, undefined);
    await run.expectStored({ in_progress_steps: [], terminal_state: false });
    await run.refuse(run.releasing('a'), 'already_released');
  }),
  onRun('PHASE_IS_GENERATED', 'the phase is derived on every create, claim, settle and update', {}, async (run) => {
    const expectPhase = async (write: string, phase: RunPhase) =>
      expectSame(`the stored run_phase after ${write}`, (await run.get()).run_phase, phase);
    await expectPhase('create', 'running');
    await run.claim('a');
    await expectPhase('claimStep', 'running');
    await run.finish('a', 'fail');
    await expectPhase('settleStep', 'failed');
    await run.edit({ ...REOPENED, run_phase: 'completed' });
    await expectPhase('an update that gave a false phase', 'running');
  }),
  onRun(
    'PHASE_IS_GENERATED',
    "claiming on a live run with abandoned_at gives the phase 'abandoned'",
    {},
    async (run) => {
      await run.edit({ abandoned_at: EARLY });
      await run.claim('a');
      await run.expectStored({ run_phase: 'abandoned' });
    },
  ),
  RUN_STORE_RELEASE_LINE_RULE,
];
