import { isUtf8 } from 'node:buffer';
import { type ParsedUrlQueryInput, stringify } from 'node:querystring';
import { isObject } from '../../support/values.js';
import { isCompressed } from '../bodies/compression.js';
import type { HeaderPairs } from '../exchange.js';
import { isWrite } from '../format.js';
import { mediaTypeOf } from '../headers.js';
import {
  type ForeignBody,
  type ForeignCall,
  type ForeignFormat,
  HEADER_MAP,
  type HeaderMap,
  having,
  headersOf,
  STATUS,
  TEXT,
} from './foreign.js';

interface Definition {
  scope: string;
  method?: string;
  path: string;
  body?: unknown;
  reqheaders?: HeaderMap | null;
  status?: number;
  response?: unknown;
  responseIsBinary?: boolean;
  rawHeaders?: HeaderMap | string[] | null;
  headers?: HeaderMap | null;
}

const HEX = /^[\da-f]+$/;

/** What `nock.back` and nock's recorder write. */
export const nock: ForeignFormat = {
  recognises: (data) =>
    Array.isArray(data) && (data.length === 0 || data.some((item) => isObject(item) && 'scope' in item)),
  shape: {
    type: 'array',
    items: having(
      { scope: TEXT, path: TEXT },
      {
        method: TEXT,
        status: STATUS,
        reqheaders: HEADER_MAP,
        headers: HEADER_MAP,
        rawHeaders: { type: ['object', 'array', 'null'] },
      },
    ),
  },
  read: (definitions: Definition[]) =>
    definitions.map((definition, index) => ({ path: [index], ...callOf(definition) })),
};

function callOf(definition: Definition): Omit<ForeignCall, 'path'> {
  const { scope, method = 'GET', path, body, status = 200, response, responseIsBinary } = definition;
  const sentHeaders = headersOf(definition.reqheaders);
  const headers = headersOf(definition.rawHeaders ?? definition.headers);
  // To nock, a definition without a body matches any body.
  const isAnyBody = body === '*' || (body === undefined && isWrite(method.toUpperCase()) && !/^delete$/i.test(method));
  const bytes = hexBytesOf(response, responseIsBinary, headers);
  return {
    request: {
      method,
      url: scope.replace(/\/$/, '') + path,
      headers: sentHeaders,
      body: isAnyBody ? undefined : requestBodyOf(body, sentHeaders),
      isRaw: true,
    },
    response: { status, headers, body: bytes ?? textOf(response, headers), isRaw: true },
  };
}

/** nock writes a binary request as hex without saying so, and only when the bytes are not UTF-8. */
function requestBodyOf(body: unknown, headers: HeaderPairs): ForeignBody {
  if (isObject(body) && mediaTypeOf(headers).endsWith('urlencoded')) return stringify(body as ParsedUrlQueryInput);
  const mayBeBinary = !/^text\/|json|urlencoded/.test(mediaTypeOf(headers)) || isCompressed(headers);
  const bytes =
    mayBeBinary && typeof body === 'string' && body.length % 2 === 0 && HEX.test(body) && Buffer.from(body, 'hex');
  return bytes && !isUtf8(bytes) ? bytes : textOf(body, headers);
}

function hexBytesOf(response: unknown, isBinary: boolean | undefined, headers: HeaderPairs): Buffer | undefined {
  const isChunked = Array.isArray(response) && headers.some(([name]) => name === 'content-encoding');
  const chunks: unknown[] = isChunked ? response : [response];
  const isHex = chunks.length > 0 && chunks.every((chunk) => typeof chunk === 'string' && HEX.test(chunk));
  return isHex && (isChunked || isBinary) ? Buffer.from(chunks.join(''), 'hex') : undefined;
}

/** nock stores whatever parses as JSON parsed, so a JSON string has lost its quotes. */
function textOf(body: unknown, headers: HeaderPairs): string {
  if (typeof body !== 'string') return body === undefined ? '' : JSON.stringify(body);
  return mediaTypeOf(headers).endsWith('json') && /^[^\s"[{<]/.test(body) ? JSON.stringify(body) : body;
}
