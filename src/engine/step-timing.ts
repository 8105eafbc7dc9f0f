import type { RetryPolicy, StepDefinition } from '../workflow/definition.js';
import { CENTURY_MS } from './runtime.js';

export function timeoutSeconds(step: StepDefinition): number {
  return step.timeout_seconds ?? (step.execution === 'finalizer' ? 30 : 3600);
}

/** The wait after the given attempt, counted from 1. */
export function backoffMs(retry: RetryPolicy, attempt: number): number {
  const base = retry.base_delay_ms ?? 0;
  if (base === 0) return 0;
  const factor = { fixed: 1, linear: attempt, exponential: 2 ** (attempt - 1) }[retry.backoff ?? 'fixed'];
  return Math.min(base * factor, retry.max_delay_ms ?? Number.POSITIVE_INFINITY);
}

/** The time that all of a step's attempts and waits may take. */
export function totalBudgetMs(step: StepDefinition): number {
  const retry = step.retry ?? {};
  if (retry.total_timeout_seconds !== undefined) return retry.total_timeout_seconds * 1000;
  const attempts = retry.max_attempts ?? 1;
  let total = attempts * timeoutSeconds(step) * 1000;
  for (let attempt = 1; attempt < attempts && total < CENTURY_MS; attempt += 1) total += backoffMs(retry, attempt);
  return total;
}
