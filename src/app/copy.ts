import { types } from 'node:util';

/**
 * A deep copy of data. Unlike `structuredClone`, it keeps a Buffer a Buffer and leaves an instance of the user's own
 * class as it is, so the copy still fits the schema that the original fitted.
 */
export function copy<T>(value: T, copies?: Map<unknown, unknown>): T {
  if (typeof value !== 'object' || value === null) return value;
  return (copies?.get(value) ?? copyObject(value, copies)) as T;
}

export function isPlainObject(value: object): value is Record<string, unknown> {
  const prototype = Object.getPrototypeOf(value);
  // The last test is for an object from another realm, such as a test runner's VM context.
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

function copyObject(value: object, copies: Map<unknown, unknown> | undefined): unknown {
  if (Array.isArray(value)) return copyFields(value, [...value], copies);
  if (isPlainObject(value)) return copyFields(value, { ...value }, copies);
  if (types.isDate(value)) return new Date(value);
  if (types.isUint8Array(value)) return Uint8Array.prototype.slice.call(value);
  if (types.isMap(value)) {
    const map = new Map();
    const known = (copies ?? new Map()).set(value, map);
    for (const [key, item] of value) map.set(key, copy(item, known));
    return map;
  }
  if (types.isSet(value)) {
    const set = new Set();
    const known = (copies ?? new Map()).set(value, set);
    for (const item of value) set.add(copy(item, known));
    return set;
  }
  return value;
}

function copyFields(original: object, shallow: object, copies: Map<unknown, unknown> | undefined): object {
  const fields = shallow as Record<string, unknown>;
  let known = copies;
  for (const key of Object.keys(fields)) {
    const field = fields[key];
    if (typeof field !== 'object' || field === null) continue;
    // Only nested data can hold a cycle, so a flat record needs no map.
    known = (known ?? new Map()).set(original, shallow);
    fields[key] = copy(field, known);
  }
  return shallow;
}
