import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import { describe, expect, it, vi } from 'vitest';
import { checkParams, hashOutput } from '../../src/index.js';
import { createProject } from '../helpers/project.js';
import { drive, entryOf, fails, returns, serviceError, start, workflow } from './harness.js';

const services = { orders: { adapter: 'api', trust: 'engine_delivered' } };

describe('what a step receives and records', () => {
  it('gives the params to a step with no dependencies, and nothing to a later one', async () => {
    const echo = async ({ params }) => ({ data: params });
    const definition = workflow({ a: { handler: 'echo' }, b: { handler: 'echo', depends_on: ['a'] } });
    const { run } = await drive(definition, { params: { n: 1 }, handlers: { echo } });
    expect(run.evidence.map((entry) => [entry.input_summary, entry.output_summary])).toEqual([
      [{ n: 1 }, { n: 1 }],
      [{}, {}],
    ]);
  });

  it('calls a service with its method, operation, mapped params and config', async () => {
    const create = vi.fn(async () => ({ status: 500, data: { id: 7 } }));
    const input_map = { id: 'run.params.order', gone: 'run.params.nope', fixed: { $literal: [1] } };
    const step = { uses_service: 'orders', service_method: 'create', input_map, config: { a: 1 }, handler: 'boom' };
    const { run } = await drive(workflow({ pay: step }, { services }), {
      params: { order: 'A' },
      adapters: { api: { create } },
    });
    expect(create.mock.calls[0]).toStrictEqual([
      'pay',
      { id: 'A', gone: undefined, fixed: [1] },
      { adapter: 'api', trust: 'engine_delivered', a: 1 },
      expect.any(AbortSignal),
    ]);
    expect(run.evidence[0]).toMatchObject({
      status: 'success',
      input_summary: { order: 'A' },
      output_summary: { id: 7 },
      effective_timeout_seconds: 3600,
      diagnostics: { input_token_estimate: 6, precondition_trace: [] },
    });
    expect(run.evidence[0].resolved_params).toStrictEqual({ id: 'A', fixed: [1] });
  });

  it.each([
    [[1], [1]],
    ['text', { data: 'text', status: 201 }],
    [null, { data: null, status: 201 }],
  ])('records the reply %j as %j', async (data, output) => {
    const adapters = { api: { fetch: async () => ({ status: 201, data }) } };
    const { run } = await drive(workflow({ a: { uses_service: 'orders' } }, { services }), { adapters });
    expect(run.evidence[0].output_summary).toEqual(output);
  });

  it('gives a handler its context, with how each earlier step settled', async () => {
    const look = vi.fn(async () => ({ warn: { message: 'careful' } }));
    const definition = workflow({
      a: { handler: 'one' },
      b: { handler: 'boom' },
      c: { handler: 'ok', when: 'run.params.never' },
      d: { handler: 'look', depends_on: ['a', 'b', 'c'], trigger_rule: 'all_done', config: { k: 1 } },
    });
    const { run } = await drive(definition, { params: { p: 1 }, handlers: { one: returns({ n: 1 }), look } });
    const settled = { settled_by_default: false, validation_rejections: 0 };
    const [, context] = look.mock.calls[0];
    expect(context).toEqual({
      run_id: run.id,
      run_params: { p: 1 },
      config: { k: 1 },
      resources: {
        a: { n: 1 },
        b: {},
        $settlement: { a: { ...settled, failed: false }, b: { ...settled, failed: true } },
      },
    });
    expect(inspect(context.resources)).toContain('a: { n: 1 }');
    expect(entryOf(run, 'd')).toMatchObject({ warn: 'careful', output_summary: {} });
  });

  it('passes on the params, one dependency, or nothing from a step with no code', async () => {
    const definition = workflow({
      first: { trust: 'human_confirmed' },
      broken: { handler: 'boom' },
      one: { depends_on: ['first'] },
      none: { depends_on: ['broken'], trigger_rule: 'all_done' },
      several: { depends_on: ['first', 'one'] },
    });
    const { run } = await drive(definition, { params: { n: 1 } });
    const bare = run.evidence.filter((entry) => entry.output_source);
    expect(bare.map((entry) => [entry.step_id, entry.output_source, entry.output_summary])).toEqual([
      ['first', 'run_params', { n: 1 }],
      ['one', 'dependency', { n: 1 }],
      ['none', 'none', {}],
      ['several', 'none', {}],
    ]);
  });

  it('treats constructor and __proto__ as ordinary names', async () => {
    const output = JSON.parse('{"__proto__":{"n":1}}');
    const definition = workflow({
      constructor: { handler: 'odd' },
      ['__proto__']: { depends_on: ['constructor'], trust: 'human_confirmed' },
      toString: { depends_on: ['__proto__'], when: '__proto__.__proto__.n == 1' },
    });
    const { run } = await drive(definition, { handlers: { odd: returns(output) }, answerGate: async () => 'approve' });
    expect(Object.keys(run.settled)).toEqual(['constructor', '__proto__', 'toString']);
    expect(JSON.stringify(entryOf(run, 'toString').output_summary)).toBe('{"__proto__":{"n":1}}');
  });
});

describe('a failing step', () => {
  const cycle = {};
  cycle.self = cycle;
  const deep = JSON.parse(`${'['.repeat(201)}${']'.repeat(201)}`);
  const foreign = Object.assign(new Error('theirs'), { name: 'WorkflowError', code: 'THEIRS' });

  it.each([
    [fails('boom'), 'ENGINE_HANDLER_FAILED', "Handler 'h' threw: boom"],
    [() => Promise.reject('text'), 'ENGINE_HANDLER_FAILED', "Handler 'h' threw: text"],
    [() => Promise.reject(serviceError()), 'BUSY', 'busy'],
    [() => Promise.reject(foreign), 'THEIRS', 'theirs'],
    [async () => {}, 'ENGINE_INTERNAL', "Dispatcher failed: Cannot read properties of undefined (reading 'abort')"],
    [
      returns(cycle),
      'VALIDATION_OUTPUT_SCHEMA',
      "The output of step 'a' cannot be stored as JSON: Converting circular",
    ],
    [returns({ n: 1n }), 'VALIDATION_OUTPUT_SCHEMA', 'BigInt'],
    [returns(deep), 'VALIDATION_OUTPUT_SCHEMA', 'nesting limit, 200 levels'],
  ])('handler %#', async (h, code, message) => {
    const flow = await start(workflow({ a: { handler: 'h' } }), { handlers: { h } });
    const reply = await flow.advance();
    expect(reply).toMatchObject({ status: 'error', error_code: code, run_phase: 'failed' });
    expect(reply.errors).toEqual([expect.stringContaining(message)]);
    expect(reply.evidence).toMatchObject([{ status: 'error', error: reply.errors[0], evidence_hash: hashOutput({}) }]);
  });

  it.each([
    ['fetch', 'ENGINE_ADAPTER_FAILED', "Adapter 'api' threw: down"],
    ['delete', 'ADAPTER_OP_UNSUPPORTED', "Adapter 'api' does not support service_method 'delete'"],
  ])('adapter %s', async (service_method, error_code, message) => {
    const definition = workflow({ a: { uses_service: 'orders', service_method } }, { services });
    const flow = await start(definition, { adapters: { api: { fetch: fails('down') } } });
    expect(await flow.advance()).toMatchObject({ error_code, errors: [message] });
  });
});

describe('evidence', () => {
  it('has the hashes that Realm gives', async () => {
    const review = {
      risk: 'high',
      key_changes: ['deliverWebhook retries a failed POST up to 5 times'],
      recommendation: 'approve',
      review_comment: 'Approve. The retry loop is bounded by MAX_RETRIES and the new test covers one failed delivery.',
    };
    const definition = workflow({
      total: { handler: 'total' },
      empty: { handler: 'ok' },
      paid: { handler: 'paid' },
      review: { execution: 'agent' },
      confirm: { depends_on: ['review'], trust: 'human_confirmed' },
    });
    const handlers = { total: returns({ total: 40 }), paid: returns({ paid: 20 }) };
    const { run } = await drive(definition, { handlers, answers: { review } });
    expect(run.evidence.map((entry) => entry.evidence_hash)).toEqual([
      '78312715ca256456f03f52cc6f1cc5a68479cb90c62853845a613ca3a607f789',
      '44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',
      expect.stringMatching(/^02e8468b/),
      expect.stringMatching(/^920f6d01bc0b89f6/),
      expect.stringMatching(/^920f6d01bc0b89f6/),
      expect.stringMatching(/^c6ea3e5f5b0966f1/),
    ]);
    expect(hashOutput({ a: 1, b: 2 })).not.toBe(hashOutput({ b: 2, a: 1 }));
  });

  it('keeps the JSON form of an output', async () => {
    const h = returns({ at: new Date(0), gone: undefined, nan: Number.NaN });
    const { run } = await drive(workflow({ a: { handler: 'h' } }), { handlers: { h } });
    expect(run.evidence[0].output_summary).toStrictEqual({ at: '1970-01-01T00:00:00.000Z', nan: null });
  });

  it('is safe from a handler that changes what it was given, or what was returned earlier', async () => {
    const returned = { items: [2, 1] };
    const seen = [];
    const meddle = async ({ params }, { resources, run_params, config }) => {
      seen.push(JSON.stringify([params, resources.a, run_params, config]));
      for (const list of [params.items, resources.a.items, run_params.list, config.list, returned.items]) list.push(9);
      expect(resources.a.items).toEqual([2, 1, 9]);
      if (seen.length === 1) throw serviceError();
      return {};
    };
    const definition = workflow({
      a: { handler: 'first' },
      b: {
        handler: 'meddle',
        depends_on: ['a'],
        config: { list: [] },
        input_map: { items: 'context.resources.a.items' },
        retry: { max_attempts: 2 },
      },
    });
    const { run } = await drive(definition, { params: { list: [] }, handlers: { first: returns(returned), meddle } });
    expect(run.run_phase).toBe('completed');
    expect(seen[1]).toBe(seen[0]);
    expect(run.params).toEqual({ list: [] });
    expect(run.evidence[0].output_summary).toEqual({ items: [2, 1] });
    expect(run.evidence[2].resolved_params).toEqual({ items: [2, 1] });
  });
});

describe('agent steps', () => {
  const schema = {
    type: 'object',
    required: ['n'],
    properties: { n: { type: 'number' } },
    additionalProperties: false,
  };

  it('are asked with prompt, profile and schema, and keep _debug and tool calls apart', async () => {
    const { root } = createProject({ 'profiles/judge.md': 'Be fair.' });
    const step = {
      execution: 'agent',
      prompt: 'Is {{ run.params.x }} big?',
      agent_profile: 'judge',
      input_schema: schema,
    };
    const toolCalls = [{ server_id: 's', tool: 't', args: {}, result: 'r', duration_ms: 1 }];
    const answerAgent = vi.fn((_, submit) => submit({ n: 1, _debug: 'why' }, toolCalls));
    const { run } = await drive(workflow({ ask: step }, {}, root), { params: { x: 5 }, answerAgent });
    expect(answerAgent.mock.calls[0][0]).toStrictEqual({
      step: 'ask',
      prompt: 'Is 5 big?',
      profile: 'Be fair.',
      schema,
    });
    expect(run.evidence[0].output_summary).toEqual({ n: 1 });
    expect(run.evidence[0]).toMatchObject({
      debug_output: 'why',
      tool_calls: toolCalls,
      agent_profile: 'judge',
      agent_profile_hash: createHash('sha256').update('Be fair.').digest('hex'),
    });
  });

  it.each([
    ['input_schema', 'VALIDATION_INPUT_SCHEMA', "Invalid input for step 'ask'"],
    ['output_schema', 'VALIDATION_OUTPUT_SCHEMA', "Output validation failed for step 'ask'"],
  ])('leave no evidence for an answer that %s refuses', async (key, error_code, message) => {
    const flow = await start(workflow({ ask: { execution: 'agent', [key]: schema } }));
    expect(await flow.step('ask', { n: '1' })).toMatchObject({
      status: 'error',
      error_code,
      errors: [message],
      error_details: { errors: [{ path: '/n', message: 'must be number', keyword: 'type' }] },
      evidence: [],
      run_phase: 'running',
    });
    expect((await flow.step('ask', { n: 1 })).evidence[0].diagnostics.validation_rejections).toBe(1);
  });

  const untilSettled = async (_, submit) => {
    while (await submit({}));
  };

  it('fail at the sixth refused answer', async () => {
    const { run } = await drive(workflow({ ask: { execution: 'agent', input_schema: schema } }), {
      answerAgent: untilSettled,
    });
    expect(run.terminal_reason).toBe("Step 'ask' failed: Step 'ask' exhausted its validation-rejection budget (6/6)");
  });

  it('take their default output when told to', async () => {
    const validation_exhaustion = { threshold: 2, mode: 'default', default_output: { n: 0 } };
    const definition = workflow({
      ask: { execution: 'agent', output_schema: schema, validation_exhaustion },
      note: {
        depends_on: ['ask'],
        when: ['$settlement.ask.settled_by_default', '$settlement.ask.validation_rejections == 2'],
      },
    });
    const { run } = await drive(definition, { answerAgent: untilSettled });
    expect(run).toMatchObject({ completed_steps: ['ask', 'note'], defaulted_steps: ['ask'] });
    expect(run.evidence[0].output_summary).toEqual({ n: 0 });
  });
});

describe('context files', () => {
  it('are read once, when the first step executes', async () => {
    const project = createProject({ 'rules.md': 'old' });
    const prompt = '{{ workflow.context.rules }}|{{ workflow.context.rules.raw }}|{{ workflow.context.lost }}';
    const workflow_context = { rules: { source: { path: 'rules.md' } }, lost: { source: { path: 'lost.md' } } };
    const steps = {
      a: { execution: 'agent', prompt },
      b: { execution: 'agent', prompt },
      c: { execution: 'agent', prompt },
    };
    const prompts = [];
    const answerAgent = async (question, submit) => {
      prompts.push(question.prompt);
      await submit({});
      project.write({ 'rules.md': 'new' });
    };
    await drive(workflow(steps, { workflow_context }, project.root), { answerAgent });
    const filled = '<rules>\nold\n</rules>|old|{{ workflow.context.lost }}';
    expect(prompts).toEqual([prompt, filled, filled]);
  });
});

it('checks params against params_schema', () => {
  const params_schema = { type: 'object', required: ['id'], properties: { id: { type: 'string' } } };
  const definition = workflow({ a: {} }, { params_schema });
  expect(() => checkParams(definition, { id: 'A' })).not.toThrow();
  expect(() => checkParams(definition, { id: 1 })).toThrow("Invalid params for workflow 'flow': /id must be string");
  expect(() => checkParams(definition, {})).toThrow(
    "Invalid params for workflow 'flow': (root) must have required property 'id'",
  );
});
