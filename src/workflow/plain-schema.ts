import type { Shape } from '../support/shape.js';
import { isObject, own } from '../support/values.js';

const TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'];
const NUMERIC = ['number', 'integer'];

const isText = (value: unknown): boolean => typeof value === 'string';
const isCount = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 0;
const isScalar = (value: unknown): boolean =>
  value === null || isText(value) || typeof value === 'boolean' || Number.isFinite(value);

/** Each keyword, the values that Ajv takes for it, and the types without which Ajv warns about it. */
const KEYWORDS: Record<string, [accepts: (value: unknown) => boolean, types?: string[]]> = {
  title: [isText],
  description: [isText],
  default: [isScalar],
  type: [(type) => TYPES.includes(type) || isNullable(type)],
  enum: [(values) => isSetOf(values, isScalar) && values.length > 0],
  properties: [hasPlainProperties, ['object']],
  additionalProperties: [(value) => typeof value === 'boolean' || isPlainSchema(value), ['object']],
  required: [(names) => isSetOf(names, isText), ['object']],
  items: [isPlainSchema, ['array']],
  minItems: [isCount, ['array']],
  maxItems: [isCount, ['array']],
  minLength: [isCount, ['string']],
  maxLength: [isCount, ['string']],
  pattern: [isPattern, ['string']],
  minimum: [Number.isFinite, NUMERIC],
  exclusiveMinimum: [Number.isFinite, NUMERIC],
  maximum: [Number.isFinite, NUMERIC],
};

/** Whether Ajv is sure to compile the schema without a word, and `checkShape` to judge values as Ajv would. */
export function isPlainSchema(schema: unknown): schema is Shape {
  if (!isObject(schema)) return false;
  const declared = [schema.type].flat();
  return Object.entries(schema).every(([keyword, value]) => {
    const [accepts, types] = own(KEYWORDS, keyword) ?? [];
    return accepts?.(value) && (!types || types.some((type) => declared.includes(type)));
  });
}

function isNullable(type: unknown): boolean {
  return isSetOf(type, (item) => TYPES.includes(item)) && type.length === 2 && type.includes('null');
}

function hasPlainProperties(properties: unknown): boolean {
  // Ajv passes over a property named __proto__.
  return (
    isObject(properties) && !Object.hasOwn(properties, '__proto__') && Object.values(properties).every(isPlainSchema)
  );
}

function isSetOf(list: unknown, accepts: (item: unknown) => boolean): list is unknown[] {
  return Array.isArray(list) && list.every(accepts) && new Set(list).size === list.length;
}

function isPattern(pattern: unknown): boolean {
  try {
    return typeof pattern === 'string' && Boolean(new RegExp(pattern, 'u'));
  } catch {
    return false;
  }
}
