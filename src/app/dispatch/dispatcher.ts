import { suggestName } from '../../support/suggest.js';
import { copy } from '../copy.js';
import type { Subscription } from '../define/event.js';
import type { Operation } from '../define/operation-types.js';
import { parse } from '../schema.js';
import { Execution } from './execution.js';
import { Observation, type Observer } from './observer.js';
import { checkOutcome, isFailure } from './outcome.js';
import { type Authorize, isAllowed, missingPermissions, type Principal } from './permissions.js';
import type { OperationPlan } from './plan.js';
import {
  aborted,
  DispatchError,
  type DispatchResult,
  type EmittedEvent,
  fault,
  rejection,
  type TraceEntry,
} from './result.js';
import { NEVER_ABORTED, refuseIfAborted } from './signals.js';

export interface CallOptions {
  readonly principal?: Principal | null | undefined;
  /** Handed to the observer as it is. */
  readonly meta?: unknown;
  readonly signal?: AbortSignal | undefined;
}

export interface DispatchOptions extends CallOptions {
  readonly input: unknown;
  readonly trace?: boolean | undefined;
}

/** An application as a dispatch sees it. */
export interface Runtime {
  readonly plans: ReadonlyMap<string, OperationPlan>;
  readonly lifecycle: { readonly closed: boolean };
  readonly authorize: Authorize | undefined;
  readonly observer: Observer | undefined;
  readonly subscribers: readonly Subscription[];
}

/** Runs one operation and resolves to what `present` makes of the result, which saves `app.call` a second promise. */
export async function dispatch<Presented>(
  runtime: Runtime,
  target: string | Operation,
  rawInput: unknown,
  options: Omit<DispatchOptions, 'input'>,
  present: (result: DispatchResult) => Presented,
): Promise<Presented> {
  const operationId = typeof target === 'string' ? target : String(target?.id);
  const principal = options.principal ?? undefined;
  const signal = options.signal ?? NEVER_ABORTED;
  const trace: TraceEntry[] | undefined = options.trace ? [] : undefined;
  const observation = runtime.observer && new Observation(runtime.observer, operationId, principal?.id, options.meta);
  let result: DispatchResult;
  try {
    const plan = admit(runtime, target, operationId, principal);
    refuseIfAborted(operationId, signal);
    let input = parse(plan.operation.input, rawInput, plan.refuseInput);
    if (input instanceof Promise) input = await input;

    const execution = new Execution(plan, signal, trace, observation);
    let returned: unknown;
    try {
      returned = await execution.begin(input);
    } catch (cause) {
      execution.firstFault ??= executionFault(operationId, cause, signal);
    }
    const runningEffects = execution.end();
    if (runningEffects) await runningEffects;
    if (execution.firstFault) throw execution.firstFault;
    refuseIfAborted(operationId, signal);

    let outcome = checkOutcome(plan, input, returned);
    if (outcome instanceof Promise) outcome = await outcome;
    const { events } = execution;
    if (events.length > 0 && runtime.subscribers.length > 0) await deliver(events, runtime.subscribers, observation);
    result = { kind: 'completed', operationId, outcome, events };
  } catch (error) {
    const { kind, detail } = error instanceof DispatchError ? error : executionFault(operationId, error, signal);
    result = { kind, operationId, error: detail } as DispatchResult;
  }
  observation?.dispatchSettled(result);
  return present(trace ? { ...result, trace } : result);
}

function admit(
  runtime: Runtime,
  target: string | Operation,
  operationId: string,
  principal?: Principal,
): OperationPlan {
  if (runtime.lifecycle.closed) throw fault(operationId, 'APPLICATION_CLOSED', 'The application is closed');
  const plan = runtime.plans.get(operationId);
  if (!plan) {
    const hint = runtime.plans.size > 0 ? ` ${suggestName(operationId, [...runtime.plans.keys()])}` : '';
    throw rejection(operationId, {
      code: 'UNKNOWN_OPERATION',
      message: `There is no such operation.${hint}`,
      operationId,
    });
  }
  if (typeof target !== 'string' && target !== plan.operation) {
    throw fault(operationId, 'OPERATION_DESCRIPTOR_MISMATCH', 'The application has another operation of this id');
  }
  let allowed: boolean;
  try {
    allowed = isAllowed(plan.operation, principal, runtime.authorize);
  } catch (cause) {
    throw fault(operationId, 'AUTHORIZE_FAILED', 'The authorize hook failed', { cause });
  }
  if (allowed) return plan;
  const missing = missingPermissions(plan.operation, principal);
  throw rejection(operationId, {
    code: 'PERMISSION_DENIED',
    message: runtime.authorize ? 'The authorize hook refused the caller.' : `The caller lacks ${missing.join(', ')}.`,
    ...(principal && { principalId: principal.id }),
    missingPermissions: missing,
  });
}

function executionFault(operationId: string, cause: unknown, signal: AbortSignal): DispatchError {
  if (signal.aborted && cause === signal.reason) return aborted(operationId, signal);
  const thrown = isFailure(cause) ? new TypeError(`Return fail('${cause.code}'); do not throw it.`, { cause }) : cause;
  return fault(operationId, 'EXECUTION_FAILED', 'execute threw', { cause: thrown });
}

async function deliver(
  events: readonly EmittedEvent[],
  subscribers: readonly Subscription[],
  observation: Observation | undefined,
): Promise<void> {
  for (const { operationId, eventId, version, payload } of events) {
    for (const { event, handler } of subscribers) {
      if (event.id !== eventId || event.version !== version) continue;
      try {
        await handler(copy(payload), { operationId });
      } catch (error) {
        observation?.notify('subscriberFailed', { eventId, error });
      }
    }
  }
}
