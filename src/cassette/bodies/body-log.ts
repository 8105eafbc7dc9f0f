import { BODY_LIMIT, tooLarge } from '../../support/limits.js';

/** A body as it arrives. Unlike a stream, it still gives a reader the chunks that came before a failure. */
export class BodyLog implements AsyncIterable<Buffer> {
  readonly #chunks: Buffer[] = [];
  #ending: { error?: unknown } | undefined;
  #wake: (() => void) | undefined;

  push(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#wake?.();
  }

  end(): void {
    this.#ending ??= {};
    this.#wake?.();
  }

  fail(error: unknown): void {
    this.#ending ??= { error };
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    while (this.#chunks.length > 0 || !this.#ending) {
      if (this.#chunks.length > 0) yield* this.#chunks.splice(0);
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    if ('error' in this.#ending) throw this.#ending.error;
  }
}

/** Reads an upload, but only until it is past the limit, where the session will refuse it. */
export async function readUpload(chunks: AsyncIterable<unknown> | Iterable<unknown>): Promise<Buffer> {
  const read: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    const bytes = Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk as Uint8Array);
    read.push(bytes);
    size += bytes.length;
    if (size > BODY_LIMIT.bytes) break;
  }
  return Buffer.concat(read);
}

export function refuseLargeBody(size: number): void {
  if (size > BODY_LIMIT.bytes) throw tooLarge(BODY_LIMIT);
}
