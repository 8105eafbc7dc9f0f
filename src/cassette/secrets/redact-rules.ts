import { NESTING_LIMIT } from '../../support/limits.js';
import { everyMatchOf, type Rule } from '../rules.js';
import { type Position, positionOf } from './positions.js';
import { apartFrom, spanOf, withoutOverlaps } from './spans.js';
import { findMarks } from './stand-ins.js';
import { decodeJson, decodeQuery } from './syntaxes.js';

const JSON_TOKEN = /"([^"\\\n]*(?:\\.[^"\\\n]*)*)"?(\s{0,8}:)?|(-?\d[\d.eE+-]*)|[[\]{}]/dg;
const QUERY_FIELD = /(?:^|[?&])([\w.-]{1,64})=([^&#\s"<>\\]+)/dg;

/** The `redact` setting. A path picks all that lies under it, at whatever depth of the data it begins. */
export class RedactRules {
  readonly #patterns: RegExp[] = [];
  readonly #paths: string[][] = [];

  constructor(rules: readonly Rule[] = []) {
    for (const rule of rules) {
      if ('path' in rule) {
        this.#paths.push(rule.path.split(/[.[\]]+/).filter((part) => !/^(?:\$|\d*)$/.test(part)));
      } else {
        this.#patterns.push(everyMatchOf(rule.pattern));
      }
    }
  }

  /** Whether a rule picks the value under these keys. A place in a list has the key `''`. */
  picks(keys: readonly string[]): boolean {
    return this.#paths.some((path) => path.length > 0 && keys.some((_, start) => follows(path, keys, start)));
  }

  find(text: string): Position[] {
    const matches = this.#patterns.flatMap((pattern) => [...text.matchAll(pattern)]).filter(([value]) => value !== '');
    const found = matches.map((match) => ({
      ...spanOf(match, ''),
      name: 'value',
      value: match[0],
      isCredential: true,
    }));
    const byPattern = found.length === 0 ? [] : apartFrom(findMarks(text), withoutOverlaps(found));
    const byPath = this.#paths.length === 0 ? [] : [...this.#findInJson(text), ...this.#findInQuery(text)];
    // Personal data shares long stretches, such as a mail domain, with ordinary data.
    return [...byPattern, ...byPath].map((position) => ({ ...position, isCompound: true }));
  }

  /** Reads tokens rather than parsing, to keep offsets and to see the JSON in event streams too. */
  *#findInJson(text: string): Iterable<Position> {
    const keys: string[] = [];
    for (const match of text.includes('{') ? text.matchAll(JSON_TOKEN) : []) {
      const [token, string, colon, number] = match;
      if (token === '{' || token === '[') keys.push('');
      else if (token === '}' || token === ']') keys.pop();
      else if (colon) keys.splice(-1, 1, decodeJson(string ?? ''));
      else if (keys.length <= NESTING_LIMIT && this.picks(keys)) {
        const name = keys.findLast((key) => key !== '') ?? 'value';
        yield { ...positionOf(match, number ? 3 : 1, name, number ?? decodeJson(string ?? '')), isNumber: !!number };
      }
    }
  }

  *#findInQuery(text: string): Iterable<Position> {
    for (const match of text.matchAll(QUERY_FIELD)) {
      const [, name = '', written = ''] = match;
      if (this.picks(name.split('.'))) yield positionOf(match, 2, name, decodeQuery(written));
    }
  }
}

function follows(path: readonly string[], keys: readonly string[], at: number): boolean {
  const [part, ...rest] = path;
  if (part === undefined) return true;
  const key = keys[at];
  if (key === undefined) return false;
  if (part === '**') return follows(rest, keys, at) || follows(path, keys, at + 1);
  return ((part === key || part === '*') && follows(rest, keys, at + 1)) || (key === '' && follows(path, keys, at + 1));
}
