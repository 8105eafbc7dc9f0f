import { expectFields, expectSame } from '../expect.js';
import { DEFAULTED, sampleEvidence } from '../samples.js';
import { changeSteps, onRun, type SettlementRule, TWO_STEPS } from './bench.js';
import { answer, DUE, EXPIRES_TO_ABORT, EXPIRES_TO_DEFAULT, expire, gateOn, NOT_YET_DUE } from './deltas.js';
import { gateBesideSibling, letExpire } from './gate-moves.js';

const BY_TIMEOUT = { token: 'gate-a', outcome: 'gate', choice: 'reject', resolved_by: 'timeout' } as const;

export const EXPIRY_RULES: SettlementRule[] = [
  onRun(
    'EXPIRE_ARM_MATRIX',
    'a gate not due at the given time is not_expired, and takes an answer',
    {},
    async (run) => {
      await run.openGate('a', EXPIRES_TO_ABORT);
      await run.refuse(expire('a'), 'not_expired', { now: NOT_YET_DUE });
      await run.apply(answer('a'), NOT_YET_DUE);
    },
  ),
  ...[EXPIRES_TO_DEFAULT, EXPIRES_TO_ABORT].map((gate) =>
    onRun('EXPIRE_ARM_MATRIX', `repeating an expiry to '${gate.on_expiry}' is already_settled`, {}, async (run) => {
      await letExpire(run, gate);
      await run.refuse(expire('a'), 'already_settled', { now: DUE });
    }),
  ),
  onRun('EXPIRE_ARM_MATRIX', 'an expiry on a run that ended in another way is run_terminal', TWO_STEPS, async (run) => {
    await gateBesideSibling(run, EXPIRES_TO_ABORT);
    await run.finish('b', 'abort');
    await run.refuse(expire('a'), 'run_terminal', { now: DUE });
  }),
  onRun('EXPIRE_ARM_MATRIX', 'an expiry of another gate id is gate_mismatch', {}, async (run) => {
    await run.openGate('a', EXPIRES_TO_ABORT);
    await run.refuse(expire('unknown'), 'gate_mismatch', { now: DUE });
  }),
  onRun('EXPIRE_ARM_MATRIX', 'a due gate without on_expiry is no_disposition, and stays open', {}, async (run) => {
    const gate = { expires_at: DUE.toISOString() };
    await run.openGate('a', gate);
    await run.refuse(expire('a'), 'no_disposition', { now: DUE });
    await run.expectStored({ pending_gate: gateOn('a', gate) });
  }),

  onRun(
    'EXPIRE_ABORT_CASCADE',
    "an expiry to 'abort' closes the gate, ends the run and mints the abort finalizer in one write",
    { finalizers: { fin: 'abort' } },
    async (run) => {
      const { stored } = await letExpire(run, EXPIRES_TO_ABORT);
      await run.expectStored({
        run_phase: 'aborted',
        sealed_by: { arm: 'gate_expiry_abort', step: 'a' },
        pending_gate: undefined,
        in_progress_steps: [],
        skipped_steps: ['a'],
        finalizer_ledger: { fin: { status: 'pending', rank: 0 } },
      });
      expectFields('the stored aborted_at', stored.aborted_at, { step_id: 'a' });
      expectSame('the stored settled entry of the step', stored.settled?.a, undefined);
    },
  ),
  onRun('EXPIRE_ABORT_CASCADE', "an expiry to 'abort' skips the step as gate_expired", {}, async (run) => {
    const { stored } = await letExpire(run, EXPIRES_TO_ABORT);
    await run.expectStored({ skip_details: { a: { kind: 'gate_expired', gate_id: 'gate-a' } } });
    expectFields('the last entry', stored.evidence.at(-1), { responded_by: 'timeout', resolution: 'expired_abort' });
  }),
  onRun('EXPIRE_ABORT_CASCADE', "an expiry to 'abort' writes no defaulted_steps", TWO_STEPS, async (run) => {
    await run.finish('b', 'complete', { evidence: [sampleEvidence('b', { diagnostics: DEFAULTED })] });
    const result = await letExpire(run, EXPIRES_TO_ABORT);
    expectFields("the result's run", result.run, { defaulted_steps: undefined });
    await run.expectStored({ defaulted_steps: undefined });
  }),

  onRun(
    'EXPIRE_DEFAULT_RESOLVE',
    'an expiry answers with the default, and completes a finished run',
    {},
    async (run) => {
      await letExpire(run);
      const sealed_by = { arm: 'gate_expiry_default', step: 'a' } as const;
      await run.expectStored({
        settled: { a: BY_TIMEOUT },
        pending_gate: undefined,
        run_phase: 'completed',
        sealed_by,
      });
    },
  ),
  onRun(
    'EXPIRE_DEFAULT_RESOLVE',
    'an expiry to the default leaves the run live while a sibling runs',
    TWO_STEPS,
    async (run) => {
      await run.claim('b');
      await letExpire(run);
      await run.expectStored({ completed_steps: ['a'], in_progress_steps: ['b'], run_phase: 'running' });
    },
  ),
  onRun(
    'EXPIRE_DEFAULT_RESOLVE',
    'the default fixed at opening beats a definition that changed since',
    {},
    async (run) => {
      await run.openGate('a', EXPIRES_TO_DEFAULT);
      const gate = { timeout_seconds: 1, on_expiry: 'settle_default', default_choice: 'approve' } as const;
      run.definition = changeSteps(run.definition, { a: { gate } });
      await run.apply(expire('a'), DUE);
      await run.expectStored({ settled: { a: BY_TIMEOUT } });
    },
  ),
  onRun('EXPIRE_DEFAULT_RESOLVE', "an expiry's entry is attributed to the time-out, with no proof", {}, async (run) => {
    const { stored } = await letExpire(run);
    expectFields('the last entry', stored.evidence.at(-1), {
      kind: 'gate_response',
      input_summary: { choice: 'reject' },
      responded_by: 'timeout',
      resolution: 'expired_default',
      claim_proof: undefined,
    });
  }),
];
