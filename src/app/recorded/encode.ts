import { types } from 'node:util';
import { NESTING_LIMIT } from '../../support/limits.js';
import { isPlainObject } from '../copy.js';
import { storeBytes } from './stored-bytes.js';
import { contentOf, escapeKey, type Tag } from './tags.js';

export interface StoredError {
  /** Its class, then the classes that this extends, down to `Error`. */
  classes: string[];
  name: string;
  message: string;
  fields?: unknown;
  /** These three are here when they are not among the enumerable fields. */
  code?: unknown;
  cause?: unknown;
  errors?: unknown;
}

class UnrecordableValue extends Error {
  constructor(path: string, what: string) {
    super(`${path} is ${what}`);
  }
}

/** A value as JSON data, from which `decode` gives it back. `path` names it in an `UnrecordableValue`. */
export function encode(value: unknown, path: string): unknown {
  return encodeAt(value, { path, field: '', holders: new Set() });
}

interface Place {
  readonly path: string;
  /** The nearest key above the value. */
  readonly field: string;
  /** The objects that the value is inside. */
  readonly holders: Set<object>;
}

function encodeAt(value: unknown, place: Place): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (value === undefined) return tagged('$undefined', true);
  if (typeof value === 'bigint') return tagged('$bigint', contentOf(String(value), place.field));
  if (typeof value === 'number') {
    if (Object.is(value, -0)) return tagged('$number', '-0');
    return Number.isFinite(value) ? value : tagged('$number', String(value));
  }
  const { path, holders } = place;
  if (typeof value !== 'object') throw new UnrecordableValue(path, `a ${typeof value}`);
  if (holders.has(value)) throw new UnrecordableValue(path, 'a circular reference');
  if (holders.size >= NESTING_LIMIT)
    throw new UnrecordableValue(path, `over the nesting limit, ${NESTING_LIMIT} levels`);
  holders.add(value);
  try {
    return encodeObject(value, place);
  } finally {
    holders.delete(value);
  }
}

function encodeObject(value: object, place: Place): unknown {
  if (Array.isArray(value)) return encodeItems(value, place);
  if (value instanceof Error || types.isNativeError(value)) return tagged('$error', encodeError(value, place));
  if (isPlainObject(value)) return Object.fromEntries(Object.entries(value).map((entry) => encodeField(entry, place)));
  if (types.isDate(value)) return tagged('$date', value.toJSON());
  if (value instanceof URL) return tagged('$url', value.href);
  if (types.isSet(value)) return tagged('$set', encodeItems(value, place));
  if (types.isMap(value)) {
    // An entry with a name is stored as a field, so that a credential is known by that name.
    const entries = Array.from(value, ([key, item]) => (typeof key === 'string' ? { [key]: item } : [key, item]));
    return tagged('$map', encodeItems(entries, place));
  }
  const bytes = storeBytes(value, place.field);
  if (bytes) return tagged('$bytes', bytes);
  throw new UnrecordableValue(place.path, `an instance of ${value.constructor?.name || 'a class'}`);
}

function encodeItems(items: Iterable<unknown>, place: Place): unknown[] {
  return Array.from(items, (item, index) => encodeAt(item, { ...place, path: `${place.path}[${index}]` }));
}

function encodeField([key, value]: [string, unknown], place: Place): [string, unknown] {
  return [escapeKey(key), encodeAt(value, { ...place, path: `${place.path}.${key}`, field: key })];
}

/** A client's error often holds its socket or its hooks. Such fields are left out, or no failure could be recorded. */
function encodeError(error: Error, place: Place): StoredError {
  const recordable = (entries: [string, unknown][]) =>
    entries.flatMap((entry) => {
      try {
        return [encodeField(entry, place)];
      } catch (problem) {
        if (problem instanceof UnrecordableValue) return [];
        throw problem;
      }
    });
  const hidden = (key: string) => key in error && !Object.prototype.propertyIsEnumerable.call(error, key);
  const entriesOf = (keys: string[]) => keys.map((key): [string, unknown] => [key, Reflect.get(error, key)]);
  const keys = Object.keys(error).filter((key) => key !== 'stack');
  const fields = recordable(entriesOf(keys));
  return {
    classes: classesOf(error),
    name: String(error.name),
    message: String(error.message),
    ...(fields.length > 0 && { fields: Object.fromEntries(fields) }),
    ...Object.fromEntries(recordable(entriesOf(['code', 'cause', 'errors'].filter(hidden)))),
  };
}

function classesOf(error: Error): string[] {
  const classes: string[] = [];
  for (
    let level = Object.getPrototypeOf(error);
    level && !isRootPrototype(level);
    level = Object.getPrototypeOf(level)
  ) {
    classes.push(String(level.constructor?.name));
  }
  return classes;
}

function isRootPrototype(prototype: object): boolean {
  return Object.getPrototypeOf(prototype) === null;
}

function tagged(tag: Tag, content: unknown): object {
  return { [tag]: content };
}
