import { jsonCopy } from '../support/json-copy.js';
import { NESTING_LIMIT, tooDeep } from '../support/limits.js';
import { present } from '../support/present.js';
import type { JsonObject } from '../support/values.js';
import type { RunRecord } from './run-record.js';

// Outputs can be large, and a run is written several times in each step. So an output is copied once, frozen, and from
// then on shared. Code outside the engine gets a copy of its own, made only if it looks.

const deeplyFrozen = new WeakSet<object>();
const UNREAD = Symbol('unread originals');

/** A deep copy that its holder may change. */
export function copyData<T>(value: T): T {
  return copy(value, false, 0);
}

/** A deep copy that nobody can change. Parts that this function has made before are shared. */
export function frozenCopy<T>(value: T): T {
  const frozen = copy(value, true, 0);
  if (typeof frozen === 'object' && frozen !== null) deeplyFrozen.add(frozen);
  return frozen;
}

/** What JSON keeps of a value, frozen. Throws for a cycle, a BigInt, or nesting past the limit. */
export function frozenJson(value: unknown): JsonObject {
  const parsed = jsonCopy(value) as JsonObject | undefined;
  if (parsed === undefined) return frozenCopy({});
  freezeInPlace(parsed, 1);
  if (typeof parsed === 'object' && parsed !== null) deeplyFrozen.add(parsed);
  return parsed;
}

/** Gives `target` each of the `originals` as a property that is copied when first read. */
export function copyOnRead<Target extends object, Originals extends object>(
  target: Target,
  originals: Originals,
): Target & Originals {
  const unread = new Set(Object.keys(originals));
  Object.defineProperty(target, UNREAD, { value: { unread, originals } });
  for (const key of unread) {
    let current: unknown;
    Object.defineProperty(target, key, {
      enumerable: true,
      configurable: true,
      get() {
        if (unread.delete(key)) current = copyData(Reflect.get(originals, key));
        return current;
      },
      set(value) {
        unread.delete(key);
        current = value;
      },
    });
  }
  // Without this, console.log shows "[Getter/Setter]" in place of the data.
  Object.defineProperty(target, Symbol.for('nodejs.util.inspect.custom'), { value: () => ({ ...target }) });
  return target as Target & Originals;
}

/** A record for a caller to keep and change. The fields that grow with the run are copied when first read. */
export function lendRun(run: RunRecord): RunRecord {
  const { evidence, settled, skip_details, ...rest } = viewRun(run);
  return copyOnRead(copyData(rest), present({ evidence, settled, skip_details }));
}

/** The same record, for reading only: what `lendRun` has not yet copied stays shared. */
export function viewRun(run: RunRecord): RunRecord {
  const lent: { unread: Set<string>; originals: RunRecord } | undefined = Object.getOwnPropertyDescriptor(
    run,
    UNREAD,
  )?.value;
  if (!lent) return run;
  const fields = Object.keys(run).map((key) => [key, Reflect.get(lent.unread.has(key) ? lent.originals : run, key)]);
  return Object.fromEntries(fields);
}

/** A record to keep, which whoever holds `run` cannot change. */
export function keepRun(run: RunRecord): RunRecord {
  const { evidence, ...rest } = viewRun(run);
  return { ...copyData(rest), evidence: evidence.map(frozenCopy) };
}

function copy<T>(value: T, freeze: boolean, depth: number): T {
  if (typeof value !== 'object' || value === null || (freeze && deeplyFrozen.has(value))) return value;
  // A record holds values that are themselves at the limit a few levels down.
  if (depth > 2 * NESTING_LIMIT) throw tooDeep();
  let result: unknown;
  if (Array.isArray(value)) result = value.map((item) => copy(item, freeze, depth + 1));
  else if (Object.prototype.toString.call(value) !== '[object Object]') return structuredClone(value);
  else {
    // Spreading first makes a key named __proto__ an ordinary property, which assignment alone would not.
    const fields: JsonObject = { ...(value as JsonObject) };
    for (const key of Object.keys(fields)) {
      if (typeof fields[key] === 'object') fields[key] = copy(fields[key], freeze, depth + 1);
    }
    result = fields;
  }
  return (freeze ? Object.freeze(result) : result) as T;
}

function freezeInPlace(value: unknown, depth: number): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > NESTING_LIMIT) throw tooDeep();
  for (const item of Object.values(value)) freezeInPlace(item, depth + 1);
  Object.freeze(value);
}
