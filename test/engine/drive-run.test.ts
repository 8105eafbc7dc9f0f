import { describe, expect, it, vi } from 'vitest';
import { drive, order, start, workflow } from './harness.js';

const needsId = { type: 'object', required: ['id'] };

describe('driveRun', () => {
  it('reports each step, guard and finalizer as it starts and ends', async () => {
    const log = [];
    const definition = workflow({
      a: { handler: 'boom' },
      b: { execution: 'agent', trust: 'human_confirmed' },
      g: { execution: 'guard', depends_on: ['b'], abort_unless: 'b.lost' },
      f: { execution: 'finalizer', on_outcome: 'fail', handler: 'ok' },
    });
    await drive(definition, {
      stepStarted: (step) => log.push(`${step}…`),
      stepEnded: (step, error) => log.push(`${step} ${error?.code ?? 'ok'}`),
    });
    expect(log).toEqual([
      'a…',
      'a ENGINE_HANDLER_FAILED',
      'b…',
      'b ok',
      'g…',
      'g GUARD_RESOLUTION_ERROR',
      'f…',
      'f ok',
    ]);
  });

  it('shows a gate its message, prompt, choices and preview, with from_now on the given clock', async () => {
    const answerGate = vi.fn(async () => 'go');
    const gate = { message: 'Due {{ run.params.due | from_now }}', choices: ['go'] };
    const params = { due: '2026-01-04T00:00:00Z' };
    await drive(workflow({ a: { trust: 'human_confirmed', prompt: 'By {{ run.params.due | date }}', gate } }), {
      params,
      answerGate,
    });
    expect(answerGate.mock.calls).toEqual([
      [{ step: 'a', choices: ['go'], preview: params, message: 'Due in 3 days', prompt: 'By Jan 4, 2026' }],
    ]);
  });

  it('throws for a choice that the gate lacks', async () => {
    await expect(
      drive(workflow({ a: { trust: 'human_confirmed' } }), { choices: { a: 'maybe' } }),
    ).rejects.toMatchObject({
      name: 'WorkflowError',
      message: "Choice 'maybe' is not valid. Expected one of: approve, reject",
    });
  });

  it("lets the driver's own error through, with the step still free", async () => {
    const flow = await start(workflow({ a: { execution: 'agent' } }));
    const error = new Error('no model');
    await expect(flow.drive({ answerAgent: () => Promise.reject(error) })).rejects.toBe(error);
    expect((await flow.drive()).run.run_phase).toBe('completed');
  });

  it('fails an agent step with each of its errors, then goes on as if it had not', async () => {
    const definition = workflow({
      a: { execution: 'agent' },
      next: { depends_on: ['a'] },
      recover: { depends_on: ['a'], trigger_rule: 'one_failed' },
      f: { execution: 'finalizer', on_outcome: 'fail', handler: 'ok' },
    });
    const { run } = await drive(definition, { agentErrors: { a: ['one', 'two'] } });
    expect(run.evidence.map((entry) => entry.error)).toEqual(['one', 'two', undefined, undefined]);
    expect(run).toMatchObject({ completed_steps: ['a', 'next'], failed_steps: [], skipped_steps: ['recover'] });
  });
});

describe('a run that stays open', () => {
  const services = { orders: { adapter: 'orders_api' } };
  const missing = "Adapter 'orders_api' for service 'orders' is not registered";

  it.each([
    [{}, `${missing}. Declare this adapter under 'adapters:' in realm.yaml at your deployment root.`],
    [{ extensions: './code.js' }, missing],
  ])('tries a step with no adapter last, and once (%j)', async (top, message) => {
    const { run, stalled } = await drive(workflow({ a: { uses_service: 'orders' }, b: {} }, { services, ...top }));
    expect(stalled).toBe(message);
    expect(order(run)).toEqual(['b', 'a']);
    expect(run).toMatchObject({
      run_phase: 'running',
      failed_steps: [],
      capability_blocks: {
        a: { requirement: { kind: 'adapter', name: 'orders_api' }, code: 'ENGINE_ADAPTER_NOT_REGISTERED' },
      },
    });
  });

  it('lists every step that cannot run', async () => {
    const definition = workflow({
      ask: { execution: 'agent', preconditions: ['fine.n > 1'] },
      compute: { preconditions: ['run.params.ok == true'] },
      lost: { handler: 'lost' },
      typed: { handler: 'ok', input_schema: needsId, input_map: { other: 'run.params.id' } },
      odd: {},
      fine: {},
    });
    definition.steps.odd.trust = 'human';
    const { run, stalled } = await drive(definition, { params: { n: 1, id: 1, ok: true } });
    expect(order(run)).toEqual(['fine']);
    expect(stalled.split('\n')).toEqual([
      'Workflow stalled: nothing else can run.',
      "'ask' cannot run (precondition): Precondition failed for step 'ask'. Precondition failed: 'fine.n > 1'. Resolved value: 1.",
      "'compute' cannot run (precondition): Precondition failed for step 'compute'. Precondition failed: 'run.params.ok == true'. Resolved value: undefined.",
      "'lost' cannot run here (capability): Handler 'lost' is not registered.",
      "'typed' cannot run (input_schema): Invalid input for step 'typed': (root) must have required property 'id'.",
      expect.stringMatching(/^'odd' cannot run \(trust\): .*'human'/),
    ]);
  });

  it('goes on when a later step makes a precondition true', async () => {
    const definition = workflow({ a: { preconditions: ['b.n == 1'] }, b: { execution: 'agent' } });
    const { run } = await drive(definition, { answers: { b: { n: 1 } } });
    expect(run.evidence[1].diagnostics.precondition_trace).toEqual([
      { expression: 'b.n == 1', passed: true, resolved_value: 1 },
    ]);
  });

  it.each([
    [{ when: 'run.params.never' }, "Workflow stalled: no eligible steps in phase 'running'"],
    [{ execution: 'agent', input_schema: needsId }, "Invalid input for step 'a'"],
  ])('with the one step %j says why', async (a, message) => {
    expect((await drive(workflow({ a }))).stalled).toBe(message);
  });
});
