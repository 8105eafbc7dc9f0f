import { setTimeout } from 'node:timers/promises';
import type { RunRecord, SealArm, SealedBy } from '../../engine/run-record.js';
import { expectFields, expectRejection, expectSame } from '../expect.js';
import { EARLY } from '../samples.js';
import type { SettlementLaw } from './adapter.js';
import { onLegacyRun, onRun, type SettlementNeed, type SettlementRule } from './bench.js';
import { ENDED, REOPENED, type RunUnderTest } from './run-under-test.js';

type Edit = Partial<RunRecord>;

/** A last update that is refused with `code`, or else accepted, after some earlier ones. */
interface SealUpdate {
  name: string;
  after?: Edit[];
  edit: Edit;
  code?: string;
}

const COMPLETE: SealedBy = { arm: 'complete' };
const RULED: Edit = { sealed_by: ruling('step_failure', 'complete') };
const REWRITTEN = 'STATE_SEAL_REWRITTEN';

const UPDATES: Partial<Record<SettlementLaw, SealUpdate[]>> = {
  SEAL_FRESH_WRITE_REFUSED: [
    { name: 'ending a run without a seal', edit: { terminal_state: true }, code: 'STATE_SEAL_UNSTAMPED' },
    { name: 'rewriting an ended run', after: [ENDED], edit: { params: { note: 'later' } } },
  ],
  SEAL_ORPHAN_REFUSED: [
    { name: 'reopening with the seal', after: [ENDED], edit: { terminal_state: false }, code: 'STATE_SEAL_ORPHANED' },
    { name: 'reopening without the seal', after: [ENDED], edit: REOPENED },
  ],
  SEAL_ERASE_REFUSED: [
    { name: "dropping an ended run's seal", after: [ENDED], edit: { sealed_by: undefined }, code: 'STATE_SEAL_ERASED' },
    { name: "keeping an ended run's seal", after: [ENDED], edit: ENDED },
  ],
  SEAL_UNKNOWN_ARM_REFUSED: [
    {
      name: 'sealing with an unknown arm',
      edit: { ...ENDED, sealed_by: { arm: 'gave_up' as SealArm } },
      code: 'STATE_SEAL_UNKNOWN_ARM',
    },
  ],
  SEAL_REWRITE_REFUSED: [
    ...refusedRewrites([ENDED], {
      'changing the arm without a ruling': { arm: 'guard_pass_complete' },
      'a new arm whose ruling names a false previous arm': ruling('step_failure', 'guard_abort'),
      'the same arm with a ruling that names a false previous arm': ruling('complete', 'guard_abort'),
    }),
    ...refusedRewrites([ENDED, RULED], {
      'dropping a stored ruling': { arm: 'step_failure' },
      'changing the arm under an old ruling': ruling('handler_abort', 'complete'),
    }),
    {
      name: "a ruling on a live run's first seal",
      edit: { ...ENDED, sealed_by: ruling('complete', null) },
      code: REWRITTEN,
    },
    { name: 'a ruling that names the true previous arm', after: [ENDED], edit: RULED },
    {
      name: 'a later write to a run whose ruling goes against its terminal_reason',
      after: [ENDED, RULED],
      edit: { ...RULED, params: { note: 'later' } },
    },
    { name: 'rewriting a seal under the same arm', after: [ENDED], edit: { sealed_by: { ...COMPLETE, step: 'a' } } },
  ],
};

const STAMPING: { needs: SettlementNeed[] } = { needs: ['stampSeal'] };

export const SEAL_RULES: SettlementRule[] = [
  ...Object.entries(UPDATES).flatMap(([law, updates]) => updates.map((each) => updateRule(law as SettlementLaw, each))),
  onLegacyRun('SEAL_REWRITE_REFUSED', 'a first stamp whose ruling names a previous arm is refused', (run) =>
    run.expectUnchangedBy(() => expectRejection('the stamp', run.stamp(ruling('complete', 'complete')), REWRITTEN)),
  ),
  onLegacyRun('SEAL_REWRITE_REFUSED', 'a first stamp whose ruling has null for the previous arm is accepted', (run) =>
    expectStamped(run, ruling('complete', null)),
  ),

  onRun('STAMP_PRESERVES_UPDATED_AT', 'a refused stamp leaves updated_at alone', STAMPING, async (run) => {
    const { updated_at } = await run.edit(ENDED);
    await clockPast(updated_at);
    await run.stamp(COMPLETE);
    await run.expectStored({ updated_at });
  }),
  {
    ...onLegacyRun('STAMP_PRESERVES_UPDATED_AT', 'a stamp that lands leaves updated_at alone', async (run) => {
      const { updated_at } = await run.get();
      await clockPast(updated_at);
      await expectStamped(run, COMPLETE);
      await run.expectStored({ updated_at });
    }),
    // It stays in the list without the hook, and fails naming it, so that stamps cannot go untested unnoticed.
    seeded: undefined,
  },
  onLegacyRun('STAMP_BUMPS_VERSION_ONCE', 'a stamp that lands adds one to the version', async (run) => {
    const { version } = await run.get();
    await expectStamped(run, COMPLETE);
    await run.expectStored({ version: version + 1 });
  }),
  onRun('STAMP_BUMPS_VERSION_ONCE', 'a refused stamp leaves the version alone', STAMPING, async (run) => {
    const { version } = await run.get();
    await run.stamp(COMPLETE);
    await run.expectStored({ version });
  }),
  onRun(
    'STAMP_REFUSES_ON_VERSION_MOVE',
    'a stamp at a wrong version throws, even on a sealed run',
    STAMPING,
    async (run) => {
      await run.edit(ENDED);
      for (const offset of [-1, 1]) {
        await run.expectUnchangedBy(() =>
          expectRejection('the stamp', run.stamp(COMPLETE, offset), 'STATE_SNAPSHOT_MISMATCH'),
        );
      }
    },
  ),
  onRun('STAMP_RETURNS_NOT_THROWS_PREDICATES', 'stamping a live run returns not_terminal', STAMPING, (run) =>
    expectStampRefused(run, 'not_terminal'),
  ),
  onRun(
    'STAMP_RETURNS_NOT_THROWS_PREDICATES',
    'stamping a sealed run returns already_stamped',
    STAMPING,
    async (run) => {
      await run.edit(ENDED);
      await expectStampRefused(run, 'already_stamped');
    },
  ),
  onRun('STAMP_IDEMPOTENT', 'stamping a sealed run twice changes nothing', STAMPING, async (run) => {
    await run.edit(ENDED);
    await expectStampRefused(run, 'already_stamped');
    await expectStampRefused(run, 'already_stamped');
  }),
  onLegacyRun('STAMP_CLASSIFIED_ROUNDTRIP', "a stamp's classified flag comes back", (run) =>
    expectStamped(run, { ...COMPLETE, classified: true }),
  ),
];

function ruling(arm: SealArm, previous_arm: SealArm | null): SealedBy {
  return { arm, adjudicated: { by: 'operator', at: EARLY, previous_arm, reason: 'read the logs' } };
}

function refusedRewrites(after: Edit[], seals: Record<string, SealedBy>): SealUpdate[] {
  return Object.entries(seals).map(([name, sealed_by]) => ({ name, after, edit: { sealed_by }, code: REWRITTEN }));
}

function updateRule(law: SettlementLaw, { name, after = [], edit, code }: SealUpdate): SettlementRule {
  return onRun(law, `${name} is ${code ? `refused with ${code}` : 'accepted, and stored whole'}`, {}, async (run) => {
    for (const earlier of after) await run.edit(earlier);
    if (code) return run.refuseEdit(edit, code);
    await run.edit(edit);
    await run.expectStored(edit);
  });
}

async function expectStamped(run: RunUnderTest, seal: SealedBy): Promise<void> {
  const result = await run.stamp(seal);
  expectFields('the result of stampSeal', result, { stamped: true });
  expectSame("the seal in the result's run", result.run?.sealed_by, seal);
  await run.expectStored({ sealed_by: seal });
}

function expectStampRefused(run: RunUnderTest, reason: string): Promise<void> {
  return run.expectUnchangedBy(async () => {
    expectFields('the result of stampSeal', await run.stamp({ ...COMPLETE, step: 'other' }), {
      stamped: false,
      reason,
    });
  });
}

/** A run written in this very millisecond would hide a store that sets `updated_at` to now. */
async function clockPast(time: string): Promise<void> {
  if (Date.now() === Date.parse(time)) await setTimeout(2);
}
