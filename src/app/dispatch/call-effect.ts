import { type Awaitable, isThenable, parse } from '../schema.js';
import type { EffectPlan } from './plan.js';
import { aborted, type DispatchError, fault } from './result.js';
import { NEVER_ABORTED, withTimeout } from './signals.js';

/** Checks the input, calls the adapter and checks its output. Whatever fails, the error is a `DispatchError`. */
export function callEffect(plan: EffectPlan, rawInput: unknown, signal: AbortSignal): Awaitable<unknown> {
  refuseIfAborted(plan.operationId, signal, plan.effect.id);
  const input = parse(plan.effect.input, rawInput, plan.refuseInput);
  if (!isThenable(input)) return callAdapter(plan, input, signal);
  return input.then((parsed) => {
    refuseIfAborted(plan.operationId, signal, plan.effect.id);
    return callAdapter(plan, parsed, signal);
  });
}

export function refuseIfAborted(operationId: string, signal: AbortSignal, effectId?: string): void {
  if (signal !== NEVER_ABORTED && signal.aborted) throw aborted(operationId, signal, effectId);
}

function callAdapter(plan: EffectPlan, input: unknown, signal: AbortSignal): Awaitable<unknown> {
  const { effect, handler, refuseOutput } = plan;
  if (effect.timeoutMs !== undefined) return callAdapterInTime(plan, input, signal, effect.timeoutMs);
  let output: Awaitable<unknown>;
  try {
    output = handler(input, { signal });
  } catch (cause) {
    throw adapterFault(plan, cause, signal);
  }
  if (!isThenable(output)) return parse(effect.output, output, refuseOutput);
  // A query builder or another library's promise is adopted first, since its `then` may not chain.
  return Promise.resolve(output).then(
    (settled) => parse(effect.output, settled, refuseOutput),
    (cause) => Promise.reject(adapterFault(plan, cause, signal)),
  );
}

async function callAdapterInTime(plan: EffectPlan, input: unknown, signal: AbortSignal, ms: number): Promise<unknown> {
  const { operationId, effect, handler, refuseOutput } = plan;
  let timeout: DispatchError | undefined;
  const timedOut = () => {
    timeout = fault(operationId, 'EFFECT_TIMEOUT', `${effect.id} took over ${ms} ms`, { effectId: effect.id });
    return timeout;
  };
  const output = await withTimeout((context) => handler(input, context), signal, ms, timedOut).catch((cause) => {
    throw timeout && !signal.aborted ? timeout : adapterFault(plan, cause, signal);
  });
  return parse(effect.output, output, refuseOutput);
}

function adapterFault({ operationId, effect }: EffectPlan, cause: unknown, signal: AbortSignal): DispatchError {
  if (signal.aborted) return aborted(operationId, signal, effect.id);
  return fault(operationId, 'EFFECT_FAILURE', `${effect.id} failed`, { effectId: effect.id, cause });
}
