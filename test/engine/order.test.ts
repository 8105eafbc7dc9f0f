import { describe, expect, it, vi } from 'vitest';
import { drive, entryOf, order, returns, start, workflow } from './harness.js';

describe('trigger rules', () => {
  const ending = { c: { handler: 'ok' }, f: { handler: 'boom' }, s: { when: 'run.params.never' } };
  const pairs = ['cc', 'cf', 'cs', 'ff', 'fs', 'ss'];

  it.each([
    ['all_success', ['cc']],
    ['all_failed', ['ff']],
    ['all_done', pairs],
    ['one_failed', ['cf', 'ff', 'fs']],
    ['one_success', ['cc', 'cf', 'cs']],
    ['none_failed', ['cc', 'cs', 'ss']],
  ])('%s runs a step whose dependencies completed, failed or were skipped as in %j', async (trigger_rule, wanted) => {
    for (const pair of pairs) {
      const z = { depends_on: ['x', 'y'], trigger_rule };
      const { run } = await drive(workflow({ first: {}, x: ending[pair[0]], y: ending[pair[1]], z }));
      expect(wanted.includes(pair) ? run.completed_steps : run.skipped_steps, pair).toContain('z');
    }
  });

  it('does not wait for the other dependencies under one_success', async () => {
    const { run } = await drive(workflow({ z: { depends_on: ['x', 'y'], trigger_rule: 'one_success' }, x: {}, y: {} }));
    expect(order(run)).toEqual(['x', 'z', 'y']);
  });
});

describe('order and ending', () => {
  it('runs auto steps before agent steps, each in file order', async () => {
    const { run } = await drive(
      workflow({ g1: { execution: 'agent' }, g2: { execution: 'agent' }, a: { depends_on: ['g1'] }, b: {} }),
    );
    expect(order(run)).toEqual(['b', 'g1', 'a', 'g2']);
  });

  it('propagates skips against file order, and says why', async () => {
    const { run } = await drive(
      workflow({
        d: { depends_on: ['c'] },
        c: { depends_on: ['b'] },
        b: { depends_on: ['a'], when: ['a.n > 1', 'a.m'] },
        a: {},
      }),
      { params: { n: 1 } },
    );
    expect(run).toMatchObject({ skipped_steps: ['b', 'c', 'd'], sealed_by: { arm: 'complete', step: 'a' } });
    expect(order(run)).toEqual(['a']);
    expect(run.skip_details.b).toEqual({
      kind: 'when_false',
      expression: 'a.n > 1 && a.m',
      leaves: [
        { leaf: 'a.n > 1', lhs_present: true, resolved_value: 1, passed: false },
        { leaf: 'a.m', lhs_present: false, passed: false },
      ],
    });
    expect(run.skip_details.c).toEqual({
      kind: 'trigger_rule_unsatisfiable',
      rule: 'all_success',
      blocking_deps: [{ dep: 'b', state: 'skipped' }],
    });
  });

  const boom = "Handler 'boom' threw: boom";
  it.each([
    [{ a: { handler: 'boom' }, b: {} }, 'completed', 'Workflow completed.'],
    [{ a: {}, b: { handler: 'boom' } }, 'failed', `Step 'b' failed: ${boom}`],
    [{ b: { handler: 'boom' }, a: { handler: 'boom' } }, 'failed', `2 steps failed: a ("${boom}"), b ("${boom}").`],
  ])('lets the last step decide the phase: %j', async (steps, run_phase, terminal_reason) => {
    expect((await drive(workflow(steps))).run).toMatchObject({ run_phase, terminal_reason, terminal_state: true });
  });

  it('ends at once on an abort, leaving unrelated steps in no list', async () => {
    const { run } = await drive(workflow({ a: { handler: 'quit' }, after: { depends_on: ['a'] }, other: {} }));
    expect(run).toMatchObject({
      run_phase: 'aborted',
      terminal_reason: "Handler 'a' aborted the run: enough",
      skipped_steps: ['a', 'after'],
      completed_steps: [],
      aborted_at: { step_id: 'a', abort_message: 'enough' },
      evidence: [{ status: 'skipped', error: 'enough', output_summary: { aborted: true, abort_message: 'enough' } }],
    });
  });
});

describe('guards', () => {
  const guarded = (guard) =>
    workflow({ a: {}, g: { execution: 'guard', depends_on: ['a'], ...guard }, b: { depends_on: ['g'] } });

  it('pass', async () => {
    const { run } = await drive(guarded({ abort_unless: 'a.n > 0' }), { params: { n: 1 } });
    expect(run.completed_steps).toEqual(['a', 'g', 'b']);
    expect(JSON.stringify(entryOf(run, 'g').output_summary)).toBe(
      '{"conditions":[{"condition":"a.n > 0","resolved_value":1,"passed":true}],"aborted":false}',
    );
  });

  it.each([
    [undefined, "Guard step 'g' aborted the run."],
    ['Too small.', 'Too small.'],
  ])('abort with the message %s', async (abort_message, error) => {
    const { run } = await drive(guarded({ abort_unless: 'a.n > 5', abort_message }), { params: { n: 1 } });
    const conditions = [{ condition: 'a.n > 5', resolved_value: 1, passed: false }];
    expect(run).toMatchObject({ run_phase: 'aborted', skipped_steps: ['g', 'b'], aborted_at: { conditions } });
    expect(run).not.toHaveProperty('terminal_reason');
    expect(entryOf(run, 'g')).toMatchObject({ status: 'error', error });
    expect(entryOf(run, 'g').output_summary).toEqual({ conditions, aborted: true, abort_message });
  });

  it('fail the run on a path that finds nothing, even after a false condition', async () => {
    const flow = await start(guarded({ abort_unless: ['a.n > 5', 'a.m == 1'] }), { params: { n: 1 } });
    const reply = await flow.advance();
    expect(reply).toMatchObject({
      run_phase: 'failed',
      guards: [{ step: 'g', outcome: 'resolution_error' }],
      ended_by: { arm: 'guard_resolution_error', step: 'g', reason: "Guard step 'g' failed: unresolvable path 'a.m'" },
    });
    expect(entryOf(reply, 'g')).toMatchObject({
      error: "Guard resolution error: unresolvable path 'a.m' (condition: a.m == 1)",
      output_summary: { error: 'Unresolvable path: a.m' },
    });
  });

  it('are decided before any step when they depend on nothing', async () => {
    const { run } = await drive(workflow({ a: {}, g: { execution: 'guard', abort_unless: 'a.n' } }));
    expect(order(run)).toEqual(['g']);
  });
});

describe('finalizers', () => {
  const finalizer = (on_outcome, handler = 'ok') => ({ execution: 'finalizer', on_outcome, handler });
  const all = {
    always: finalizer('always'),
    mixed: finalizer('completed_with_failed_steps'),
    good: finalizer('complete'),
    bad: finalizer(['fail', 'abort']),
  };

  it.each([
    [{ a: {} }, ['a', 'good', 'always']],
    [{ a: { trust: 'human_confirmed' } }, ['a', 'a', 'good', 'always']],
    [{ a: { handler: 'boom' } }, ['a', 'bad', 'always']],
    [{ a: { handler: 'quit' } }, ['a', 'bad', 'always']],
    [{ a: { handler: 'boom' }, b: {} }, ['a', 'b', 'mixed', 'good', 'always']],
  ])('after %j run as %j', async (steps, wanted) => {
    expect(order((await drive(workflow({ ...all, ...steps }))).run)).toEqual(wanted);
  });

  it('go on after one fails, see every output, and leave the phase alone', async () => {
    const look = vi.fn(returns({}));
    const steps = {
      a: {},
      f1: finalizer('always', 'boom'),
      f2: finalizer('always', 'quit'),
      f3: finalizer('always', 'look'),
    };
    const { run } = await drive(workflow(steps), { params: { n: 1 }, handlers: { look } });
    expect(run).toMatchObject({ run_phase: 'completed', failed_steps: ['f1', 'f2'], completed_steps: ['a', 'f3'] });
    expect(entryOf(run, 'f1').error).toBe("Finalizer 'f1' failed: Handler 'boom' threw: boom");
    expect(entryOf(run, 'f2').error).toBe("Finalizer 'f2' returned abort: enough");
    expect(look.mock.calls[0][0]).toEqual({ params: {} });
    expect(look.mock.calls[0][1].resources.a).toEqual({ n: 1 });
  });

  it('stay pending from the first whose handler is missing, until it is there', async () => {
    const flow = await start(workflow({ a: {}, f1: finalizer('always', 'late'), f2: finalizer('always') }));
    expect((await flow.advance()).warnings).toEqual([expect.stringContaining("Handler 'late' is not registered")]);
    expect((await flow.get()).finalizer_ledger).toEqual({
      f1: { status: 'pending', rank: 0 },
      f2: { status: 'pending', rank: 1 },
    });
    flow.registry.register('handler', 'late', { id: 'late', execute: returns({}) });
    expect(order(await flow.advance())).toEqual(['f1', 'f2']);
  });
});
