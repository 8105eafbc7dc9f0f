import { EVENT_ID, type Event, getScalarValue } from 'js-yaml';
import { countBelow } from './count-below.js';

/** The keys and list positions that lead to a value. */
export type ValuePath = readonly (string | number)[];

/** The positions, among the parser's events, of a value and of its key. A list item is its own key. */
type Entry = [key: number, value: number];

/**
 * Finds the line of a path. Only the maps and lists on the way are indexed, so a large file costs little memory.
 * @internal
 */
export class LineIndex {
  readonly #source: string;
  readonly #events: readonly Event[];
  readonly #lineStarts = [0];
  /** For each value, the position of the event that follows all that is inside it. */
  readonly #after: Uint32Array;
  readonly #anchorOfAlias = new Map<number, number>();
  readonly #entries = new Map<number, Map<string, Entry>>();

  constructor(source: string, events: readonly Event[]) {
    this.#source = source;
    this.#events = events;
    for (const { index } of source.matchAll(/\n/g)) this.#lineStarts.push(index + 1);
    this.#after = new Uint32Array(events.length);
    const anchors = new Map<string, number>();
    const open: number[] = [];
    events.forEach((event, at) => {
      if (event.type === EVENT_ID.POP) this.#after[open.pop() as number] = at + 1;
      else if (event.type === EVENT_ID.SCALAR || event.type === EVENT_ID.ALIAS) this.#after[at] = at + 1;
      else open.push(at);
      if (!('anchorStart' in event) || event.anchorStart < 0) return;
      const name = source.slice(event.anchorStart, event.anchorEnd);
      if (event.type === EVENT_ID.ALIAS) this.#anchorOfAlias.set(at, anchors.get(name) ?? at);
      else anchors.set(name, at);
    });
  }

  lineOf(path: ValuePath): number | undefined {
    // The first event opens the document.
    let at = 1;
    let offset = offsetOf(this.#events[at]);
    for (const name of path) {
      const entry = this.#entriesOf(at).get(String(name));
      if (!entry) break;
      offset = offsetOf(this.#events[entry[0]]) ?? offset;
      at = entry[1];
    }
    return offset === undefined ? undefined : countBelow(this.#lineStarts, offset + 1);
  }

  #entriesOf(position: number): Map<string, Entry> {
    const at = this.#resolve(position);
    const known = this.#entries.get(at);
    if (known) return known;
    const entries = new Map<string, Entry>();
    this.#entries.set(at, entries);
    const inside = this.#inside(at);
    const isMap = this.#events[at]?.type === EVENT_ID.MAPPING;
    inside.forEach((value, index) => {
      if (!isMap) entries.set(String(index), [value, value]);
      else if (index % 2 === 1) this.#addPair(entries, [inside[index - 1] as number, value]);
    });
    return entries;
  }

  #addPair(entries: Map<string, Entry>, pair: Entry): void {
    const key = this.#events[this.#resolve(pair[0])];
    const name = key?.type === EVENT_ID.SCALAR ? getScalarValue(this.#source, key) : '';
    entries.set(name, pair);
    if (name !== '<<') return;
    const merged = this.#resolve(pair[1]);
    for (const map of this.#events[merged]?.type === EVENT_ID.SEQUENCE ? this.#inside(merged) : [merged]) {
      for (const [mergedName, entry] of this.#entriesOf(map))
        if (!entries.has(mergedName)) entries.set(mergedName, entry);
    }
  }

  /** The keys and values directly inside a map or a list. */
  #inside(at: number): number[] {
    const positions: number[] = [];
    const end = (this.#after[at] ?? 0) - 1;
    for (let next = at + 1; next < end; next = this.#after[next] as number) positions.push(next);
    return positions;
  }

  #resolve(at: number): number {
    return this.#anchorOfAlias.get(at) ?? at;
  }
}

/**
 * Where a map or a list first stands as a key, which is how YAML reads an unquoted `{{ placeholder }}`.
 * @internal
 */
export function offsetOfCollectionKey(events: readonly Event[]): number {
  const open: { isMap: boolean; values: number }[] = [];
  for (const event of events) {
    if (event.type === EVENT_ID.POP) {
      open.pop();
      continue;
    }
    const parent = open.at(-1);
    if ('start' in event && parent?.isMap && parent.values % 2 === 0) return event.start;
    if (parent) parent.values += 1;
    if ('start' in event || event.type === EVENT_ID.DOCUMENT)
      open.push({ isMap: event.type === EVENT_ID.MAPPING, values: 0 });
  }
  return 0;
}

/** An empty value has no place in the text. */
function offsetOf(event: Event | undefined): number | undefined {
  if (!event || !('anchorStart' in event)) return undefined;
  const offset = 'start' in event ? event.start : 'valueStart' in event ? event.valueStart : event.anchorStart;
  return offset < 0 ? undefined : offset;
}
