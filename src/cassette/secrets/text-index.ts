export const WINDOW = 8;

const FILTER_BITS = 16;

/** Finds any of thousands of strings in one pass over a text. Each must be at least as long as the window. */
export class TextIndex<T> {
  readonly #items = new Map<string, T>();
  readonly #lengthsByStart = new Map<number, number[]>();
  readonly #window: number;
  #filter: Uint8Array | undefined;

  constructor(window: 4 | 8 = WINDOW) {
    this.#window = window;
  }

  add(needle: string, item: T): void {
    if (needle.length < this.#window || this.#items.has(needle)) return;
    this.#items.set(needle, item);
    let hash = 0;
    for (let at = 0; at < this.#window; at += 1) hash = roll(hash, needle.charCodeAt(at), this.#window);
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
    const window = this.#window;
    let hash = 0;
    for (let at = 0; at < text.length; at += 1) {
      hash = roll(hash, text.charCodeAt(at), window);
      if (filter[slotOf(hash)] === 0 || at < window - 1) continue;
      const start = at + 1 - window;
      for (const length of this.#lengthsByStart.get(hash) ?? []) {
        const item = start + length <= text.length ? this.#items.get(text.slice(start, start + length)) : undefined;
        if (item !== undefined) found(item, start, start + length);
      }
    }
  }
}

/** A character is shifted out of the 32 bits just as it leaves the window. */
function roll(hash: number, code: number, window: number): number {
  return ((hash << (32 / window)) + code) | 0;
}

function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);
}
