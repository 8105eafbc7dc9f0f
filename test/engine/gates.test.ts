import { describe, expect, it, vi } from 'vitest';
import { gateChoices } from '../../src/workflow/gate-choices.js';
import { drive, order, START, start, workflow } from './harness.js';

const at = (seconds) => ({ now: new Date(START + seconds * 1000) });

async function opened(gate, more = {}, options = {}) {
  const flow = await start(workflow({ ask: { trust: 'human_confirmed', gate }, ...more }), { params: { n: 1 } });
  const reply = await flow.advance({ ...at(0), ...options });
  return { flow, reply, gateId: reply.gate?.gate_id };
}

describe('a gate', () => {
  it('takes its choices from itself, then the schema, then the default', () => {
    const input_schema = { properties: { choice: { enum: ['a', 'b'] } } };
    expect(gateChoices({ trust: 'human_reviewed', input_schema, gate: { choices: ['x'] } })).toEqual(['x']);
    expect(gateChoices({ trust: 'human_confirmed', input_schema })).toEqual(['a', 'b']);
    expect(gateChoices({ trust: 'human_confirmed' })).toEqual(['approve', 'reject']);
    expect(gateChoices({ gate: { choices: ['x'] } })).toBeUndefined();
  });

  it('opens after the work, and holds up every other step', async () => {
    const { flow, reply } = await opened({ message: 'Pay {{ context.resources.ask.n }}?' }, { other: {} });
    expect(reply).toMatchObject({
      status: 'confirm_required',
      run_phase: 'gate_waiting',
      evidence: [{ status: 'success' }],
      gate: { step_name: 'ask', preview: { n: 1 }, display: 'Pay 1?' },
    });
    expect(await flow.step('other')).toMatchObject({ status: 'blocked', blocked_reason: { eligible_steps: [] } });
  });

  it('completes its step whatever the choice, which later steps can read', async () => {
    const next = (choice) => ({ depends_on: ['ask'], when: [`ask.choice == ${choice}`, 'ask.n == 1'] });
    const { flow, gateId } = await opened({ message: 'Sure?' }, { yes: next('approve'), no: next('reject') });
    const reply = await flow.answer(gateId, 'reject', { respondedBy: 'reviewer', ...at(5) });
    expect(reply).toMatchObject({ status: 'ok', run_phase: 'running', next_actions: [{ step: 'no' }] });
    expect(reply.evidence).toMatchObject([
      {
        kind: 'gate_response',
        duration_ms: 5000,
        input_summary: { choice: 'reject' },
        output_summary: { n: 1, choice: 'reject' },
        gate_message: 'Sure?',
        responded_by: 'reviewer',
      },
    ]);
    expect(await flow.get()).toMatchObject({ completed_steps: ['ask'], skipped_steps: ['yes'] });
  });

  it('refuses a wrong choice, another gate and a changed mind, and accepts a repeat', async () => {
    const { flow, gateId } = await opened(undefined, { other: {} });
    expect(await flow.answer(gateId, 'maybe')).toMatchObject({
      error_code: 'VALIDATION_INPUT_SCHEMA',
      errors: ["Choice 'maybe' is not valid. Expected one of: approve, reject"],
    });
    expect((await flow.answer('other', 'approve')).error_code).toBe('STATE_BLOCKED');
    const { run_version } = await flow.answer(gateId, 'approve');
    expect(await flow.answer(gateId, 'approve')).toMatchObject({
      status: 'ok',
      run_version,
      gate_claim: { proof: 'spent' },
    });
    expect((await flow.answer(gateId, 'reject')).error_code).toBe('STATE_BLOCKED');
    await flow.advance();
    expect((await flow.answer('other', 'approve')).error_code).toBe('STATE_RUN_TERMINAL');
  });

  it('gives its claim token only to the call that opened it', async () => {
    const driver = { by: 'nightly', by_source: 'stated', channel: 'cli' };
    const { flow, reply, gateId } = await opened(undefined, {}, { driver });
    expect(reply.evidence[0].driven_by).toEqual(driver);
    expect((await flow.advance()).gate).not.toHaveProperty('claim_token');
    const answer = await flow.answer(gateId, 'approve', { claimToken: reply.gate.claim_token });
    expect(answer.gate_claim).toEqual({ proof: 'matched', opened_by: driver });
  });

  it.each([
    [
      '{{ run.params.a }} {{ run.params.b | upper }}',
      'GATE_MESSAGE_UNRESOLVABLE',
      'gate.message has unresolvable references: run.params.a, run.params.b',
    ],
    ['{{ run.params.n | shout }}', 'FILTER_UNKNOWN', "gate.message uses unknown filter 'shout'"],
  ])('with the message %s leaves its step unsettled', async (message, error_code, text) => {
    const { flow, reply } = await opened({ message });
    expect(reply).toMatchObject({ error_code, errors: [text], run_phase: 'running' });
    expect(await flow.drive()).toMatchObject({ stalled: text, run: { in_progress_steps: [], failed_steps: [] } });
  });

  it('replies ok to an answer that makes a guard abort', async () => {
    const guard = { execution: 'guard', depends_on: ['ask'], abort_unless: 'ask.choice == approve' };
    const { flow, gateId } = await opened(undefined, { guard });
    expect(await flow.answer(gateId, 'reject')).toMatchObject({
      status: 'ok',
      run_phase: 'aborted',
      ended_by: { arm: 'guard_abort', step: 'guard' },
    });
  });

  it('is cancelled when a step that was already running aborts', async () => {
    let abort = () => {};
    const slow = vi.fn(() => new Promise((resolve) => (abort = () => resolve({ abort: { message: 'stop' } }))));
    const flow = await start(workflow({ ask: { trust: 'human_confirmed' }, slow: { handler: 'slow' } }), {
      handlers: { slow },
    });
    const running = flow.step('slow');
    await vi.waitFor(() => expect(slow).toHaveBeenCalled());
    const { gate } = await flow.step('ask');
    abort();
    expect((await running).run_phase).toBe('aborted');
    expect((await flow.get()).skip_details.ask).toEqual({ kind: 'gate_cancelled_by_abort', gate_id: gate.gate_id });
  });

  it('that loses a race to another gate leaves its step free to run again', async () => {
    const flow = await start(workflow({ a: { trust: 'human_confirmed' }, b: { trust: 'human_confirmed' } }));
    const [first, second] = await Promise.all([flow.step('a'), flow.step('b')]);
    expect([first.status, second.error_code]).toEqual(['confirm_required', 'STATE_BLOCKED']);
    expect((await flow.drive()).run.completed_steps).toEqual(['a', 'b']);
  });
});

describe('expiry', () => {
  const byDefault = { timeout_seconds: 60, on_expiry: 'settle_default', default_choice: 'reject' };
  const byAbort = { timeout_seconds: 60, on_expiry: 'abort' };

  it('is carried out by the next call once due', async () => {
    const { flow } = await opened(byDefault, { next: { depends_on: ['ask'] } });
    expect((await flow.advance(at(59))).status).toBe('confirm_required');
    const reply = await flow.advance(at(60));
    expect(order(reply)).toEqual(['ask', 'next']);
    expect(reply.evidence[0]).toMatchObject({
      responded_by: 'timeout',
      resolution: 'expired_default',
      output_summary: { choice: 'reject' },
    });
  });

  it('can abort the run', async () => {
    const { flow } = await opened(byAbort);
    const { evidence } = await flow.advance(at(60));
    expect(evidence).toMatchObject([
      { resolution: 'expired_abort', output_summary: { gate_expired: true, disposition: 'abort' } },
    ]);
    expect(await flow.get()).toMatchObject({
      sealed_by: { arm: 'gate_expiry_abort' },
      terminal_reason: "Gate 'ask' expired and the run aborted per the workflow's declared on_expiry.",
    });
  });

  it.each([
    [byDefault, 'reject', { status: 'ok', answer_recorded: false, run_phase: 'completed' }],
    [byDefault, 'approve', { error_code: 'STATE_BLOCKED', answer_recorded: false }],
    [byAbort, 'approve', { error_code: 'STATE_RUN_TERMINAL', answer_recorded: false }],
    [{ timeout_seconds: 60 }, 'approve', { status: 'ok', answer_recorded: true }],
  ])('under %j meets a late %s with %j', async (gate, choice, wanted) => {
    const { flow, gateId } = await opened(gate);
    expect(await flow.answer(gateId, choice, at(61))).toMatchObject(wanted);
  });

  it('never happens while a run is driven', async () => {
    const flow = await start(workflow({ ask: { trust: 'human_confirmed', gate: byAbort } }));
    const answerGate = async () => {
      flow.clock.now += 3_600_000;
      return 'approve';
    };
    expect((await flow.drive({ answerGate })).run.sealed_by.arm).toBe('gate_resolution_complete');
  });

  it('may be further off than a date can hold', async () => {
    const { run } = await drive(
      workflow({ ask: { trust: 'human_confirmed', gate: { ...byAbort, timeout_seconds: 1e15 } } }),
    );
    expect(run.run_phase).toBe('completed');
  });
});
