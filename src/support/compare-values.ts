import { isObject, own } from './values.js';

/** One place where two values differ. A side is `undefined` where it has no such place. */
export interface ValueChange {
  /** Such as `messages[0].content`; empty for the whole value. */
  path: string;
  before: unknown;
  after: unknown;
}

/** The innermost places where two pieces of plain data differ. Key order does not count. */
export function compareValues(before: unknown, after: unknown, path = ''): ValueChange[] {
  const changes: ValueChange[] = [];
  collect(before, after, path, changes);
  return changes;
}

function collect(before: unknown, after: unknown, path: string, changes: ValueChange[]): void {
  if (before === after || Object.is(before, after)) return;
  if (Array.isArray(before) && Array.isArray(after)) {
    for (let index = 0; index < Math.max(before.length, after.length); index += 1) {
      collect(before[index], after[index], `${path}[${index}]`, changes);
    }
  } else if (isObject(before) && isObject(after)) {
    for (const key of Object.keys(before).concat(Object.keys(after).filter((added) => !Object.hasOwn(before, added)))) {
      const old = own(before, key);
      const fresh = own(after, key);
      if (old !== fresh) collect(old, fresh, path ? `${path}.${key}` : key, changes);
    }
  } else {
    changes.push({ path, before, after });
  }
}
