import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';
import { lineAt } from '../support/read-text.js';

/** The line of the value at `path`, or of the nearest value around it that exists. */
export function lineOfPath(text: string, path: readonly (string | number)[]): number {
  let best = { depth: 0, offset: 0 };
  const note = (offset: number, place: Jsonc.JSONPath): undefined => {
    const isOnPath = place.every((key, index) => key === path[index]);
    if (isOnPath && place.length > best.depth) best = { depth: place.length, offset };
  };
  jsonc().visit(text, {
    onObjectBegin: (offset, _length, _line, _column, place) => note(offset, place()),
    onArrayBegin: (offset, _length, _line, _column, place) => note(offset, place()),
    onLiteralValue: (_value, offset, _length, _line, _column, place) => note(offset, place()),
  });
  return lineAt(text, best.offset);
}

/** The token at which text stops being JSON, which `JSON.parse` reports for only some faults. */
export function findSyntaxError(text: string): { start: number; end: number } {
  let token = { start: 0, end: 0 };
  const onError = (_code: unknown, offset: number, length: number): never => {
    token = { start: offset, end: offset + length };
    throw new SyntaxError('Only the first fault is wanted.');
  };
  try {
    jsonc().visit(text, { onError }, { disallowComments: true });
  } catch {
    // Thrown by `onError`, or by nesting too deep for the parser.
  }
  return token;
}

/** Loaded only for a broken file. */
function jsonc(): typeof Jsonc {
  return createRequire(import.meta.url)('jsonc-parser');
}
