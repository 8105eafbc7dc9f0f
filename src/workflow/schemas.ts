import { createRequire } from 'node:module';
import type { Ajv, ValidateFunction } from 'ajv';
import { checkShape } from '../support/shape.js';
import { messageOf } from '../support/user-error.js';
import type { JsonSchema } from './definition.js';
import { isPlainSchema } from './plain-schema.js';

export interface SchemaError {
  /** A JSON pointer; empty for the whole value. */
  path: string;
  message: string;
  keyword: string;
}

interface Compiled {
  validate: ValidateFunction;
  warnings: string[];
}

const ALL_BUT_META_SCHEMAS = /^(?!http:\/\/json-schema\.org\/)/;

const compiledByText = new Map<string, Compiled>();
const logged: string[] = [];
let ajv: Ajv | undefined;

/**
 * Ajv's first complaint about the value, if it has one. Starting Ajv takes longer than a whole replay, so it is not
 * asked about a value that plainly fits a plain schema.
 */
export function schemaErrors(schema: JsonSchema, value: unknown): SchemaError[] {
  if (isPlainSchema(schema) && checkShape(schema, value).length === 0) return [];
  const { validate } = compile(schema);
  if (validate(value)) return [];
  return (validate.errors ?? []).map(({ instancePath, message = 'is not valid', keyword }) => ({
    path: instancePath,
    message,
    keyword,
  }));
}

/** What Ajv says about the schema itself. */
export function inspectSchema(schema: JsonSchema): { error?: string; warnings: string[] } {
  if (isPlainSchema(schema)) return { warnings: [] };
  try {
    return { warnings: compile(schema).warnings };
  } catch (error) {
    return { error: messageOf(error), warnings: [] };
  }
}

function compile(schema: JsonSchema): Compiled {
  const text = JSON.stringify(schema);
  let compiled = compiledByText.get(text);
  if (!compiled) {
    // An asynchronous validator answers with a promise, which would pass every value.
    if (schema.$async) throw new Error('"$async" is not supported');
    ajv ??= startAjv();
    logged.length = 0;
    try {
      compiled = { validate: ajv.compile(schema), warnings: [...logged] };
    } finally {
      // Each schema stands alone: two may have the same $id, and none can refer to another.
      ajv.removeSchema(ALL_BUT_META_SCHEMAS);
    }
    compiledByText.set(text, compiled);
  }
  return compiled;
}

function startAjv(): Ajv {
  const library: typeof import('ajv') = createRequire(import.meta.url)('ajv');
  const log = (message: unknown): void => void logged.push(String(message));
  return new library.Ajv({ ownProperties: true, code: { optimize: false }, logger: { log, warn: log, error: log } });
}
