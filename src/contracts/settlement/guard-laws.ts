import { applySettlement } from '../../engine/settlement/apply-settlement.js';
import type { DecidedGuard } from '../../engine/settlement/delta.js';
import type { StepDefinition } from '../../workflow/definition.js';
import { expectFields, expectSame, expectThat } from '../expect.js';
import { onRun, type SettlementRule, type Shape, TWO_STEPS } from './bench.js';
import { answer, decide, FAILS, HOLDS } from './deltas.js';
import { gateBesideSibling, letExpire } from './gate-moves.js';
import { type Applied, ENDED, type RunUnderTest } from './run-under-test.js';

/** A guard that nothing has to wait for, so that a case can settle it directly. */
const FREE_GUARD: Shape = { guards: { g: { unless: HOLDS } } };
const PASSING_GUARD: Shape = { guards: { g: { unless: HOLDS, after: 'a' } } };
const ABORTING_GUARD: Shape = { guards: { g: { unless: FAILS, after: 'a', dependents: ['later'] } } };
const GUARD_CHAIN: Shape = { guards: { g: { unless: HOLDS, after: 'a' }, h: { unless: HOLDS, after: 'g' } } };
/** A guard that is eligible from the start, and passes. */
const WAITING_GUARD: Shape = { ...FREE_GUARD, changes: { g: { abort_unless: [] } } };

const G_PASSES: DecidedGuard = { step: 'g', outcome: 'pass' };
const G_ABORTS: DecidedGuard = { step: 'g', outcome: 'abort' };
const H_PASSES: DecidedGuard = { step: 'h', outcome: 'pass' };

type Cascade = [name: string, shape: Shape, act: (run: RunUnderTest) => Promise<Applied>, decided: DecidedGuard[]];

const CASCADES: Cascade[] = [
  ['a step settles the guard behind it in the same write', PASSING_GUARD, (run) => run.finish('a'), [G_PASSES]],
  ['a chain of two guards settles in the same write', GUARD_CHAIN, (run) => run.finish('a'), [G_PASSES, H_PASSES]],
  [
    'an answer settles the guard behind it in the same write, even one that aborts',
    ABORTING_GUARD,
    (run) => run.openGate('a').then(() => run.apply(answer('a'))),
    [G_ABORTS],
  ],
  ['an expiry settles the guard behind it in the same write', PASSING_GUARD, letExpire, [G_PASSES]],
  [
    'a guard settles the guard behind it in the same write',
    { ...GUARD_CHAIN, changes: { h: { abort_unless: [] } } },
    (run) => run.apply(decide('g', 'pass')),
    [H_PASSES],
  ],
  [
    'no guard is settled while a gate is open',
    { ...TWO_STEPS, guards: { g: { unless: 'b.ok == true', after: 'b' } } },
    (run) => gateBesideSibling(run).then(() => run.finish('b')),
    [],
  ],
];

const UNEVALUABLE = { abort_unless: [42], when: 42 };

export const GUARD_RULES: SettlementRule[] = [
  ...(['pass', 'abort'] as const).map((outcome) =>
    onRun('GUARD_OUTCOME_DIVERGENCE', `a guard's repeated '${outcome}' is already_settled`, FREE_GUARD, async (run) => {
      await run.apply(decide('g', outcome));
      await run.refuse(decide('g', outcome), 'already_settled');
    }),
  ),
  onRun('GUARD_OUTCOME_DIVERGENCE', 'an error from a guard that passed diverges', FREE_GUARD, async (run) => {
    await run.apply(decide('g', 'pass'));
    await run.refuse(decide('g', 'resolution_error'), 'settled_outcome_divergence', { persisted: 'complete' });
  }),
  onRun(
    'GUARD_OUTCOME_DIVERGENCE',
    'an abort from a guard skipped for another reason diverges',
    PASSING_GUARD,
    async (run) => {
      await run.finish('a', 'fail');
      await run.refuse(decide('g', 'abort'), 'settled_outcome_divergence', { persisted: 'skip-non-abort' });
    },
  ),

  onRun('GUARD_WAITS_ON_OPEN_GATE', "a guard's abort under an open gate is gate_open_wait", FREE_GUARD, async (run) => {
    await run.openGate('a');
    await run.refuse(decide('g', 'abort'), 'gate_open_wait');
  }),
  onRun(
    'GUARD_WAITS_ON_OPEN_GATE',
    "the answer's write settles the guard that waited, and the guard's own retry is a no-op",
    { guards: { g: { unless: FAILS } } },
    async (run) => {
      await run.openGate('a');
      await run.refuse(decide('g', 'abort'), 'gate_open_wait');
      expectDecided(await run.apply(answer('a')), [G_ABORTS]);
      await run.refuse(decide('g', 'abort'), 'already_settled');
    },
  ),
  onRun(
    'GUARD_WAITS_ON_OPEN_GATE',
    "a guard's pass applies under an open gate, and ends nothing",
    FREE_GUARD,
    async (run) => {
      await run.openGate('a');
      await run.apply(decide('g', 'pass'));
      await run.expectStored({ completed_steps: ['g'], run_phase: 'gate_waiting' });
    },
  ),

  onRun('GUARD_PASS_COMPLETE_OUTCOME', 'a last guard that passes completes the run', PASSING_GUARD, async (run) => {
    await run.finish('a');
    await run.expectStored({ ...ENDED, run_phase: 'completed', sealed_by: { arm: 'guard_pass_complete', step: 'g' } });
  }),
  onRun(
    'GUARD_ABORT_CASCADE',
    'an aborting guard skips its dependents and ends the run, with no reason',
    ABORTING_GUARD,
    async (run) => {
      const { stored } = await run.finish('a');
      await run.expectStored({ skipped_steps: ['g', 'later'], run_phase: 'aborted', terminal_reason: undefined });
      const conditions = [{ condition: FAILS, resolved_value: true, passed: false }];
      expectFields('the stored aborted_at', stored.aborted_at, { step_id: 'g', conditions });
    },
  ),
  onRun('GUARD_NO_ENTRY', 'a guard gets no settled entry', FREE_GUARD, async (run) => {
    const { stored } = await run.apply(decide('g', 'pass'));
    await run.expectStored({ completed_steps: ['g'] });
    expectSame('the stored settled entry of the guard', stored.settled?.g, undefined);
  }),

  ...CASCADES.map(([name, shape, act, decided]) =>
    onRun('GUARD_CASCADE_ONE_WRITE', name, shape, async (run) => expectDecided(await act(run), decided)),
  ),
  onRun(
    'GUARD_CASCADE_ONE_WRITE',
    'neither a release nor the opening of a gate settles a guard',
    WAITING_GUARD,
    async (run) => {
      await run.claim('a');
      expectDecided(await run.apply(run.releasing('a')), []);
      await run.claim('a');
      expectDecided(await run.openGate('a'), []);
    },
  ),
  onRun(
    'GUARD_CASCADE_ONE_WRITE',
    'the store asks for the cascade, which applySettlement alone leaves out',
    PASSING_GUARD,
    async (run, { store }) => {
      await run.claim('a');
      const options = { storeKeepsClaims: store.persistsClaims === true };
      const plain = applySettlement(await run.get(), run.settling('a'), run.definition, options);
      expectFields('the result without cascadeGuards', plain, { applied: true, guards: undefined });
      expectDecided(await run.finish('a'), [G_PASSES]);
    },
  ),
  ...Object.entries(UNEVALUABLE).map(([key, value]) =>
    onRun(
      'GUARD_CASCADE_TOTAL',
      `a guard whose '${key}' cannot be evaluated fails the run, and the step before it still applies`,
      { ...PASSING_GUARD, changes: { g: { [key]: value } as Partial<StepDefinition> } },
      async (run) => {
        const result = await run.finish('a');
        expectDecided(result, [{ step: 'g', outcome: 'resolution_error' }]);
        await run.expectStored({ completed_steps: ['a'], run_phase: 'failed' });
        const opening = `Guard step 'g' failed: its '${key}' could not be evaluated: `;
        const reason = result.stored.terminal_reason;
        expectThat(reason?.startsWith(opening) === true, `a terminal_reason that begins "${opening}"`, reason);
      },
    ),
  ),
];

/** The result lists exactly these guards, and the one write stored them. */
function expectDecided({ guards, stored }: Applied, decided: DecidedGuard[]): void {
  expectSame("the result's guards", guards, decided.length > 0 ? decided : undefined);
  const lists = { pass: 'completed_steps', abort: 'skipped_steps', resolution_error: 'failed_steps' } as const;
  for (const { step, outcome } of decided) {
    expectThat(
      stored[lists[outcome]].includes(step),
      `'${step}' in the stored ${lists[outcome]}`,
      stored[lists[outcome]],
    );
  }
  if (decided.length > 0) return;
  const ended = Object.values(lists).flatMap((list) => stored[list]);
  expectThat(!ended.includes('g'), "the guard 'g' not to be among the ended steps", ended);
}
