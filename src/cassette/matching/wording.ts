import type { ValueChange } from '../../support/compare-values.js';

const MOST_CHANGES = 8;
const CONTEXT = 30;
const LONGEST_VALUE = 200;

export function summaryOf({ method, url }: { method: string; url: string }): string {
  return `${method} ${shorten(url)}`;
}

export function times(count: number): string {
  return ['never', 'once', 'twice'][count] ?? `${count} times`;
}

/** One indented line for each change: the path, what was recorded, and what is there now. */
export function describeChanges(changes: ValueChange[]): string {
  const lines = changes.slice(0, MOST_CHANGES).map(({ path, before, after }) => {
    const sides = typeof before === 'string' && typeof after === 'string' ? excerpts(before, after) : [before, after];
    return `  ${JSON.stringify(path).slice(1, -1)}: ${sides.map(showValue).join(' → ')}`;
  });
  if (changes.length > lines.length) lines.push(`  and ${changes.length - lines.length} more`);
  return lines.join('\n');
}

/** Long texts are cut down to where they differ. */
function excerpts(before: string, after: string): string[] {
  const shortest = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shortest && before[start] === after[start]) start += 1;
  while (end < shortest - start && before.at(-1 - end) === after.at(-1 - end)) end += 1;
  const [cutStart, cutEnd] = [start, end].map((same) => (same > 2 * CONTEXT ? same - CONTEXT : 0)) as [number, number];
  return [before, after].map(
    (text) => `${cutStart ? '…' : ''}${text.slice(cutStart, text.length - cutEnd)}${cutEnd ? '…' : ''}`,
  );
}

function showValue(value: unknown): string {
  return value === undefined ? '(absent)' : shorten(JSON.stringify(value));
}

function shorten(text: string): string {
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
