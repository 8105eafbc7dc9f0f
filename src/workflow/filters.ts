import { isObject, own } from '../support/values.js';
import { formatDate, fromNow, parseDate } from './dates.js';

/** What a filter gives for a value of the wrong type or a bad argument. It ends the chain. */
export const MISMATCH = Symbol('mismatch');

type Filter<Value = unknown> = (value: Value, args: readonly string[], now: () => Date) => unknown;

const MOST_DIGITS = 20;
const MOST_INDENT = 1000;

const onList = accepting((value): value is unknown[] => Array.isArray(value));
const onText = accepting((value): value is string => typeof value === 'string');
const onNumber = accepting((value): value is number => Number.isFinite(value));
const onBoolean = accepting((value): value is boolean => typeof value === 'boolean');

/** Every filter. None depends on the machine's locale or time zone. */
export const FILTERS: Readonly<Record<string, Filter>> = {
  default: (value, [fallback = '']) => value ?? fallback,

  bullets: onList((list) => (list.length === 0 ? undefined : list.map((item) => `• ${textOf(item)}`).join('\n'))),
  join: onList((list, [separator = ', ']) => list.map(textOf).join(separator)),
  and_join: onList((list) => andJoin(list.map(textOf))),
  count: onList((list) => String(list.length)),
  sum: onList((list) => (list.every(isNumber) ? String(list.reduce((sum, item) => sum + item, 0)) : MISMATCH)),
  first: onList((list) => list[0]),
  last: onList((list) => list.at(-1)),
  pluck: onList((list, [key]) => (key ? pluck(list, key) : MISMATCH)),
  limit: onList((list, [count]) => withCount(count, Infinity, (n) => list.slice(0, n))),
  compact: onList((list) => list.filter((item) => item !== null && item !== undefined)),
  flatten: onList((list) => list.flat()),
  sort: onList(sortAsText),
  unique: onList((list) => [...new Map(list.map((item) => [JSON.stringify(item), item])).values()]),

  upper: onText((text) => text.toUpperCase()),
  lower: onText((text) => text.toLowerCase()),
  trim: onText((text) => text.trim()),
  capitalize: onText((text) => text.replace(/^./u, (first) => first.toUpperCase())),
  title: onText((text) => text.replace(/(?<!\S)\S/gu, (first) => first.toUpperCase())),
  code: onText((text) => `\`${text}\``),
  replace: onText((text, [from, to]) => (from && to !== undefined ? text.replaceAll(from, () => to) : MISMATCH)),
  split: onText((text, [separator]) => (separator ? text.split(separator) : MISMATCH)),
  indent: onText((text, [width]) => withCount(width, MOST_INDENT, (n) => indent(text, n))),
  truncate: onText((text, [length]) => withCount(length, Infinity, (n) => truncate(text, n))),

  round: onNumber((number, [digits = '0']) => withCount(digits, MOST_DIGITS, (n) => number.toFixed(n))),
  floor: onNumber((number) => String(Math.floor(number))),
  ceil: onNumber((number) => String(Math.ceil(number))),
  abs: onNumber((number) => String(Math.abs(number))),
  number_format: onNumber((number, [digits = '0']) => withCount(digits, MOST_DIGITS, (n) => grouped(number, n))),
  percent: onNumber((number, [digits = '0']) => withCount(digits, MOST_DIGITS, (n) => `${(number * 100).toFixed(n)}%`)),
  duration: onNumber((ms) => (ms < 0 ? MISMATCH : duration(Math.floor(ms / 1000)))),

  yesno: onBoolean((value, words) => (words.length < 2 ? ['yes', 'no'] : words)[value ? 0 : 1]),

  date: onDate((date, [style = 'short']) => formatDate(date, style) ?? MISMATCH),
  from_now: onDate((date, _args, now) => fromNow(date, now())),
};

function accepting<Value>(accepts: (value: unknown) => value is Value): (filter: Filter<Value>) => Filter {
  return (filter) => (value, args, now) => (accepts(value) ? filter(value, args, now) : MISMATCH);
}

function onDate(filter: Filter<Date>): Filter {
  return onText((text, args, now) => {
    const date = parseDate(text);
    return date ? filter(date, args, now) : MISMATCH;
  });
}

function withCount(arg: string | undefined, most: number, use: (count: number) => unknown): unknown {
  return arg !== undefined && /^\d+$/.test(arg) && Number(arg) <= most ? use(Number(arg)) : MISMATCH;
}

function isNumber(value: unknown): value is number {
  return typeof value === 'number';
}

/** As `String()`, which itself throws on data that has a key named `toString`. */
function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => textOf(item ?? '')).join(',');
  return String(isObject(value) ? {} : value);
}

function andJoin(items: string[]): string | undefined {
  if (items.length === 0) return undefined;
  return items.length < 3 ? items.join(' and ') : `${items.slice(0, -1).join(', ')}, and ${items.at(-1)}`;
}

function pluck(list: unknown[], key: string): unknown[] {
  return list.map((item) => (isObject(item) ? own(item, key) : undefined)).filter((value) => value !== undefined);
}

function sortAsText(list: unknown[]): unknown[] {
  const { compare } = new Intl.Collator('en-US');
  return list.toSorted((a, b) => compare(textOf(a), textOf(b)));
}

function indent(text: string, width: number): string {
  return text.replace(/(?<=^|\n)(?!\r?\n|$)/g, ' '.repeat(width));
}

function truncate(text: string, length: number): string {
  if (text.length <= length) return text;
  // Half of an emoji is not valid text, and model services refuse it.
  const kept = text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
  const lastSpace = kept.lastIndexOf(' ');
  return `${lastSpace > 0 ? kept.slice(0, lastSpace) : kept}…`;
}

function grouped(number: number, digits: number): string {
  return number.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

function duration(seconds: number): string {
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}
