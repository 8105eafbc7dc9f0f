/** Finds long runs of one alphabet, such as base64's, which prose and most data have few of. */
export class Runs {
  readonly #isInAlphabet: Uint8Array;
  readonly #rest: RegExp;
  readonly #shortest: number;

  /** `letter` matches one ASCII character. */
  constructor(letter: RegExp, shortest: number) {
    this.#isInAlphabet = new Uint8Array(128).map((_, code) => Number(letter.test(String.fromCharCode(code))));
    this.#rest = new RegExp(`${letter.source}*`, 'y');
    this.#shortest = shortest;
  }

  /** Tests each stretch from its far end, so that most of a text's characters are never read. */
  nextStart(text: string, from: number): number | undefined {
    const [isInAlphabet, shortest] = [this.#isInAlphabet, this.#shortest];
    for (let start = from; start + shortest <= text.length; ) {
      let at = start + shortest - 1;
      while (at >= start && isInAlphabet[text.charCodeAt(at)] === 1) at -= 1;
      if (at < start) return start;
      start = at + 1;
    }
    return undefined;
  }

  endFrom(text: string, start: number): number {
    return endOf(this.#rest, text, start);
  }
}

/** Where a match of a sticky pattern ends, or `from` if there is none. */
export function endOf(sticky: RegExp, text: string, from: number): number {
  sticky.lastIndex = from;
  return sticky.test(text) ? sticky.lastIndex : from;
}
