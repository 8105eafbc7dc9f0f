import type { FinalizerLedgerEntry } from '../../engine/run-record.js';
import type { FinalizerTrigger } from '../../workflow/definition.js';
import { expectFields, expectSame } from '../expect.js';
import { EARLY } from '../samples.js';
import type { SettlementLaw } from './adapter.js';
import { onRun, type SettlementRule, type Shape, TWO_STEPS } from './bench.js';
import { answer, DUE, HOLDS, lease, mark } from './deltas.js';
import { type Applied, REOPENED, type RunUnderTest } from './run-under-test.js';

const ALWAYS: Shape = { finalizers: { fin: 'always' } };
const PENDING: FinalizerLedgerEntry = { status: 'pending', rank: 0 };
const MIXED = 'completed_with_failed_steps';

/** Ways for a run of steps `a` and `b` to end. */
const ENDINGS = {
  'a clean completion': { arm: 'complete', end: (run) => run.finish('b').then(() => run.finish('a')) },
  'a failed ending': { arm: 'step_failure', end: (run) => run.finish('a').then(() => run.finish('b', 'fail')) },
  'a step that completes the run after a failure': { arm: 'complete', end: failThenComplete },
  'an answer that completes the run after a failure': { arm: 'gate_resolution_complete', end: failThenAnswer },
  'a guard that completes the run after a failure': {
    arm: 'guard_pass_complete',
    end: failThenComplete,
    guards: { g: { unless: HOLDS, after: 'a' } },
  },
} satisfies Record<string, Ending>;

interface Ending extends Pick<Shape, 'guards'> {
  arm: string;
  end(run: RunUnderTest): Promise<Applied>;
}

type Minting = [SettlementLaw, FinalizerTrigger | FinalizerTrigger[], 'once' | 'never', keyof typeof ENDINGS];

const MINTINGS: Minting[] = [
  ['CWFS_FIRES_PER_ARM', MIXED, 'once', 'a step that completes the run after a failure'],
  ['CWFS_FIRES_PER_ARM', MIXED, 'once', 'an answer that completes the run after a failure'],
  ['CWFS_FIRES_PER_ARM', MIXED, 'once', 'a guard that completes the run after a failure'],
  ['CWFS_NEGATIVES', MIXED, 'never', 'a clean completion'],
  ['CWFS_NEGATIVES', MIXED, 'never', 'a failed ending'],
  ['CWFS_ARRAY_ONCE', ['complete', MIXED], 'once', 'a step that completes the run after a failure'],
  ['CWFS_ARRAY_ONCE', 'always', 'once', 'a step that completes the run after a failure'],
  ['CURRENT_BEHAVIOR_PINNED', 'fail', 'never', 'a clean completion'],
  ['CURRENT_BEHAVIOR_PINNED', 'fail', 'never', 'a step that completes the run after a failure'],
];

export const FINALIZER_RULES: SettlementRule[] = [
  onRun('LEDGER_MINT_ATOMICITY', 'the ending and its pending finalizer take one write', ALWAYS, async (run) => {
    expectFields('the result', await run.finish('a'), { transitioned: true, pendingFinalizers: ['fin'] });
    await run.expectStored({ terminal_state: true, finalizer_ledger: { fin: PENDING } });
  }),
  onRun('DRAIN_MARK_DEDUP', 'a repeated mark is already_marked, and the name is listed once', ALWAYS, async (run) => {
    await run.finish('a');
    await run.drain('fin');
    await run.refuse(mark('fin'), 'already_marked');
    await run.expectStored({ completed_steps: ['a', 'fin'] });
  }),
  onRun(
    'NEVER_DOWNGRADE',
    'an ending leaves a completed ledger entry alone, though no list names it',
    ALWAYS,
    async (run) => {
      await run.edit({ finalizer_ledger: { fin: { status: 'completed', rank: 0 } } });
      const result = await run.finish('a');
      await run.expectStored({ finalizer_ledger: { fin: { status: 'completed', rank: 0 } } });
      expectFields('the result', result, { pendingFinalizers: [] });
    },
  ),
  ...(['completed', 'failed'] as const).map((result) =>
    onRun(
      'MARK_MEMBERSHIP',
      `a '${result}' mark joins ${result}_steps, and leaves the ending alone`,
      ALWAYS,
      async (run) => {
        const { sealed_by } = (await run.finish('a')).stored;
        const { stored } = await run.drain('fin', result);
        expectFields('the stored ledger entry', stored.finalizer_ledger?.fin, { status: result });
        const lists = result === 'completed' ? { completed_steps: ['a', 'fin'] } : { failed_steps: ['fin'] };
        await run.expectStored({
          completed_steps: ['a'],
          failed_steps: [],
          ...lists,
          run_phase: 'completed',
          sealed_by,
        });
        expectFields('the last entry', stored.evidence.at(-1), { step_id: 'fin' });
      },
    ),
  ),
  onRun(
    'MINT_FRESH',
    'a second ending keeps a finalizer that ran, and mints a voided one afresh, with no lease',
    { finalizers: { on_fail: 'fail', on_complete: 'complete', voided: 'always' } },
    async (run) => {
      await run.finish('a', 'fail');
      const ran = (await run.drain('on_fail')).stored.finalizer_ledger?.on_fail as FinalizerLedgerEntry;
      const voided: FinalizerLedgerEntry = { status: 'voided', rank: 1, lease_token: 'old', lease_deadline: EARLY };
      await run.edit({ ...REOPENED, failed_steps: [], settled: {}, finalizer_ledger: { on_fail: ran, voided } });
      await run.claim('a');
      await run.finish('a', 'fail');
      await run.expectStored({ finalizer_ledger: { on_fail: { ...ran, status: 'completed' }, voided: PENDING } });
    },
  ),
  onRun('SELF_IMAGE_IDEMPOTENCE', 'a lease does not apply to the record that it made', ALWAYS, async (run) => {
    await run.finish('a');
    const { stored } = await run.apply(lease('fin'), DUE);
    await run.refuse(lease('fin'), 'already_leased', { now: DUE });
    const lease_deadline = new Date(DUE.getTime() + lease('fin').leaseSeconds * 1000).toISOString();
    expectFields('the stored ledger entry', stored.finalizer_ledger?.fin, { lease_deadline });
  }),
  onRun('SELF_IMAGE_IDEMPOTENCE', 'a mark does not apply to the record that it made', ALWAYS, async (run) => {
    await run.finish('a');
    await run.drain('fin', 'failed');
    await run.refuse(mark('fin', 'failed'), 'already_marked');
  }),
  onRun(
    'CWFS_SECOND_EPOCH',
    `after a reopening, a failed finalizer alone fires ${MIXED}, and stays failed`,
    { finalizers: { on_fail: 'fail', on_mixed: MIXED } },
    async (run) => {
      await run.finish('a', 'fail');
      await run.drain('on_fail', 'failed');
      await run.edit({ ...REOPENED, failed_steps: ['on_fail'], settled: {} });
      await run.claim('a');
      const { finalizer_ledger: ledger } = (await run.finish('a')).stored;
      expectSame('the stored ledger entry of on_mixed', ledger?.on_mixed, PENDING);
      expectFields('the stored ledger entry of on_fail', ledger?.on_fail, { status: 'failed' });
    },
  ),
  ...MINTINGS.map(mintingRule),
];

function mintingRule([law, trigger, times, ending]: Minting): SettlementRule {
  const { arm, end, guards }: Ending = ENDINGS[ending];
  const minted = times === 'once' ? 'minted once, at rank 0,' : 'not minted';
  const name = `a finalizer on ${[trigger].flat().join(' and ')} is ${minted} by ${ending}`;
  return onRun(law, name, { ...TWO_STEPS, guards, finalizers: { fin: trigger } }, async (run) => {
    const { stored, pendingFinalizers } = await end(run);
    expectFields('the stored seal', stored.sealed_by, { arm });
    expectSame('the stored ledger', stored.finalizer_ledger ?? {}, times === 'once' ? { fin: PENDING } : {});
    expectSame('pendingFinalizers', pendingFinalizers, times === 'once' ? ['fin'] : []);
  });
}

async function failThenComplete(run: RunUnderTest): Promise<Applied> {
  await run.finish('b', 'fail');
  return run.finish('a');
}

async function failThenAnswer(run: RunUnderTest): Promise<Applied> {
  await run.finish('b', 'fail');
  await run.openGate('a');
  return run.apply(answer('a'));
}
