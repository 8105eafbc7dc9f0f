/** `Math.random()` and `randomUUID()` from one seed. Each has its own sequence, so a use of one never shifts the other. */
export class Chance {
  #seed: string | undefined;
  #numbers: (() => number) | undefined;
  #uuids = 0;
  draws = 0;

  constructor(seed?: string) {
    this.#seed = seed;
  }

  get seed(): string {
    this.#seed ??= process.getBuiltinModule('node:crypto').randomBytes(16).toString('hex');
    return this.#seed;
  }

  random(): number {
    this.draws += 1;
    this.#numbers ??= smallFastCounter(this.#derive('numbers'));
    return ((this.#numbers() >>> 5) * 2 ** 26 + (this.#numbers() >>> 6)) / 2 ** 53;
  }

  uuid(): string {
    this.draws += 1;
    this.#uuids += 1;
    const hex = this.#derive(`uuid ${this.#uuids}`).toString('hex');
    const variant = '89ab'[Number.parseInt(hex.charAt(16), 16) % 4];
    return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
  }

  #derive(purpose: string): Buffer {
    return process.getBuiltinModule('node:crypto').hash('sha256', `${this.seed} ${purpose}`, 'buffer');
  }
}

/** The sfc32 generator. Stored seeds depend on its exact sequence, which is why it does not come from a library. */
function smallFastCounter(state: Buffer): () => number {
  let [a, b, c, counter] = [0, 4, 8, 12].map((offset) => state.readInt32LE(offset)) as [number, number, number, number];
  return () => {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result;
  };
}
