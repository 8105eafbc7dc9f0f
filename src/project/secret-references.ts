import { isObject, mapValues } from '../support/values.js';

type Path = (string | number)[];

/** An escaped dollar, a reference, or the start of something that was meant as one. */
const TOKENS = /\$\$|\$\{secret:([A-Z0-9_]+)\}|\$\{\s*(?:secrets?|SECRETS?)\b/g;

/** Every `${secret:NAME}` in the strings of a value. A malformed one has no name. */
export function findSecretReferences(value: unknown, path: Path = []): { name: string | undefined; path: Path }[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => findSecretReferences(item, [...path, index]));
  if (isObject(value))
    return Object.entries(value).flatMap(([key, item]) => findSecretReferences(item, [...path, key]));
  if (typeof value !== 'string') return [];
  return [...value.matchAll(TOKENS)].filter(([token]) => token !== '$$').map(([, name]) => ({ name, path }));
}

/** A copy of the value with its references filled in. */
export function fillSecrets<T>(value: T, secretValue: (name: string) => string): T {
  if (Array.isArray(value)) return value.map((item) => fillSecrets(item, secretValue)) as T;
  if (isObject(value)) return mapValues(value, (item) => fillSecrets(item, secretValue)) as T;
  if (typeof value !== 'string') return value;
  return value.replace(TOKENS, (_token, name: string | undefined) => (name ? secretValue(name) : '$')) as T;
}
