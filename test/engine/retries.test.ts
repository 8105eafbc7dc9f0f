import { afterEach, describe, expect, it, vi } from 'vitest';
import { drive, fails, serviceError, start, workflow } from './harness.js';

const busy = (options) => () => Promise.reject(serviceError(options));
const never = () => new Promise(() => {});

describe('retries', () => {
  it.each([
    [{}, [100, 100, 100]],
    [{ backoff: 'linear' }, [100, 200, 300]],
    [{ backoff: 'exponential' }, [100, 200, 400]],
    [{ backoff: 'exponential', max_delay_ms: 250 }, [100, 200, 250]],
  ])('wait as %j says', async (policy, wanted) => {
    const retry = { max_attempts: 4, base_delay_ms: 100, ...policy };
    const { run, waits } = await drive(workflow({ a: { handler: 'h', retry } }), { handlers: { h: busy() } });
    expect(waits).toEqual(wanted);
    expect(run.terminal_reason).toBe("Step 'a' failed: Step 'a' failed after 4 attempts");
    expect(run.evidence.map((entry) => [entry.attempt, entry.error, entry.exhausted_by])).toEqual([
      [1, 'busy', undefined],
      [2, 'busy', undefined],
      [3, 'busy', undefined],
      [4, 'busy', 'attempts'],
    ]);
  });

  it('wait for retry_after when it is longer, and stop at a success', async () => {
    const h = vi
      .fn()
      .mockImplementationOnce(busy({ retry_after: 2 }))
      .mockResolvedValue({ data: { n: 1 } });
    const definition = workflow({ a: { handler: 'h', retry: { max_attempts: 3, base_delay_ms: 100 } } });
    const { run, waits } = await drive(definition, { handlers: { h } });
    expect(waits).toEqual([2000]);
    expect(run.evidence.map((entry) => entry.status)).toEqual(['error', 'success']);
  });

  it.each([
    [{ max_attempts: 3 }, fails('no'), 'ENGINE_HANDLER_FAILED'],
    [{ max_attempts: 3 }, busy({ retryable: false }), 'BUSY'],
    [{ max_attempts: 1 }, fails('no'), 'STEP_RETRY_EXHAUSTED'],
    [undefined, busy(), 'BUSY'],
  ])('make one attempt under %j (%#)', async (retry, h, error_code) => {
    const flow = await start(workflow({ a: { handler: 'h', retry } }), { handlers: { h } });
    expect(await flow.advance()).toMatchObject({ error_code, evidence: [{ status: 'error' }] });
  });

  it('cut an attempt to the time left, and skip a wait that would reach the limit', async () => {
    const retry = { max_attempts: 9, base_delay_ms: 2000, total_timeout_seconds: 10 };
    const h = () => {
      flow.clock.now += 3000;
      return busy()();
    };
    const flow = await start(workflow({ a: { handler: 'h', timeout_seconds: 6, retry } }), { handlers: { h } });
    const { run } = await flow.drive();
    expect(flow.clock.waits).toEqual([2000]);
    expect(run.evidence.map((entry) => [entry.duration_ms, entry.clipped_to_ms, entry.exhausted_by])).toEqual([
      [3000, undefined, undefined],
      [3000, 5000, 'total_timeout'],
    ]);
  });
});

describe('time-outs', () => {
  afterEach(() => vi.useRealTimers());

  it('abort the signal and fail the step', async () => {
    vi.useFakeTimers();
    const h = vi.fn(
      (_inputs, _context, signal) => new Promise((_, reject) => signal.addEventListener('abort', reject)),
    );
    const definition = workflow({ a: { handler: 'h', timeout_seconds: 2, retry: { max_attempts: 2 } } });
    const reply = (await start(definition, { handlers: { h } })).advance();
    await vi.advanceTimersByTimeAsync(1999);
    expect(h.mock.calls[0][2].aborted).toBe(false);
    await vi.advanceTimersByTimeAsync(1);
    expect(await reply).toMatchObject({ error_code: 'STEP_TIMEOUT', errors: ["Step 'a' timed out after 2000ms"] });
    expect(h.mock.calls[0][2].aborted).toBe(true);
  });

  it('are retried with on_timeout, and can be brought forward by the worker', async () => {
    const step = { handler: 'ok', timeout_seconds: 5, idempotent: true, retry: { max_attempts: 2, on_timeout: true } };
    const flow = await start(workflow({ a: step }));
    const perform = (call) => call.expire() ?? never();
    const { run } = await flow.drive({ worker: { ...flow.worker, perform } });
    expect(run.evidence).toMatchObject([
      { error: "Step 'a' timed out after 5000ms" },
      { error: "Step 'a' timed out after 5000ms", exhausted_by: 'attempts' },
    ]);
  });

  it('do not fire at once when longer than a timer can be', async () => {
    const h = () => new Promise((resolve) => setTimeout(resolve, 10, {}));
    const { run } = await drive(workflow({ a: { handler: 'h', timeout_seconds: 1e13 } }), { handlers: { h } });
    expect(run.run_phase).toBe('completed');
  });

  it('give a finalizer 30 seconds, and leave no timer behind', async () => {
    vi.useFakeTimers();
    const definition = workflow({ a: {}, f: { execution: 'finalizer', on_outcome: 'always', handler: 'never' } });
    const reply = (await start(definition, { handlers: { never } })).advance();
    await vi.advanceTimersByTimeAsync(30_000);
    expect((await reply).evidence[1].error).toBe("Finalizer 'f' failed: Step 'f' timed out after 30000ms");
    expect(vi.getTimerCount()).toBe(0);
  });
});

describe('rate limits', () => {
  it('space calls out once the burst is spent', async () => {
    const services = { s: { adapter: 'api', rate_limit: { requests_per_second: 4, burst: 2 } } };
    const steps = Object.fromEntries([...'abcd'].map((name) => [name, { uses_service: 's' }]));
    const adapters = { api: { fetch: async () => ({ status: 200, data: {} }) } };
    expect((await drive(workflow(steps, { services }), { adapters })).waits).toEqual([250, 250]);
  });

  it.each([
    [3, { fallback_retry_seconds: 5 }, [3000]],
    [undefined, { fallback_retry_seconds: 5 }, [5000]],
    [Number.NaN, {}, [7000]],
    [1, { min_retry_seconds: 2 }, [2000]],
    [61, { max_retry_seconds: 60 }, []],
  ])('after "retry in %s" under %j wait %j', async (retry_after, limit, wanted) => {
    const services = { s: { adapter: 'api', rate_limit: { requests_per_second: 100, ...limit } } };
    const definition = workflow({ a: { uses_service: 's', retry: { max_attempts: 2 } } }, { services });
    const api = { defaultRetryAfterSeconds: 7, fetch: busy({ code: 'SERVICE_RATE_LIMITED', retry_after }) };
    const { run, waits } = await drive(definition, { adapters: { api } });
    expect(waits).toEqual(wanted);
    expect(run.evidence).toHaveLength(wanted.length + 1);
  });
});
