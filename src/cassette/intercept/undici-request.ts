import { readUpload } from '../bodies/body-log.js';
import type { HeaderPairs, HttpRequest } from '../exchange.js';
import { headerValue } from '../headers.js';

export interface DispatchOptions {
  origin?: string | URL | undefined;
  path: string;
  method: string;
  query?: Record<string, string> | undefined;
  headers?: unknown;
  body?: unknown;
  upgrade?: unknown;
}

/** `undefined` where undici itself will refuse the options. */
export function urlOf({ origin, path, query }: DispatchOptions, dispatcher: object): string | undefined {
  // A `Client` or `Pool` keeps its origin under a private symbol.
  const ownUrl = (): unknown => {
    const key = Object.getOwnPropertySymbols(dispatcher).find((symbol) => symbol.description === 'url');
    return key && Reflect.get(dispatcher, key);
  };
  const base = URL.parse(String(origin ?? ownUrl()));
  const search = query ? process.getBuiltinModule('node:querystring').stringify(query) : '';
  const target = search ? `${path}?${search}` : String(path);
  if (!base) return undefined;
  return (URL.parse(target.startsWith('/') ? base.origin + target : target) ?? base).href;
}

/** Reading a body uses it up, so `liveOptions` holds its bytes instead. */
export async function readRequest(
  url: string,
  options: DispatchOptions,
): Promise<{ request: HttpRequest; liveOptions: DispatchOptions }> {
  const given = entriesOf(options.headers);
  const headers: HeaderPairs = given.map(([name, value]) => [name.toLowerCase(), value]);
  const { body, type } = await readBody(options.body);
  if (type && headerValue(headers, 'content-type') === undefined) {
    headers.push(['content-type', type]);
    given.push(['content-type', type]);
  }
  const isIterated = Symbol.iterator in Object(options.headers) && !Array.isArray(options.headers);
  return {
    request: { method: options.method, url, headers, body },
    liveOptions: {
      ...options,
      headers: type || isIterated ? given.flat() : options.headers,
      body: body.length > 0 ? body : null,
    },
  };
}

function entriesOf(headers: unknown): HeaderPairs {
  if (headers === undefined || headers === null) return [];
  let entries: unknown[][];
  if (Array.isArray(headers) && !Array.isArray(headers[0])) {
    entries = headers.flatMap((name, index) => (index % 2 === 0 ? [[name, headers[index + 1]]] : []));
  } else {
    entries = Symbol.iterator in Object(headers) ? [...(headers as Iterable<unknown[]>)] : Object.entries(headers);
  }
  return entries.flatMap(([name, values]): HeaderPairs => {
    if (values === undefined) return [];
    return [values].flat().map((value) => [String(name), String(value ?? '')]);
  });
}

async function readBody(body: unknown): Promise<{ body: Buffer; type?: string | null }> {
  if (body === undefined || body === null) return { body: Buffer.alloc(0) };
  if (typeof body === 'string') return { body: Buffer.from(body) };
  // Copied, because the client may use its buffer again.
  if (ArrayBuffer.isView(body))
    return { body: Buffer.from(new Uint8Array(body.buffer, body.byteOffset, body.byteLength)) };
  const kind = Reflect.get(body, Symbol.toStringTag);
  if (kind !== 'FormData' && kind !== 'Blob' && kind !== 'File' && kind !== 'ArrayBuffer') {
    return { body: await readUpload(body as AsyncIterable<unknown>) };
  }
  const encoded = new Response(kind === 'FormData' ? asOwnForm(body as FormData) : (body as Blob));
  return { body: Buffer.from(await encoded.arrayBuffer()), type: encoded.headers.get('content-type') };
}

/** Node's `Response` does not take the `FormData` of another copy of undici. */
function asOwnForm(form: FormData): FormData {
  const copy = new FormData();
  for (const [name, value] of form) copy.append(name, value);
  return copy;
}
