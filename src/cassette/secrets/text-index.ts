export const WINDOW = 8;

const FILTER_BITS = 16;
const SHIFT = 32 / WINDOW;

/** Finds any of thousands of strings in one pass over a text. Each must be at least `WINDOW` characters long. */
export class TextIndex<T> {
  readonly #items = new Map<string, T>();
  readonly #lengthsByStart = new Map<number, number[]>();
  #filter: Uint8Array | undefined;

  add(needle: string, item: T): void {
    if (needle.length < WINDOW || this.#items.has(needle)) return;
    this.#items.set(needle, item);
    let hash = 0;
    for (let at = 0; at < WINDOW; at += 1) hash = roll(hash, needle.charCodeAt(at));
    this.#filter ??= new Uint8Array(2 ** FILTER_BITS);
    this.#filter[slotOf(hash)] = 1;
    const lengths = this.#lengthsByStart.get(hash) ?? [];
    if (!lengths.includes(needle.length)) this.#lengthsByStart.set(hash, [...lengths, needle.length]);
  }

  get(needle: string): T | undefined {
    return this.#items.get(needle);
  }

  get isEmpty(): boolean {
    return this.#items.size === 0;
  }

  scan(text: string, found: (item: T, start: number, end: number) => void): void {
    const filter = this.#filter;
    if (!filter) return;
    let hash = 0;
    for (let at = 0; at < text.length; at += 1) {
      hash = roll(hash, text.charCodeAt(at));
      if (filter[slotOf(hash)] === 0 || at < WINDOW - 1) continue;
      const start = at + 1 - WINDOW;
      for (const length of this.#lengthsByStart.get(hash) ?? []) {
        const item = start + length <= text.length ? this.#items.get(text.slice(start, start + length)) : undefined;
        if (item !== undefined) found(item, start, start + length);
      }
    }
  }
}

/** A character is shifted out of the 32 bits just as it leaves the window. */
function roll(hash: number, code: number): number {
  return ((hash << SHIFT) + code) | 0;
}

function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);
}
