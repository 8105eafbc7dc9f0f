import { expectFields } from '../expect.js';
import { onRun, type SettlementRule, TWO_STEPS } from './bench.js';
import { answer, gateOn } from './deltas.js';
import { approve, gateBesideSibling } from './gate-moves.js';
import { ENDED } from './run-under-test.js';

export const GATE_RULES: SettlementRule[] = [
  onRun(
    'TERMINAL_GATE_EXCLUSION',
    "a sibling's abort ends the run and cancels the open gate",
    TWO_STEPS,
    async (run) => {
      await gateBesideSibling(run);
      const result = await run.finish('b', 'abort');
      const ended = { terminal_state: true, pending_gate: undefined, in_progress_steps: [] };
      expectFields("the result's run", result.run, ended);
      await run.expectStored(ended);
      const cancelled = { kind: 'gate_cancelled_by_abort', gate_id: 'gate-a' };
      expectFields('the stored skip_details', result.stored.skip_details, { a: cancelled });
    },
  ),
  onRun('G1_GATE_COEXISTENCE', 'a sibling settles under an open gate, and the gate stays', TWO_STEPS, async (run) => {
    await gateBesideSibling(run);
    await run.finish('b');
    await run.expectStored({ completed_steps: ['b'], run_phase: 'gate_waiting', pending_gate: gateOn('a') });
  }),

  onRun('GATE_OPEN_IDEMPOTENT', 'opening the open gate again is already_settled', {}, async (run) => {
    await run.openGate('a');
    await run.expectStored({ pending_gate: gateOn('a'), in_progress_steps: ['a'] });
    await run.refuse(run.opening('a'), 'already_settled');
  }),
  onRun('GATE_OPEN_IDEMPOTENT', 'opening an answered gate again is already_settled', {}, async (run) => {
    await approve(run);
    await run.refuse(run.opening('a'), 'already_settled');
  }),
  onRun(
    'GATE_OPEN_IDEMPOTENT',
    'opening a gate on a step settled otherwise is already_settled_by_other',
    {},
    async (run) => {
      await run.finish('a');
      await run.refuse(run.opening('a'), 'already_settled_by_other');
    },
  ),
  onRun(
    'GATE_OPEN_IDEMPOTENT',
    'a new gate id on the same step is already_open, with the live gate',
    {},
    async (run) => {
      await run.openGate('a');
      await run.refuse(run.opening('a', { gate_id: 'newer' }), 'already_open', { gate: gateOn('a') });
    },
  ),
  onRun(
    'GATE_OPEN_IDEMPOTENT',
    "a second step's gate is gate_mismatch, and it stays claimed",
    TWO_STEPS,
    async (run) => {
      await gateBesideSibling(run);
      await run.refuse(run.opening('b'), 'gate_mismatch');
      await run.expectStored({ in_progress_steps: ['b', 'a'] });
    },
  ),

  onRun('GATE_RESOLUTION_CONFLICT', 'the same choice again is already_settled', {}, async (run) => {
    await approve(run);
    await run.refuse(answer('a'), 'already_settled');
  }),
  onRun(
    'GATE_RESOLUTION_CONFLICT',
    'the same choice is already_settled while a later gate is open',
    TWO_STEPS,
    async (run) => {
      await approve(run);
      await run.openGate('b');
      await run.refuse(answer('a'), 'already_settled');
    },
  ),
  onRun(
    'GATE_RESOLUTION_CONFLICT',
    'a recorded answer wins over the same gate wrongly left open',
    TWO_STEPS,
    async (run) => {
      await approve(run);
      await run.edit({ pending_gate: gateOn('a') });
      await run.refuse(answer('a'), 'already_settled');
    },
  ),
  onRun('GATE_RESOLUTION_CONFLICT', 'another choice is a conflict that names the winner', {}, async (run) => {
    await approve(run);
    await run.refuse(answer('a', 'reject'), 'gate_choice_conflict', { winningChoice: 'approve' });
  }),
  onRun(
    'GATE_RESOLUTION_CONFLICT',
    'an unknown choice gets the list of choices, and the gate stays',
    {},
    async (run) => {
      await run.openGate('a');
      await run.refuse(answer('a', 'maybe'), 'choice_not_eligible', { choices: ['approve', 'reject'] });
    },
  ),

  onRun('GATE_MISMATCH', 'an answer to an unknown gate id is gate_mismatch', {}, async (run) => {
    await run.openGate('a');
    await run.refuse(answer('a', 'approve', { gateId: 'unknown' }), 'gate_mismatch');
  }),
  onRun('GATE_MISMATCH', 'an answer to a gate that a newer one replaced is gate_mismatch', {}, async (run) => {
    await run.openGate('a');
    await run.edit({ pending_gate: gateOn('a', { gate_id: 'newer' }) });
    await run.refuse(answer('a'), 'gate_mismatch');
  }),
  onRun('GATE_MISMATCH', 'an answer to a gate left on an ended run is run_terminal', {}, async (run) => {
    await run.openGate('a');
    await run.edit(ENDED);
    await run.refuse(answer('a'), 'run_terminal');
  }),
];
