import type { Shape } from './shape.js';

export const TEXT: Shape = { type: 'string' };
export const NAME: Shape = { type: 'string', minLength: 1 };
export const TEXTS: Shape = { type: 'array', items: TEXT };
export const FLAG: Shape = { type: 'boolean' };
export const MAP: Shape = { type: 'object' };
export const POSITIVE_INTEGER: Shape = { type: 'integer', minimum: 1 };
export const POSITIVE_NUMBER: Shape = { type: 'number', exclusiveMinimum: 0 };

export function oneOrMore(item: Shape): Shape {
  return { anyOf: [item, { type: 'array', items: item, minItems: 1 }] };
}

export function oneOf(...words: string[]): Shape {
  return { type: 'string', enum: words };
}

export function listOf(items: Shape): Shape {
  return { type: 'array', items };
}

export function mapOf(item: Shape): Shape {
  return { type: 'object', additionalProperties: item };
}

/** A map with known keys. */
export function fields(properties: Record<string, Shape>, required: string[] = []): Shape {
  return { type: 'object', properties, required, additionalProperties: false };
}
