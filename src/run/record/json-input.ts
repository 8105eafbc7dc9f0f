import { resolve } from 'node:path';
import { isTooDeep } from '../../cassette/bodies/json.js';
import { findSyntaxError } from '../../cassette/json-places.js';
import { jsonCopy } from '../../support/json-copy.js';
import { tooDeep } from '../../support/limits.js';
import { lineAt, readText } from '../../support/read-text.js';
import { UserError } from '../../support/user-error.js';
import { isObject, type JsonObject } from '../../support/values.js';

/** Reads a flag's `JSON` or `@file`. Messages quote none of it, since it may hold a secret. */
export function parseJsonInput(input: JsonObject | string, flag: string): JsonObject {
  const file = typeof input === 'string' && input.startsWith('@') ? resolve(input.slice(1)) : undefined;
  const value = typeof input === 'string' ? parse(file ? readText(file) : input, flag, file) : input;
  if (!isObject(value))
    throw new UserError(`${flag} must be a JSON object.`, { file, fix: 'Write it as {"name": "value"}.' });
  if (isTooDeep(value)) throw tooDeep({ file: file ?? flag });
  if (typeof input === 'string' && holdsInexactInteger(value)) {
    throw new UserError(`${flag} holds a whole number that is too long to keep all its digits.`, {
      file,
      fix: 'Put double quotes around it.',
    });
  }
  return jsonCopy(value);
}

function parse(text: string, flag: string, file: string | undefined): unknown {
  try {
    return JSON.parse(text);
  } catch {
    const { start } = findSyntaxError(text);
    const fix = 'Put double quotes around keys and text, and use no comments or trailing commas.';
    if (file) throw new UserError(`The file for ${flag} is not valid JSON.`, { file, line: lineAt(text, start), fix });
    throw new UserError(`${flag} is not valid JSON at character ${start + 1}.`, {
      fix: `${fix} To read a file, put @ before its path.`,
    });
  }
}

/** A rounded id would name another thing in a live call. From 1e21 on, a number is a magnitude, not an id. */
function holdsInexactInteger(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21;
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsInexactInteger);
}
