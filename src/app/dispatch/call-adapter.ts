import { LONGEST_TIMER_MS } from '../../support/longest-timer.js';
import type { EffectPlan } from './plan.js';
import { aborted, type DispatchError, fault } from './result.js';

/** The reason that an adapter's signal aborts with when its time is up. */
class EffectTimeout extends Error {
  override name = 'TimeoutError';
}

export function callAdapter(plan: EffectPlan, input: unknown, signal: AbortSignal): unknown {
  const { timeoutMs } = plan.effect;
  return timeoutMs === undefined ? plan.handler(input, { signal }) : callInTime(plan, input, signal, timeoutMs);
}

/** The fault for whatever `callAdapter` threw. */
export function adapterFault({ operationId, effect }: EffectPlan, cause: unknown, signal: AbortSignal): DispatchError {
  const effectId = effect.id;
  if (signal.aborted) return aborted(operationId, signal, effectId);
  if (cause instanceof EffectTimeout) return fault(operationId, 'EFFECT_TIMEOUT', cause.message, { effectId });
  return fault(operationId, 'EFFECT_FAILURE', `${effectId} failed`, { effectId, cause });
}

async function callInTime(plan: EffectPlan, input: unknown, outer: AbortSignal, ms: number): Promise<unknown> {
  const controller = new AbortController();
  const follow = () => controller.abort(outer.reason);
  outer.addEventListener('abort', follow);
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise((_, reject) => {
    const expire = () => {
      const error = new EffectTimeout(`${plan.effect.id} took over ${ms} ms`);
      // Rejected first, so that the time-out wins over whatever the adapter does about the abort.
      reject(error);
      controller.abort(error);
    };
    timer = setTimeout(expire, Math.min(ms, LONGEST_TIMER_MS));
  });
  try {
    return await Promise.race([timeout, plan.handler(input, { signal: controller.signal })]);
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', follow);
  }
}
