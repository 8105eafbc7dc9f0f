import { isUtf8 } from 'node:buffer';
import { types } from 'node:util';
import { own } from '../../support/values.js';
import { type Content, contentOf, textOf } from './tags.js';

export type StoredBytes = { type: string } & ({ text: Content } | { base64: Content });

const VIEWS: Record<string, new (buffer: ArrayBuffer) => ArrayBufferView> = {
  DataView,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

/** Nothing for a value that is not bytes. Text stays text, so that a diff of it can be read. */
export function storeBytes(value: object, field: string): StoredBytes | undefined {
  const view = types.isArrayBuffer(value) ? new Uint8Array(value) : value;
  if (!ArrayBuffer.isView(view)) return undefined;
  const type = Buffer.isBuffer(value) ? 'Buffer' : (Reflect.get(value, Symbol.toStringTag) as string);
  if (view === value && type !== 'Buffer' && !own(VIEWS, type)) return undefined;
  const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  return isUtf8(bytes) && !bytes.includes(0)
    ? { type, text: contentOf(bytes.toString(), field) }
    : { type, base64: contentOf(bytes.toString('base64'), field) };
}

export function restoreBytes(stored: StoredBytes): unknown {
  const bytes = 'text' in stored ? Buffer.from(textOf(stored.text)) : Buffer.from(textOf(stored.base64), 'base64');
  if (stored.type === 'Buffer') return bytes;
  // Copied out, because a small Buffer is a window on a shared pool.
  const { buffer } = new Uint8Array(bytes);
  const View = own(VIEWS, stored.type);
  return View ? new View(buffer) : buffer;
}
