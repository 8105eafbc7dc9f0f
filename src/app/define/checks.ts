import { inspect } from 'node:util';
import { suggestName } from '../../support/suggest.js';
import { isObject } from '../../support/values.js';
import { isSchema } from '../schema.js';

/** Throws the `TypeError` for a bad definition or option, showing what came. */
export function demand(holds: boolean, subject: string, expected: string, found: unknown): asserts holds {
  if (!holds) throw new TypeError(`${subject} must be ${expected}, but is ${inspect(found, { depth: 0 })}.`);
}

export function demandText(value: unknown, subject: string): void {
  demand(typeof value === 'string' && value.trim() !== '', subject, 'non-empty text', value);
}

export function demandId(id: unknown, subject: string): void {
  demand(typeof id === 'string' && /^\S+$/.test(id), subject, 'non-empty text with no whitespace', id);
}

export function demandKey(key: string, subject: string): void {
  demand(/^[^\s.]+$/.test(key), subject, 'non-empty text with no whitespace or dots', key);
}

export function demandSchema(schema: unknown, subject: string): void {
  demand(isSchema(schema), subject, 'a Standard Schema, such as one from Zod or Valibot', schema);
}

export function demandFunction(value: unknown, subject: string): void {
  demand(typeof value === 'function', subject, 'a function', value);
}

export function demandObject(value: unknown, subject: string): void {
  demand(isObject(value), subject, 'an object', value);
}

/** A misspelt option would otherwise do nothing: `permission` for `permissions` would open an operation to anyone. */
export function demandOptions(options: unknown, known: readonly string[], subject: string): void {
  demandObject(options, `The options of ${subject}`);
  const unknown = Object.keys(options as object).find((key) => !known.includes(key));
  if (unknown !== undefined)
    throw new TypeError(`${subject} has no option '${unknown}'. ${suggestName(unknown, known)}`);
}

/** Checks that a value was made by one of our definition functions. */
export function demandDescriptor(value: unknown, descriptorType: string, subject: string, expected: string): void {
  demand(isObject(value) && value.descriptorType === descriptorType, subject, expected, value);
}

/** A method of a plain object or a class instance, bound to it. What every object inherits does not count. */
export function methodOf(owner: object, name: string): ((...args: unknown[]) => unknown) | undefined {
  const method = (owner as Record<string, unknown>)[name];
  const inherited = name === 'constructor' ? !Object.hasOwn(owner, name) : method === Reflect.get({}, name);
  return typeof method === 'function' && !inherited ? method.bind(owner) : undefined;
}
