import { isObject, type JsonObject, own } from '../support/values.js';

/** A top-level field of an earlier step's output. */
export function resolveResource(resources: JsonObject | undefined, step: string, field: string): unknown {
  const output = isObject(resources) ? own(resources, step) : undefined;
  return typeof output === 'object' && output !== null ? own(output as JsonObject, field) : undefined;
}

/** Every object at any depth that has `field`, parents before their children. */
export function walkField(data: unknown, field: string): JsonObject[] {
  const found: JsonObject[] = [];
  const ancestors = new Set<object>();
  const visit = (value: unknown): void => {
    if (typeof value !== 'object' || value === null || ancestors.has(value)) return;
    if (isObject(value) && Object.hasOwn(value, field)) found.push(value);
    ancestors.add(value);
    for (const child of Object.values(value)) visit(child);
    ancestors.delete(value);
  };
  visit(data);
  return found;
}

/** Accepts the candidates whose `field` is a string that occurs in `text`. */
export function partitionBySubstring<Candidate extends JsonObject>(
  candidates: readonly Candidate[],
  field: string,
  text: string,
): { accepted: Candidate[]; rejected: Candidate[] } {
  const accepted: Candidate[] = [];
  const rejected: Candidate[] = [];
  for (const candidate of candidates) {
    const quote = candidate[field];
    (text !== '' && typeof quote === 'string' && text.includes(quote) ? accepted : rejected).push(candidate);
  }
  return { accepted, rejected };
}

export function countResults(
  accepted: readonly unknown[],
  rejected: readonly unknown[],
): { accepted_count: number; rejected_count: number; candidates_found: number } {
  return {
    accepted_count: accepted.length,
    rejected_count: rejected.length,
    candidates_found: accepted.length + rejected.length,
  };
}

/** Whether `a` is `b`, starts with it, or has a match for it as a pattern. Undefined for any other mode. */
export function compareStrings(a: string, b: string, mode: 'exact' | 'prefix' | 'regex'): boolean;
export function compareStrings(a: string, b: string, mode: string): boolean | undefined;
export function compareStrings(a: string, b: string, mode: string): boolean | undefined {
  if (mode === 'exact') return a === b;
  if (mode === 'prefix') return a.startsWith(b);
  if (mode !== 'regex') return undefined;
  try {
    return new RegExp(b).test(a);
  } catch {
    return false;
  }
}
