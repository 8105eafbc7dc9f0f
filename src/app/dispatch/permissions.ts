import { types } from 'node:util';
import type { Operation } from '../define/operation-types.js';
import { ignore, isThenable } from '../promises.js';

export interface Principal {
  readonly id: string;
  readonly permissions: readonly string[] | ReadonlySet<string>;
}

/** Replaces the rule that a caller needs all of an operation's permissions. Only `true` lets the caller in. */
export type Authorize = (principal: Principal | undefined, operation: Operation) => boolean;

export function isAllowed(
  operation: Operation,
  principal: Principal | undefined,
  hook: Authorize | undefined,
): boolean {
  if (!hook) return operation.permissions.length === 0 || missingPermissions(operation, principal).length === 0;
  const verdict: unknown = hook(principal, operation);
  if (!isThenable(verdict)) return verdict === true;
  verdict.then(ignore, ignore);
  throw new TypeError(
    'authorize must answer at once. Look up what it needs beforehand, and put that on the principal.',
  );
}

export function missingPermissions(operation: Operation, principal: Principal | undefined): string[] {
  const held = principal?.permissions;
  // Anything else holds none. A string has `includes` too, and would grant each of its substrings.
  if (Array.isArray(held)) return operation.permissions.filter((name) => !held.includes(name));
  return operation.permissions.filter((name) => !(types.isSet(held) && held.has(name)));
}
