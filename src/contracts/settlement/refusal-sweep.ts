import type { SettlementDelta, SettlementRefusalReason } from '../../engine/settlement/delta.js';
import { onRun, type SettlementRule, type Shape } from './bench.js';
import { lease, mark } from './deltas.js';
import { REOPENED, type RunUnderTest } from './run-under-test.js';

const SHAPE: Shape = { steps: ['a', 'b'], finalizers: { first: 'always', second: 'always' } };

const SITUATIONS = {
  new: async () => {},
  'a completed': (run) => run.finish('a'),
  'a at its gate': (run) => run.openGate('a'),
  ended: (run) => run.finish('a', 'abort'),
  leased: (run) => run.finish('a', 'abort').then(() => run.apply(lease('first'))),
  marked: (run) => run.finish('a', 'abort').then(() => run.drain('first')),
  reopened: (run) => leaseThenReopen(run),
} satisfies Record<string, (run: RunUnderTest) => Promise<unknown>>;

type Row = [
  reason: SettlementRefusalReason,
  subject: string,
  situation: keyof typeof SITUATIONS,
  delta: (run: RunUnderTest) => SettlementDelta,
];

const ROWS: Row[] = [
  [
    'already_settled_by_other',
    'settling a step that another token settled',
    'a completed',
    (run) => run.settling('a', 'complete', { claimToken: 'another' }),
  ],
  ['already_settled', 'settling a step again', 'a completed', (run) => run.settling('a')],
  ['settled_outcome_divergence', 'aborting a completed step', 'a completed', (run) => run.settling('a', 'abort')],
  ['run_terminal', 'settling a step of an ended run', 'ended', (run) => run.settling('b')],
  ['claim_lost', 'settling a step that nobody claimed', 'new', (run) => run.settling('a')],
  ['gate_mismatch', "settling the open gate's step", 'a at its gate', (run) => run.settling('a')],

  ['run_not_terminal', 'leasing on a live run', 'new', () => lease('first')],
  ['not_eligible', 'leasing a name that is not in the ledger', 'ended', () => lease('unknown')],
  ['ledger_not_pending', 'leasing a finalizer that has run', 'marked', () => lease('first', 'lease-2')],
  ['already_leased', "renewing one's own live lease", 'leased', () => lease('first')],
  ['rank_blocked', 'leasing ahead of a lower rank', 'ended', () => lease('second')],
  ['lease_held', "leasing over another's live lease", 'leased', () => lease('first', 'lease-2')],

  ['not_eligible', 'marking a name that is not in the ledger', 'ended', () => mark('unknown')],
  ['already_marked', 'marking again with the same result', 'marked', () => mark('first')],
  ['ledger_not_pending', 'marking again with another result', 'marked', () => mark('first', 'failed')],
  ['lease_lost', "marking under another's lease", 'leased', () => mark('first', 'completed', 'lease-2')],
  ['run_not_terminal', 'marking on a run that was reopened', 'reopened', () => mark('first')],
];

export const REFUSAL_SWEEP_RULES: SettlementRule[] = ROWS.map(([reason, subject, situation, delta]) =>
  onRun('REFUSAL_SWEEP', `${subject} returns ${reason}, and writes nothing`, SHAPE, async (run) => {
    await SITUATIONS[situation](run);
    await run.refuse(delta(run), reason);
  }),
);

async function leaseThenReopen(run: RunUnderTest): Promise<void> {
  await SITUATIONS.leased(run);
  await run.edit({ ...REOPENED, aborted_at: undefined });
}
