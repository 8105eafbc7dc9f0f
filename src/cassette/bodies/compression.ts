import type * as Zlib from 'node:zlib';
import { BODY_LIMIT, tooLarge } from '../../support/limits.js';
import { messageOf, UserError } from '../../support/user-error.js';
import type { HeaderPairs } from '../exchange.js';
import { headerValue } from '../headers.js';

type Convert = (bytes: Buffer, options?: object) => Buffer;
interface Codec {
  decode: Convert | undefined;
  encode: Convert | undefined;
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

export function isCompressed(headers: HeaderPairs): boolean {
  return codecsOf(headers).length > 0;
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
  const zlib: typeof Zlib & { zstdCompressSync?: Convert; zstdDecompressSync?: Convert } =
    process.getBuiltinModule('node:zlib');
  const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH, BROTLI_PARAM_QUALITY } = zlib.constants;
  switch (name) {
    case 'gzip':
      return { decode: zlib.gunzipSync, encode: zlib.gzipSync, unfinished: Z_SYNC_FLUSH };
    case 'deflate':
      return {
        // As in `fetch`, "deflate" comes with or without the zlib wrapper, whose low four bits are 8.
        decode: (bytes, options) =>
          ((bytes[0] ?? 0) % 16 === 8 ? zlib.inflateSync : zlib.inflateRawSync)(bytes, options),
        encode: zlib.deflateSync,
        unfinished: Z_SYNC_FLUSH,
      };
    case 'br':
      return {
        decode: zlib.brotliDecompressSync,
        // The default quality takes seconds for each megabyte.
        encode: (bytes, options) =>
          zlib.brotliCompressSync(bytes, { ...options, params: { [BROTLI_PARAM_QUALITY]: 1 } }),
        unfinished: BROTLI_OPERATION_FLUSH,
      };
    case 'zstd':
      return {
        decode: zlib.zstdDecompressSync,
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
