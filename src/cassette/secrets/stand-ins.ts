import { tryParseJson } from '../../support/try-parse-json.js';
import { mapStrings } from '../../support/values.js';
import type { HttpRequest } from '../exchange.js';
import { findEncoded } from './encodings.js';
import { snakeCase } from './names.js';
import { type Span, spanOf } from './spans.js';

/** `secret` for one that has a name, as a variable does; `redacted` for one that was found in the traffic. */
export type Origin = 'secret' | 'redacted';

/** Takes the place of every credential in a request that is being matched. */
export const MASK = '__redacted__';

const LONGEST_LABEL = 64;
const NUMBER_PREFIX = '9090909090';
const NUMBERS = 100_000;
const MARK = `__(?:secret|redacted)(?:_[a-z0-9]{1,${LONGEST_LABEL}}){1,${LONGEST_LABEL}}__|(?<!\\d)${NUMBER_PREFIX}\\d{5}(?!\\d)`;
const MARKS = new RegExp(MARK, 'g');
const ANY_MARK = new RegExp(`${MARK}|${MASK}`);

/**
 * The marks of the stand-ins in a text, in any encoding. A mark is the part that tells one stand-in from another: all
 * of `__secret_api_key__`, and the host of `https://__secret_hook_url__.invalid`.
 */
export function standInsIn(text: string): string[] {
  const marks = new Set<string>();
  findEncoded(text, (layer) => {
    for (const mark of findMarks(layer)) marks.add(mark.text);
    return [];
  });
  return [...marks];
}

/**
 * The stand-ins that a request uses in the place of secrets. One in the midst of a body's text may be only quoted, as in
 * a diff of a fixture, so it counts only if a recording is known to have handed it out.
 */
export function standInsUsedBy({ url, headers, body }: HttpRequest, handedOut?: ReadonlySet<string>): string[] {
  const [head, text] = [`${url}\n${headers.flat().join('\n')}`, body.toString('latin1')];
  const all = standInsIn(`${head}\n${text}`);
  if (all.length === 0) return all;
  const values = [head];
  mapStrings(tryParseJson(text) ?? text, (value) => {
    if (/^(?:\w+ )?\S+$/.test(value)) values.push(value);
    return value;
  });
  const used = new Set(standInsIn(values.join('\n')));
  return all.filter((standIn) => used.has(standIn) || handedOut?.has(standIn));
}

export function findMarks(text: string): Span[] {
  if (!text.includes('__') && !text.includes(NUMBER_PREFIX)) return [];
  return [...text.matchAll(MARKS)].map((match) => spanOf(match, match[0]));
}

export function hasStandIn(text: string): boolean {
  return ANY_MARK.test(text);
}

/** Lower-case letters, digits and underscores pass unchanged through JSON, headers, queries and even host names. */
export function markFor(origin: Origin, label: string, ordinal = 1): string {
  const words = snakeCase(snakeCase(label).slice(-LONGEST_LABEL)) || 'value';
  return `__${origin}_${words}${ordinal === 1 ? '' : `_${ordinal}`}__`;
}

/** A number can only give way to a number, or the JSON around it would break. */
function numberMarkFor(label: string, ordinal: number): string {
  const base = [...label].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % NUMBERS, 0);
  return NUMBER_PREFIX + String((base + ordinal) % NUMBERS).padStart(5, '0');
}

/** Hands out marks, never the same one twice. */
export class Marks {
  readonly #taken = new Set<string>();
  readonly #reserved = new Set<string>();
  readonly #ordinals = new Map<string, number>();

  reserve(mark: string): void {
    this.#reserved.add(mark);
  }

  release(mark: string): void {
    this.#reserved.delete(mark);
  }

  next(origin: Origin, label: string, numeric: boolean): string {
    const series = `${origin} ${numeric} ${label}`;
    for (let ordinal = (this.#ordinals.get(series) ?? 0) + 1; ; ordinal += 1) {
      const mark = numeric && ordinal < NUMBERS ? numberMarkFor(label, ordinal) : markFor(origin, label, ordinal);
      if (this.#taken.has(mark) || this.#reserved.has(mark)) continue;
      this.#ordinals.set(series, ordinal);
      this.#taken.add(mark);
      return mark;
    }
  }
}
