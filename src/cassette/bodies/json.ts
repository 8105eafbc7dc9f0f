import { NESTING_LIMIT } from '../../support/limits.js';
import { tryParseJson } from '../../support/try-parse-json.js';
import type { JsonLayout } from '../format.js';

const MAY_LOSE_DIGITS = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;
const KEY_END = /"\s*:/g;
const COLON_NEXT = /\s*:/y;
const NUMBER = /(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?/y;

/** As `tryParseJson`, but all still counts: a number that a double cannot hold becomes text, and a repeated key stays. */
export function parseLosslessly(text: string): unknown {
  const value = tryParseJson(text);
  if (value === undefined || isTooDeep(value)) return undefined;
  const mayLose = MAY_LOSE_DIGITS.test(text) || (text.match(KEY_END)?.length ?? 0) > countKeys(value);
  if (!mayLose) return value;
  const whole: unknown = JSON.parse(spellOutLosses(text));
  return isTooDeep(whole) ? undefined : whole;
}

export function isTooDeep(value: unknown, levelsLeft = NESTING_LIMIT): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levelsLeft === 0) return true;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    if (isTooDeep(item, levelsLeft - 1)) return true;
  }
  return false;
}

export function printJson(value: unknown, { indent, spaced, end = '' }: JsonLayout): string {
  if (!spaced) return JSON.stringify(value, null, indent) + end;
  // Strings hold no raw line breaks or tabs, so these can only be the ones between values.
  const lines = JSON.stringify(value, null, '\t');
  return lines.replaceAll(/,\n\t*/g, ', ').replaceAll(/\n\t*/g, '') + end;
}

/** The layout in which `value` prints as exactly `text`, if there is one. */
export function layoutOf(value: unknown, text: string): JsonLayout | undefined {
  const end = text.slice(text.trimEnd().length);
  const indent = /^[[{]\n([ \t]{1,10})/.exec(text)?.[1];
  const layouts: JsonLayout[] = indent ? [{ indent }] : [{}, { spaced: true }];
  return layouts.map((layout) => (end ? { ...layout, end } : layout)).find((one) => printJson(value, one) === text);
}

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const items = Object.values(value);
  return items.reduce((count: number, item) => count + countKeys(item), Array.isArray(value) ? 0 : items.length);
}

function spellOutLosses(json: string): string {
  const pieces: string[] = [];
  let copied = 0;
  const replace = (start: number, end: number, text: string): void => {
    pieces.push(json.slice(copied, start), JSON.stringify(text));
    copied = end;
  };
  /** How often each key has come, for every object that is open. */
  const open: Map<string, number>[] = [];
  for (let at = 0; at < json.length; at += 1) {
    const character = json[at] as string;
    if (character === '{') open.push(new Map());
    else if (character === '}') open.pop();
    else if (character === '"') {
      const start = at;
      for (at += 1; json[at] !== '"'; at += 1) if (json[at] === '\\') at += 1;
      COLON_NEXT.lastIndex = at + 1;
      if (!COLON_NEXT.test(json)) continue;
      const key: string = JSON.parse(json.slice(start, at + 1));
      const count = (open.at(-1)?.get(key) ?? 0) + 1;
      open.at(-1)?.set(key, count);
      if (count > 1) replace(start, at + 1, `${key} <key ${count} of this name>`);
    } else if (character === '-' || (character >= '0' && character <= '9')) {
      const { length, exact } = readNumber(json, at);
      const rounded = Number(json.slice(at, at + length));
      if (!Number.isFinite(rounded) || readNumber(String(rounded), 0).exact !== exact) {
        replace(at, at + length, `<number ${json.slice(at, at + length)}>`);
      }
      at += length - 1;
    }
  }
  return pieces.join('') + json.slice(copied);
}

/** `exact` is the same for every spelling of one value: 1.50, 15e-1. */
function readNumber(text: string, at: number): { length: number; exact: string } {
  NUMBER.lastIndex = at;
  const [spelling = '', sign, whole = '', fraction = '', exponent = '0'] = NUMBER.exec(text) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  let significant = digits.length;
  while (digits[significant - 1] === '0') significant -= 1;
  const magnitude = Number(exponent) - fraction.length + digits.length;
  return { length: spelling.length, exact: digits ? `${sign}${digits.slice(0, significant)}e${magnitude}` : '0' };
}
