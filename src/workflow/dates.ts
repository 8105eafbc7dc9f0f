import { own } from '../support/values.js';

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const LONGEST_DATE = 100;
const ISO_DAY = /^\d{4}(?:-\d\d){0,2}$/;
const ZONE = /\d\s*Z$|:\d\d(?:\.\d+)?\s*(?:[AP]M\s*)?[+-]\d|\b(?:GMT|UTC?|[ECMP][SD]T)\b/i;

const UNITS: [unit: Intl.RelativeTimeFormatUnit, seconds: number][] = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
];

/** Text that names no time zone is read as UTC. JavaScript would read it in the machine's zone. */
export function parseDate(input: string): Date | undefined {
  const text = input.trim();
  if (text.length > LONGEST_DATE || !/\d/.test(text)) return undefined;
  const suffix = /\dT\d/i.test(text) ? 'Z' : ' UTC';
  const date = new Date(ISO_DAY.test(text) || ZONE.test(text) ? text : text + suffix);
  return Number.isNaN(date.getTime()) ? undefined : date;
}

/** `undefined` for an unknown style. Written out, because the output of `Intl` changes between Node versions. */
export function formatDate(date: Date, style: string): string | undefined {
  const month = MONTHS[date.getUTCMonth()] as string;
  const dayAndYear = `${date.getUTCDate()}, ${date.getUTCFullYear()}`;
  const [iso = '', clock = ''] = date.toISOString().split('T');
  const short = `${month.slice(0, 3)} ${dayAndYear}`;
  const time = clock.slice(0, 5);
  return own({ short, long: `${month} ${dayAndYear}`, iso, time, datetime: `${short}, ${time}` }, style);
}

export function fromNow(date: Date, now: Date): string {
  const seconds = (date.getTime() - now.getTime()) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(Math.round(seconds)) >= size) ?? ['second', 1];
  return new Intl.RelativeTimeFormat('en-US', { numeric: 'auto' }).format(Math.round(seconds / size), unit);
}
