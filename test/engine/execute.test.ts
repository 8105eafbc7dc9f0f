import { describe, expect, it, vi } from 'vitest';
import {
  advanceRun,
  declareReleaseLine,
  InMemoryStore,
  releaseLineOf,
  VERSION,
  WorkflowError,
} from '../../src/index.js';
import { createProject } from '../helpers/project.js';
import { fails, order, returns, serviceError, start, workflow } from './harness.js';

const line = workflow({
  a: { execution: 'agent' },
  b: { depends_on: ['a'] },
  c: { depends_on: ['b'], execution: 'agent', prompt: 'n is {{ context.resources.b.n }}' },
});

describe('executeStep and executeChain', () => {
  it('run one step, or that step and the auto steps after it', async () => {
    expect(order(await (await start(line)).step('a'))).toEqual(['a']);
    expect(await (await start(line)).chain('a', { n: 1 })).toMatchObject({
      command: 'a',
      status: 'ok',
      data: { n: 1 },
      chained_auto_steps: [{ step: 'b', run_phase: 'running' }],
      next_actions: [{ step: 'c', execution: 'agent', prompt: 'n is 1' }],
    });
  });

  it('use the dispatcher for the named step only', async () => {
    const dispatcher = vi.fn(async () => ({ from: 'dispatcher' }));
    const flow = await start(workflow({ a: {}, b: { depends_on: ['a'] } }));
    const { evidence } = await flow.chain('a', { n: 1 }, { dispatcher });
    expect(dispatcher.mock.calls).toMatchObject([
      ['a', { n: 1 }, { in_progress_steps: ['a'] }, expect.any(AbortSignal)],
    ]);
    expect(evidence[1]).toMatchObject({ output_source: 'dependency', output_summary: { from: 'dispatcher' } });
  });

  it('fail the step when the dispatcher throws', async () => {
    const reply = await (await start(line)).chain('a', {}, { dispatcher: fails('lost') });
    expect(reply).toMatchObject({ errors: ['Dispatcher failed: lost'], run_phase: 'failed' });
  });

  it.each([
    ['c', "Step 'c' is not eligible. Eligible steps: a."],
    ['toString', "The workflow has no step 'toString'. Use one of: a, b, c."],
  ])('are blocked for %s', async (step, suggestion) => {
    const reply = await (await start(line)).step(step);
    expect(reply).toMatchObject({
      status: 'blocked',
      run_version: 0,
      blocked_reason: { eligible_steps: ['a'], suggestion },
    });
  });

  it('are blocked by a precondition', async () => {
    const reply = await (await start(workflow({ a: { preconditions: ['x.n > 1'] }, x: {} }))).step('a');
    expect(reply.status).toBe('blocked');
    expect(reply.blocked_reason.suggestion).toContain("Precondition failed: 'x.n > 1'");
  });

  it('refuse an answer that is not an object', async () => {
    expect((await (await start(line)).step('a', 'text')).error_code).toBe('VALIDATION_INPUT_SCHEMA');
  });

  it('tell the caller to stop once the run has ended', async () => {
    const flow = await start(workflow({ a: {} }));
    await flow.advance();
    expect(await flow.chain('a')).toMatchObject({ status: 'ok', agent_action: 'stop' });
    expect(await flow.step('a')).toMatchObject({ status: 'blocked', agent_action: 'stop' });
  });

  it('do the work once when two calls race for a step', async () => {
    const once = vi.fn(returns({}));
    const flow = await start(workflow({ a: { handler: 'once' } }), { handlers: { once } });
    const replies = await Promise.all([flow.step('a'), flow.step('a')]);
    expect(replies.map((reply) => reply.error_code)).toEqual([undefined, 'STATE_STEP_ALREADY_CLAIMED']);
    expect(once).toHaveBeenCalledOnce();
  });
});

describe('a failure', () => {
  const definition = workflow({
    a: {},
    b: { handler: 'boom' },
    recover: { depends_on: ['b'], trigger_rule: 'one_failed' },
  });

  it('stops a chain', async () => {
    expect(await (await start(definition)).chain('a')).toMatchObject({ status: 'error', run_phase: 'running' });
  });

  it('is reported by advanceRun, which goes on', async () => {
    expect(await (await start(definition)).advance()).toMatchObject({
      status: 'error',
      errors: ["Handler 'boom' threw: boom"],
      run_phase: 'completed',
    });
  });
});

it('has the filesystem adapter when given no registry', async () => {
  const project = createProject({ 'note.txt': 'hello' });
  const services = { disk: { adapter: 'filesystem' } };
  const flow = await start(workflow({ read: { uses_service: 'disk' } }, { services }), {
    params: { path: project.path('note.txt') },
  });
  expect((await flow.advance({ registry: undefined })).data.content).toBe('hello');
});

describe('stores', () => {
  it('need no settleStep', async () => {
    const store = Object.assign(new InMemoryStore(), { settleStep: undefined });
    const flow = await start(workflow({ a: {}, b: {} }), { store });
    const replies = await Promise.all([flow.step('a'), flow.step('b')]);
    expect(replies).toMatchObject([
      { status: 'ok', warnings: [expect.stringContaining('settleStep')] },
      { status: 'ok' },
    ]);
    expect((await flow.get()).run_phase).toBe('completed');
  });

  it('need not keep claims', async () => {
    const store = Object.assign(new InMemoryStore(), { persistsClaims: false });
    store.claimStep = async (...args) => {
      const { claims: _dropped, ...run } = await InMemoryStore.prototype.claimStep.apply(store, args);
      return store.update(run);
    };
    expect((await (await start(workflow({ a: {} }), { store })).advance()).run_phase).toBe('completed');
  });

  it('that fail give an error reply', async () => {
    const flow = await start(line);
    expect(await flow.advance({ runId: 'r1' })).toMatchObject({
      error_code: 'STATE_RUN_NOT_FOUND',
      errors: ['Run not found: r1'],
    });
    flow.store.claimStep = fails('disk full');
    expect(await flow.step('a')).toMatchObject({ status: 'error', error_code: 'ENGINE_STORE_FAILED' });
  });
});

describe('release lines', () => {
  const foreign = { [Symbol.for('realm-replay/release-line')]: { package: 'realm-replay', generation: '0.0.0' } };
  const throwsCode = (code) => expect.objectContaining({ code });

  it('are on errors, stores and their subclasses, and on nothing else', () => {
    for (const value of [serviceError(), WorkflowError, new (class extends InMemoryStore {})()]) {
      expect(releaseLineOf(value).generation).toBe(VERSION);
    }
    const hostile = new Proxy({}, { get: () => JSON.parse('') });
    for (const value of [null, 1, new Error('x'), hostile]) expect(releaseLineOf(value)).toBeUndefined();
  });

  it('can be declared twice, but not on a frozen object or over another', () => {
    const store = {};
    declareReleaseLine(store);
    declareReleaseLine(store);
    expect(releaseLineOf(store).generation).toBe(VERSION);
    expect(releaseLineOf({ ...store })).toBeUndefined();
    expect(() => declareReleaseLine(Object.freeze({}))).toThrow(throwsCode('ENGINE_INTERNAL'));
    expect(() => declareReleaseLine(foreign)).toThrow(throwsCode('ENGINE_RELEASE_LINE_MISMATCH'));
  });

  it('are checked before a store is used', async () => {
    await expect(advanceRun({}, line, { runId: 'r' })).rejects.toEqual(throwsCode('ENGINE_RELEASE_LINE_UNDECLARED'));
    await expect(advanceRun(foreign, line, { runId: 'r' })).rejects.toEqual(throwsCode('ENGINE_RELEASE_LINE_MISMATCH'));
  });
});
