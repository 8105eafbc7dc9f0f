import { isObject, own } from '../../support/values.js';
import { errorOptions } from '../define/operation.js';
import { FAILURE, type Failure, type Operation, type Outcome } from '../define/operation-types.js';
import { defineSchema, parse } from '../schema.js';
import type { OperationPlan } from './plan.js';
import { fault } from './result.js';

const NO_DETAILS = defineSchema((value) =>
  isObject(value) && Object.keys(value).length === 0
    ? { value: {} }
    : { issues: [{ message: 'Expected none, since the error declares no schema for them' }] },
);

/** Checks what `execute` returned against the operation's output and ensures, or against its declared errors. */
export function checkOutcome(plan: OperationPlan, input: unknown, returned: unknown): Outcome | Promise<Outcome> {
  if (isFailure(returned)) return checkFailure(plan.operation, returned);
  const output = parse(plan.operation.output, returned, plan.refuseOutput);
  return output instanceof Promise ? output.then((value) => success(plan, input, value)) : success(plan, input, output);
}

export function isFailure(value: unknown): value is Failure {
  return (value as Partial<Failure> | null | undefined)?.[FAILURE] === true;
}

function success({ operation, ensures }: OperationPlan, input: unknown, output: unknown): Outcome {
  for (const { name, check } of ensures) {
    let thrown: { cause: unknown } | undefined;
    try {
      // Only `true` holds: the promise of an asynchronous check would otherwise always pass.
      if (check({ input, output }) === true) continue;
    } catch (cause) {
      thrown = { cause };
    }
    throw fault(operation.id, 'INVARIANT_VIOLATION', `The ensure '${name}' does not hold`, {
      invariant: name,
      ...thrown,
    });
  }
  return { ok: true, value: output };
}

function checkFailure({ id, errors }: Operation, { code, details }: Failure): Outcome | Promise<Outcome> {
  const declared = own(errors, code);
  if (!declared) throw fault(id, 'INVALID_DOMAIN_ERROR', `The error '${code}' is not declared under errors`);
  const parsed = parse(errorOptions(declared).details ?? NO_DETAILS, details, (refusal) =>
    fault(id, 'INVALID_DOMAIN_ERROR', `The details of error '${code}' are invalid`, refusal),
  );
  const failure = (value: unknown): Outcome => ({ ok: false, error: { code, details: value } });
  return parsed instanceof Promise ? parsed.then(failure) : failure(parsed);
}
