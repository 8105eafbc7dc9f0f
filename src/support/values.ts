export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Looks a name up without finding `constructor` and the rest of the prototype. */
export function own<T>(map: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return map !== undefined && Object.hasOwn(map, name) ? map[name] : undefined;
}

export function mapValues<T, U>(
  map: Readonly<Record<string, T>>,
  change: (value: T, key: string) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]));
}

/** Plain data with every string changed, keys included. Parts in which nothing changes are shared, not copied. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  const isList = Array.isArray(value);
  let isSame = true;
  const fields = Object.entries(value).map(([key, item]): [string, unknown] => {
    const field: [string, unknown] = [isList ? key : change(key), mapStrings(item, change)];
    isSame &&= field[0] === key && field[1] === item;
    return field;
  });
  if (isSame) return value;
  return (isList ? fields.map(([, item]) => item) : Object.fromEntries(fields)) as T;
}
