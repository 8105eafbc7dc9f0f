/** What JSON cannot hold is stored as an object with one key, such as `{ "$date": "2030-01-01T00:00:00.000Z" }`. */
const TAGS = ['undefined', 'number', 'bigint', 'date', 'bytes', 'map', 'set', 'url', 'error'] as const;
const LIKE_A_TAG = new RegExp(`^\\$+(?:${TAGS.join('|')})$`);

export type Tag = `$${(typeof TAGS)[number]}`;

/** The user's own key `$date` is stored as `$$date`, and their `$$date` as `$$$date`. */
export function escapeKey(key: string): string {
  return LIKE_A_TAG.test(key) ? `$${key}` : key;
}

export function unescapeKey(key: string): string {
  return key.startsWith('$$') && LIKE_A_TAG.test(key) ? key.slice(1) : key;
}
