import { EVENT_ID, type Event, getScalarValue } from 'js-yaml';

/** The keys and list positions that lead to a value. */
export type ValuePath = readonly (string | number)[];

type Children = Map<string, Located>;

interface Located {
  /** Where the value starts, or its key if it has one; -1 for an empty list item. */
  offset: number;
  children?: Children | undefined;
  text?: string;
}

/** Builds a look-up from a path to its line, from the parser's events. */
export function indexLines(source: string, events: readonly Event[]): (path: ValuePath) => number | undefined {
  const root = locate(source, events);
  const lineStarts = [0, ...Array.from(source.matchAll(/\n/g), (match) => match.index + 1)];
  return (path) => {
    let node = root;
    let offset = root?.offset ?? -1;
    for (const key of path) {
      node = node?.children?.get(String(key));
      if (node && node.offset >= 0) offset = node.offset;
    }
    return offset < 0 ? undefined : countUpTo(lineStarts, offset);
  };
}

/** Where a map or a list first stands as a key, which is how YAML reads an unquoted `{{ placeholder }}`. */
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

function locate(source: string, events: readonly Event[]): Located | undefined {
  const anchors = new Map<string, Located>();
  const lists = new WeakSet<Children>();
  // The first event opens the document.
  let next = 1;

  /** The next value, or nothing at the end of its collection. */
  function read(isKey = false): Located | undefined {
    const event = events[next++];
    if (!event || event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) return undefined;
    const anchor = source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return { ...anchors.get(anchor), offset: event.anchorStart };
    const node: Located =
      event.type === EVENT_ID.SCALAR
        ? { offset: event.valueStart, text: isKey || anchor ? getScalarValue(source, event) : '' }
        : { offset: event.start, children: event.type === EVENT_ID.MAPPING ? readMap() : readList() };
    if (anchor) anchors.set(anchor, node);
    return node;
  }

  function readList(): Children {
    const items: Children = new Map();
    for (let item = read(); item; item = read()) items.set(String(items.size), item);
    lists.add(items);
    return items;
  }

  function readMap(): Children {
    const entries: Children = new Map();
    for (let key = read(true); key; key = read(true)) {
      const value = read();
      if (key.text === '<<' && value?.children) merge(entries, value.children);
      else entries.set(key.text ?? '', { offset: key.offset, children: value?.children });
    }
    return entries;
  }

  function merge(entries: Children, from: Children): void {
    for (const [name, entry] of from) {
      if (lists.has(from) && entry.children) merge(entries, entry.children);
      else if (!entries.has(name)) entries.set(name, entry);
    }
  }

  return read();
}

/** How many of the sorted numbers are at most `limit`. */
function countUpTo(sorted: readonly number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
