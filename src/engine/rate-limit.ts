import type { RateLimit } from '../workflow/definition.js';
import type { Runtime } from './driver.js';
import type { WorkflowError } from './workflow-error.js';

interface Bucket {
  /** Below zero when callers are waiting for tokens that they have reserved. */
  tokens: number;
  at: number;
}

// Buckets go with a clock: runs on the real one share theirs, and a run on a virtual one does not depend on other runs.
const bucketsByRuntime = new WeakMap<Runtime, Map<string, Bucket>>();

/** Waits until the service's token bucket allows another call. */
export async function waitForTurn(runtime: Runtime, service: string, limit: RateLimit | undefined): Promise<void> {
  const rate = limit?.requests_per_second;
  if (rate === undefined) return;
  const burst = limit?.burst ?? rate;
  const buckets = bucketsByRuntime.get(runtime) ?? new Map<string, Bucket>();
  bucketsByRuntime.set(runtime, buckets);

  const key = `${rate} ${burst} ${service}`;
  const at = runtime.now().getTime();
  const last = buckets.get(key) ?? { tokens: burst, at };
  const tokens = Math.min(burst, last.tokens + (Math.max(0, at - last.at) * rate) / 1000) - 1;
  buckets.set(key, { tokens, at });
  if (tokens < 0) await runtime.sleep(Math.ceil((-tokens * 1000) / rate));
}

/** How long a service that said "too many requests" is left alone, or undefined if that is too long to try again. */
export function rateLimitedSeconds(
  error: WorkflowError,
  limit: RateLimit | undefined,
  adapterDefault: number | undefined,
): number | undefined {
  const told = Number.isFinite(error.retry_after) ? error.retry_after : undefined;
  const asked = told ?? limit?.fallback_retry_seconds ?? adapterDefault ?? 0;
  const seconds = Math.max(asked, limit?.min_retry_seconds ?? 0);
  return seconds > (limit?.max_retry_seconds ?? Number.POSITIVE_INFINITY) ? undefined : seconds;
}
