import { NESTING_LIMIT } from '../../support/limits.js';
import type { JsonLayout } from '../format.js';

const MAY_LOSE_DIGITS = /\d[\d.]{15}|\d[eE][+-]?\d{3}/;
const NUMBER = /(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?/y;

/** `undefined` for anything but JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** As `tryParseJson`, but a number that a double cannot hold becomes text, so that every digit still counts. */
export function parseKeepingDigits(text: string): unknown {
  const value = tryParseJson(text);
  return value !== undefined && MAY_LOSE_DIGITS.test(text) ? JSON.parse(quoteLongNumbers(text)) : value;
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

function quoteLongNumbers(json: string): string {
  const pieces: string[] = [];
  let copied = 0;
  for (let at = 0; at < json.length; at += 1) {
    const character = json[at] as string;
    if (character === '"') {
      for (at += 1; json[at] !== '"'; at += 1) if (json[at] === '\\') at += 1;
    } else if (character === '-' || (character >= '0' && character <= '9')) {
      const { length, exact } = readNumber(json, at);
      const rounded = Number(json.slice(at, at + length));
      if (!Number.isFinite(rounded) || readNumber(String(rounded), 0).exact !== exact) {
        pieces.push(json.slice(copied, at), `"<number ${json.slice(at, at + length)}>"`);
        copied = at + length;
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
