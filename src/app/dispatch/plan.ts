import { methodOf } from '../define/checks.js';
import type { EventDefinition } from '../define/event.js';
import type { Ensure, Operation } from '../define/operation-types.js';
import type { EffectHandler, PortAdapter, PortOperation } from '../define/port.js';
import { describeIssues } from '../schema.js';
import { type Fault, type FaultCode, fault, type Refuse, rejection } from './result.js';

export interface EffectPlan {
  readonly operationId: string;
  readonly alias: string;
  readonly effect: PortOperation;
  readonly handler: EffectHandler;
  readonly refuseInput: Refuse;
  readonly refuseOutput: Refuse;
}

export interface EventPlan {
  readonly alias: string;
  readonly event: EventDefinition;
  readonly refusePayload: Refuse;
}

/** All about an operation that is the same on every dispatch, worked out once. */
export interface OperationPlan {
  readonly operation: Operation;
  readonly effects: readonly EffectPlan[];
  readonly events: readonly EventPlan[];
  readonly ensures: readonly (Ensure & { readonly name: string })[];
  readonly refuseInput: Refuse;
  readonly refuseOutput: Refuse;
}

export function planOperation(
  operation: Operation,
  adapters: ReadonlyMap<string, PortAdapter>,
  checksEnsures: boolean,
): OperationPlan {
  const operationId = operation.id;
  const refuseAs =
    (code: FaultCode, problem: string, place?: Pick<Fault, 'effectId' | 'eventId'>): Refuse =>
    (refusal) =>
      fault(operationId, code, problem, { ...place, ...refusal });
  const ensures = checksEnsures ? Object.entries(operation.ensures as Record<string, Ensure>) : [];
  return {
    operation,
    effects: Object.entries(operation.effects).map(([alias, effect]) => ({
      operationId,
      alias,
      effect,
      handler: methodOf((adapters.get(effect.portId) as PortAdapter).operations, effect.opKey) as EffectHandler,
      refuseInput: refuseAs('INVALID_EFFECT_INPUT', `The input for ${effect.id} is invalid`, { effectId: effect.id }),
      refuseOutput: refuseAs('INVALID_EFFECT_OUTPUT', `The output of ${effect.id} is invalid`, { effectId: effect.id }),
    })),
    events: Object.entries(operation.emits).map(([alias, event]) => ({
      alias,
      event,
      refusePayload: refuseAs('INVALID_EVENT_PAYLOAD', `The payload of ${event.id} is invalid`, { eventId: event.id }),
    })),
    ensures: ensures.map(([name, ensure]) => ({ name, check: ensure.check.bind(ensure) })),
    refuseInput: (refusal) =>
      'issues' in refusal
        ? rejection(operationId, {
            code: 'INVALID_INPUT',
            message: `The input is invalid: ${describeIssues(refusal.issues)}`,
            issues: refusal.issues,
          })
        : fault(operationId, 'INPUT_VALIDATION_FAILED', 'The input schema threw', refusal),
    refuseOutput: refuseAs('INVALID_OUTPUT', 'The output is invalid'),
  };
}
