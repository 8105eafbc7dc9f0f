import type { HeaderPairs } from '../exchange.js';
import { isLineStream, mediaTypeOf } from '../headers.js';
import { parseLosslessly } from './json.js';
import { type Part, splitMultipart } from './multipart.js';
import { bytesOf, type Content, textOf } from './stored-body.js';

/** What a body says, apart from how it is spelt. `kind` keeps the text `a` apart from the JSON `"a"`. */
export interface BodyMeaning {
  kind: 'none' | 'json' | 'lines' | 'form' | 'multipart' | 'text' | 'bytes';
  value?: unknown;
}

/** `fetch` labels a string `text/plain`, and people send JSON that way. Any other type is taken at its word. */
const MAY_BE_JSON = /^(?:|text\/plain|.*json.*)$/;

export function bodyMeaning(content: Content, headers: HeaderPairs): BodyMeaning {
  if (content.length === 0) return { kind: 'none' };
  const mediaType = mediaTypeOf(headers);
  const parts = mediaType.startsWith('multipart/') && splitMultipart(bytesOf(content), headers);
  if (parts) return { kind: 'multipart', value: parts.map(partMeaning) };
  const text = textOf(content);
  if (text === undefined) return { kind: 'bytes', value: describeBytes(bytesOf(content)) };
  const json = MAY_BE_JSON.test(mediaType) ? parseLosslessly(text) : undefined;
  if (json !== undefined) return { kind: 'json', value: json };
  const lines = isLineStream(headers) && text.trimEnd().split('\n').map(parseLosslessly);
  // Services that take JSON lines may insist on the last line's ending.
  if (lines && !lines.includes(undefined))
    return { kind: 'lines', value: text.endsWith('\n') ? lines : { unended: lines } };
  if (mediaType === 'application/x-www-form-urlencoded') return { kind: 'form', value: fieldsOf(text) };
  return { kind: 'text', value: text };
}

/** The fields of a query or form. The values of a repeated name keep their order, as a list does. */
export function fieldsOf(encoded: string): Record<string, unknown> {
  const fields = new Map<string, unknown[]>();
  for (const field of encoded.split('&').filter(Boolean)) {
    const [name = '', ...rest] = field.split('=').map(decodeField);
    const values = fields.get(name) ?? [];
    values.push(rest.join('='));
    fields.set(name, values);
  }
  return Object.fromEntries([...fields].map(([name, values]) => [name, values.length === 1 ? values[0] : values]));
}

/** `URLSearchParams` would read %FE and %FF as one and the same replacement character. */
function decodeField(field: string): string {
  try {
    return decodeURIComponent(field.replaceAll('+', ' '));
  } catch {
    return `<encoded ${field}>`;
  }
}

function partMeaning({ headers, content }: Part): unknown {
  const lines = headers.split('\r\n').map((line) => line.replace(/^[^:]*/, (name) => name.toLowerCase()));
  const text = textOf(content);
  return { headers: lines.sort(), ...(text === undefined ? { bytes: describeBytes(content) } : { text }) };
}

function describeBytes(bytes: Buffer): string {
  const hash = process.getBuiltinModule('node:crypto').hash('sha256', bytes);
  return `<${bytes.length} bytes, sha256 ${hash}>`;
}
