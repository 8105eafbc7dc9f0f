import { confidenceIn } from '../../cassette/secrets/names.js';
import { isObject } from '../../support/values.js';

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

/** The text inside a tag. Under a field such as `password` it repeats that name, by which it is known for a credential. */
export type Content = string | Record<string, string>;

export function contentOf(text: string, field: string): Content {
  return confidenceIn(field, 'data') ? { [field]: text } : text;
}

export function textOf(content: Content): string {
  return isObject(content) ? Object.values(content).join('') : content;
}
