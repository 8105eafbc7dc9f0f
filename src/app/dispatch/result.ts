import { messageOf } from '../../support/user-error.js';
import type { OperationDefinition, Outcome } from '../define/operation-types.js';
import { describeIssues, type Refusal, type SchemaIssue } from '../schema.js';

/** Why `execute` never ran. */
export type Rejection = { readonly message: string } & (
  | { readonly code: 'UNKNOWN_OPERATION'; readonly operationId: string }
  | {
      readonly code: 'PERMISSION_DENIED';
      readonly principalId?: string;
      readonly missingPermissions: readonly string[];
    }
  | { readonly code: 'INVALID_INPUT'; readonly issues: readonly SchemaIssue[] }
);

export type FaultCode =
  | 'APPLICATION_CLOSED'
  | 'OPERATION_DESCRIPTOR_MISMATCH'
  | 'AUTHORIZE_FAILED'
  | 'DISPATCH_ABORTED'
  | 'INPUT_VALIDATION_FAILED'
  | 'EXECUTION_FAILED'
  | 'INVALID_OUTPUT'
  | 'INVALID_DOMAIN_ERROR'
  | 'INVARIANT_VIOLATION'
  | 'INVALID_EFFECT_INPUT'
  | 'EFFECT_FAILURE'
  | 'EFFECT_TIMEOUT'
  | 'INVALID_EFFECT_OUTPUT'
  | 'EFFECT_OUTSIDE_EXECUTION'
  | 'INVALID_EVENT_PAYLOAD'
  | 'EVENT_OUTSIDE_EXECUTION';

/** A defect or an outage, as opposed to a caller's mistake. */
export interface Fault {
  readonly code: FaultCode;
  readonly message: string;
  readonly cause?: unknown;
  readonly issues?: readonly SchemaIssue[];
  readonly effectId?: string;
  readonly eventId?: string;
  /** The name of the ensure that did not hold. */
  readonly invariant?: string;
}

export interface EmittedEvent {
  readonly operationId: string;
  readonly alias: string;
  readonly eventId: string;
  readonly version: number;
  readonly payload: unknown;
}

export interface EffectTraceEntry {
  readonly type: 'effect';
  readonly operationId: string;
  readonly alias: string;
  readonly effectId: string;
  readonly input: unknown;
  readonly status: 'completed' | 'fault';
  readonly value?: unknown;
  readonly error?: Fault;
}

export interface EventTraceEntry extends EmittedEvent {
  readonly type: 'event';
}

export type TraceEntry = EffectTraceEntry | EventTraceEntry;
/** The effects and events of one dispatch, in the order in which they began. */
export type Trace = readonly TraceEntry[];

export type Unfinished =
  { readonly kind: 'rejected'; readonly error: Rejection } | { readonly kind: 'fault'; readonly error: Fault };

export type DispatchResult<Of extends OperationDefinition = OperationDefinition> = {
  readonly operationId: string;
  readonly trace?: Trace;
} & (
  | { readonly kind: 'completed'; readonly outcome: Outcome<Of>; readonly events: readonly EmittedEvent[] }
  | Unfinished
);

/** A rejection or a fault as an exception: what `app.call` throws, and what a failed effect throws inside `execute`. */
export class DispatchError extends Error {
  override name = 'DispatchError';
  readonly kind: Unfinished['kind'];
  readonly code: Rejection['code'] | FaultCode;
  readonly operationId: string;
  readonly detail: Rejection | Fault;

  constructor(operationId: string, { kind, error }: Unfinished) {
    super(`${operationId}: ${error.code}. ${error.message}`, 'cause' in error ? { cause: error.cause } : undefined);
    this.kind = kind;
    this.code = error.code;
    this.operationId = operationId;
    this.detail = error;
  }
}

export function rejection(operationId: string, error: Rejection): DispatchError {
  return new DispatchError(operationId, { kind: 'rejected', error });
}

/** `problem` is a sentence without its full stop. The message goes on with the issues or the cause. */
export function fault(
  operationId: string,
  code: FaultCode,
  problem: string,
  details: Omit<Fault, 'code' | 'message'> = {},
): DispatchError {
  const reason = details.issues ? describeIssues(details.issues) : 'cause' in details && describeCause(details.cause);
  const message = reason ? `${problem}: ${reason}` : `${problem}.`;
  return new DispatchError(operationId, { kind: 'fault', error: { code, message, ...details } });
}

export function aborted(operationId: string, signal: AbortSignal, effectId?: string): DispatchError {
  return fault(operationId, 'DISPATCH_ABORTED', 'The caller aborted', {
    cause: signal.reason,
    ...(effectId && { effectId }),
  });
}

/** Makes the error for a value that a schema did not accept. */
export type Refuse = (refusal: Refusal) => DispatchError;

// Anything can be thrown, even an object that cannot be turned into text.
function describeCause(cause: unknown): string | undefined {
  try {
    return messageOf(cause);
  } catch {
    return undefined;
  }
}
