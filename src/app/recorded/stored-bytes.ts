import { isUtf8 } from 'node:buffer';
import { types } from 'node:util';
import { confidenceIn } from '../../cassette/secrets/names.js';
import { isObject, own } from '../../support/values.js';

/** Under a name such as `password` the content repeats that name, which is how it is known for a credential. */
type Content = string | Record<string, string>;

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
  const content = (text: string): Content => (confidenceIn(field, 'data') ? { [field]: text } : text);
  return isUtf8(bytes) && !bytes.includes(0)
    ? { type, text: content(bytes.toString()) }
    : { type, base64: content(bytes.toString('base64')) };
}

export function restoreBytes(stored: StoredBytes): unknown {
  const textOf = (content: Content) => (isObject(content) ? Object.values(content).join('') : content);
  const bytes = 'text' in stored ? Buffer.from(textOf(stored.text)) : Buffer.from(textOf(stored.base64), 'base64');
  if (stored.type === 'Buffer') return bytes;
  // Copied out, because a small Buffer is a window on a shared pool.
  const { buffer } = new Uint8Array(bytes);
  const View = own(VIEWS, stored.type);
  return View ? new View(buffer) : buffer;
}
