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
  // Spreading first makes a key named __proto__ an ordinary property, which assignment alone would not.
  const changed: JsonObject = { ...map };
  for (const key of Object.keys(changed)) changed[key] = change(changed[key] as T, key);
  return changed as Record<string, U>;
}

/** Plain data with every string changed, keys included. Parts in which nothing changes are shared, not copied. */
export function mapStrings<T>(value: T, change: (text: string) => string): T {
  if (typeof value === 'string') return change(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => mapStrings(item, change));
    return items.every((item, index) => item === value[index]) ? value : (items as T);
  }
  let isSame = true;
  const fields = Object.keys(value).map((key): [string, unknown] => {
    const item = (value as JsonObject)[key];
    const field: [string, unknown] = [change(key), mapStrings(item, change)];
    isSame &&= field[0] === key && field[1] === item;
    return field;
  });
  return isSame ? value : (Object.fromEntries(fields) as T);
}
