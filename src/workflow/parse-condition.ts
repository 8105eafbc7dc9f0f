import { UserError } from '../support/user-error.js';
import { insideQuotes, maskQuotes } from './quotes.js';

export type Operator = '==' | '!=' | '>' | '>=' | '<' | '<=';

export interface Condition {
  path: string;
  /** Absent for a lone path. */
  comparison?: { operator: Operator; literal: string | number | boolean | null; source: string };
}

export const OPERATORS = /[=!]=|[<>]=?/g;

/** Splits `<path> <op> <literal>` at its first operator. The loader has refused what is malformed. */
export function parseCondition(text: string): Condition {
  if (typeof text !== 'string') throw new UserError(`A condition must be text, but one is ${JSON.stringify(text)}.`);
  const [match] = maskQuotes(text).matchAll(OPERATORS);
  if (!match) return { path: text.trim() };
  const operator = match[0] as Operator;
  const source = text.slice(match.index + operator.length).trim();
  return { path: text.slice(0, match.index).trim(), comparison: { operator, literal: parseLiteral(source), source } };
}

function parseLiteral(source: string): string | number | boolean | null {
  if (source === 'true' || source === 'false') return source === 'true';
  if (source === 'null') return null;
  return insideQuotes(source) ?? (source === '' || Number.isNaN(Number(source)) ? source : Number(source));
}
