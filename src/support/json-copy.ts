import type { JsonObject } from './values.js';

/** Deeper data may be circular, which `JSON.stringify` finds and explains. */
const DEEPEST_WALK = 50;

/** The value as it reads back from JSON. Plain data is walked, so that its strings are shared and not printed. */
export function jsonCopy<T>(value: T): T {
  return copy(value, 0) as T;
}

function copy(value: unknown, depth: number): unknown {
  if (value === undefined || value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  // Adding zero turns -0 into 0.
  if (typeof value === 'number') return Number.isFinite(value) ? value + 0 : null;
  if (depth > DEEPEST_WALK || !isPlain(value)) {
    const text = JSON.stringify(value);
    return text === undefined ? undefined : JSON.parse(text);
  }
  if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1) ?? null);
  const fields: JsonObject = {};
  for (const key of Object.keys(value)) {
    const field = copy((value as JsonObject)[key], depth + 1);
    if (field !== undefined) fields[key] = field;
  }
  return fields;
}

/** A key named `__proto__` cannot be assigned, so an object that has one goes through JSON. */
function isPlain(value: object): boolean {
  const isBare = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isBare && !('toJSON' in value) && !Object.hasOwn(value, '__proto__');
}
