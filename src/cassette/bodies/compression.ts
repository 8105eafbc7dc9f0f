import type { Transform } from 'node:stream';
import type * as Zlib from 'node:zlib';
import { BODY_LIMIT, tooLarge } from '../../support/limits.js';
import { messageOf, UserError } from '../../support/user-error.js';
import type { HeaderPairs } from '../exchange.js';
import { headerValue } from '../headers.js';

type Convert = (bytes: Buffer, options?: object) => Buffer;
interface Codec {
  decode: Convert | undefined;
  encode: Convert | undefined;
  createDecoder?(firstBytes: Buffer): Transform | undefined;
  /** The `finishFlush` that reads or writes a stream which was cut short. */
  unfinished?: number | undefined;
}

/** Undoes the `content-encoding`. `isWhole` is false for a body that was cut short. */
export function decompress(body: Buffer, headers: HeaderPairs, isWhole = true): Buffer {
  if (body.length === 0) return body;
  return codecsOf(headers).reduceRight((bytes, [name, { decode, unfinished }]) => {
    if (!decode) {
      throw new UserError(`Its body is compressed with ${name}, which Node ${process.versions.node} cannot read.`, {
        fix: "Secrets could hide in it. Use a newer Node, or send the header 'accept-encoding: gzip'.",
      });
    }
    try {
      return decode(bytes, { maxOutputLength: BODY_LIMIT.bytes, ...(!isWhole && { finishFlush: unfinished }) });
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(BODY_LIMIT);
      throw new UserError(`Its body is not the ${name} data that its header promises (${messageOf(cause)}).`, {
        fix: "Secrets could hide in it. Fix the server, or send the header 'accept-encoding: identity'.",
        cause,
      });
    }
  }, body);
}

/** Applies the `content-encoding` again; `undefined` if this Node cannot. */
export function compress(body: Buffer, headers: HeaderPairs, isWhole = true): Buffer | undefined {
  let bytes: Buffer | undefined = body;
  for (const [, { encode, unfinished }] of codecsOf(headers)) {
    bytes = bytes && encode?.(bytes, isWhole ? {} : { finishFlush: unfinished });
  }
  return bytes;
}

/**
 * Measures a body as it arrives, in decompressed bytes, and stops once it is over the limit. That lets a small body
 * that inflates without end be refused before the client has inflated it too.
 */
export function createBodyMeter(headers: HeaderPairs): (chunk: Buffer) => Promise<number> {
  const stages = codecsOf(headers)
    .reverse()
    .map(([, codec]) => decodingStage(codec));
  return async (chunk) => {
    let pieces = [chunk];
    for (const stage of stages) pieces = await stage(Buffer.concat(pieces));
    return pieces.reduce((size, piece) => size + piece.length, 0);
  };
}

export function isCompressed(headers: HeaderPairs): boolean {
  return codecsOf(headers).length > 0;
}

export function isRawDeflate(body: Buffer, headers: HeaderPairs): boolean {
  return body.length > 0 && codecsOf(headers).at(-1)?.[0] === 'deflate' && !isWrapped(body);
}

/** The wrapper is a header of two bytes and, at the end of a whole body, a checksum of four. */
export function unwrapDeflate(body: Buffer, isWhole: boolean): Buffer {
  return body.subarray(2, isWhole ? -4 : undefined);
}

/** Bad data gives no output here; `decompress` reports it. */
function decodingStage({ createDecoder }: Codec): (bytes: Buffer) => Promise<Buffer[]> {
  let decoder: Transform | undefined;
  return (bytes) =>
    new Promise((resolve, reject) => {
      if (bytes.length > 0) decoder ??= createDecoder?.(bytes)?.on('error', () => {});
      const stream = decoder;
      if (!stream || stream.destroyed || stream.readableEnded) return resolve([]);
      const pieces: Buffer[] = [];
      let size = 0;
      const collect = (piece: Buffer): void => {
        pieces.push(piece);
        size += piece.length;
        if (size <= BODY_LIMIT.bytes) return;
        reject(tooLarge(BODY_LIMIT));
        stream.destroy();
      };
      const finish = (): void => {
        stream.off('data', collect).off('close', finish);
        resolve(pieces);
      };
      stream.on('data', collect).on('close', finish).write(bytes, finish);
    });
}

/** Servers also put words such as `identity`, `utf-8` and `aws-chunked` in the header, which compress nothing. */
function codecsOf(headers: HeaderPairs): [name: string, codec: Codec][] {
  const names = headerValue(headers, 'content-encoding')?.toLowerCase().split(',') ?? [];
  return names.flatMap((name) => {
    const codec = codecNamed(name.trim().replace(/^x-/, ''));
    return codec ? [[name.trim(), codec]] : [];
  });
}

function codecNamed(name: string): Codec | undefined {
  const zlib: typeof Zlib & {
    zstdCompressSync?: Convert;
    zstdDecompressSync?: Convert;
    createZstdDecompress?(): Transform;
  } = process.getBuiltinModule('node:zlib');
  const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH, BROTLI_PARAM_QUALITY } = zlib.constants;
  switch (name) {
    case 'gzip':
      return {
        decode: zlib.gunzipSync,
        encode: zlib.gzipSync,
        createDecoder: () => zlib.createGunzip(),
        unfinished: Z_SYNC_FLUSH,
      };
    case 'deflate':
      return {
        decode: (bytes, options) => (isWrapped(bytes) ? zlib.inflateSync : zlib.inflateRawSync)(bytes, options),
        encode: zlib.deflateSync,
        createDecoder: (bytes) => (isWrapped(bytes) ? zlib.createInflate() : zlib.createInflateRaw()),
        unfinished: Z_SYNC_FLUSH,
      };
    case 'br':
      return {
        decode: zlib.brotliDecompressSync,
        createDecoder: () => zlib.createBrotliDecompress(),
        // The default quality takes seconds for each megabyte.
        encode: (bytes, options) =>
          zlib.brotliCompressSync(bytes, { ...options, params: { [BROTLI_PARAM_QUALITY]: 1 } }),
        unfinished: BROTLI_OPERATION_FLUSH,
      };
    case 'zstd':
      return {
        decode: zlib.zstdDecompressSync,
        createDecoder: () => zlib.createZstdDecompress?.(),
        encode: zlib.zstdCompressSync,
        unfinished: (zlib.constants as { ZSTD_e_flush?: number }).ZSTD_e_flush,
      };
    case 'compress':
    case 'dcb':
    case 'dcz':
      return { decode: undefined, encode: undefined };
    default:
      return undefined;
  }
}

/** As in `fetch`, "deflate" comes with or without the zlib wrapper, whose low four bits are 8. */
function isWrapped(bytes: Buffer): boolean {
  return (bytes[0] ?? 0) % 16 === 8;
}
