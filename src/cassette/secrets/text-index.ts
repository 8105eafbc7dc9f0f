export const WINDOW = 8;

const GRAM = 3;
const SLOT_BITS = 16;

/**
 * Finds any of thousands of strings in one pass over a text. Each must be at least as long as the window. As in
 * Wu and Manber's search, the last three characters under the window tell how far it can move without passing a start.
 */
export class TextIndex<T> {
  readonly #items = new Map<string, T>();
  readonly #lengthsByStart = new Map<string, number[]>();
  readonly #window: number;
  #skips: Uint8Array | undefined;

  constructor(window = WINDOW) {
    this.#window = window;
  }

  add(needle: string, item: T): void {
    const window = this.#window;
    if (needle.length < window || this.#items.has(needle)) return;
    this.#items.set(needle, item);
    this.#skips ??= new Uint8Array(2 ** SLOT_BITS).fill(window - GRAM + 1);
    for (let end = GRAM; end <= window; end += 1) {
      const slot = slotOf(needle, end);
      this.#skips[slot] = Math.min(this.#skips[slot] as number, window - end);
    }
    const start = needle.slice(0, window);
    const lengths = this.#lengthsByStart.get(start) ?? [];
    if (!lengths.includes(needle.length)) this.#lengthsByStart.set(start, [...lengths, needle.length]);
  }

  get(needle: string): T | undefined {
    return this.#items.get(needle);
  }

  get isEmpty(): boolean {
    return this.#items.size === 0;
  }

  scan(text: string, found: (item: T, start: number, end: number) => void): void {
    const skips = this.#skips;
    if (!skips) return;
    const window = this.#window;
    for (let end = window; end <= text.length; ) {
      const skip = skips[slotOf(text, end)] as number;
      if (skip === 0) this.#findAt(text, end - window, found);
      end += skip || 1;
    }
  }

  #findAt(text: string, start: number, found: (item: T, start: number, end: number) => void): void {
    for (const length of this.#lengthsByStart.get(text.slice(start, start + this.#window)) ?? []) {
      const item = start + length <= text.length ? this.#items.get(text.slice(start, start + length)) : undefined;
      if (item !== undefined) found(item, start, start + length);
    }
  }
}

/** A hash of the three characters before `end`. */
function slotOf(text: string, end: number): number {
  const gram = (text.charCodeAt(end - 3) << 16) ^ (text.charCodeAt(end - 2) << 8) ^ text.charCodeAt(end - 1);
  return Math.imul(gram, 0x9e3779b1) >>> (32 - SLOT_BITS);
}
