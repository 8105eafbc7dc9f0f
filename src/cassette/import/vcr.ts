import type { Shape } from '../../support/shape.js';
import { isObject } from '../../support/values.js';
import {
  type ForeignBody,
  type ForeignCall,
  type ForeignFormat,
  HEADER_MAP,
  type HeaderMap,
  having,
  headersOf,
  OPTIONAL_TEXT,
  STATUS,
  TEXT,
} from './foreign.js';

interface Interaction {
  request: { method: string; uri: string; headers?: HeaderMap | null; body?: unknown };
  response: {
    status?: { code: number; message?: string | null };
    headers?: HeaderMap | null;
    body?: unknown;
    /** These two stand in for `status` and `body` in what vcrpy before version 6 recorded from httpx. */
    status_code?: number;
    content?: unknown;
  };
}

const INTERACTION: Shape = having({
  request: having({ method: TEXT, uri: TEXT }, { headers: HEADER_MAP }),
  response: {
    anyOf: [
      having({ status: having({ code: STATUS }, { message: OPTIONAL_TEXT }) }, { headers: HEADER_MAP }),
      having({ status_code: STATUS }, { headers: HEADER_MAP, status: { type: 'null' } }),
    ],
  },
});

/** vcrpy took its layout from Ruby's VCR; they differ in the name of the list. */
export const vcrpy = listedUnder('interactions');
export const rubyVcr = listedUnder('http_interactions');

function listedUnder(key: string): ForeignFormat {
  return {
    recognises: (data) => isObject(data) && key in data,
    shape: having({ [key]: { type: 'array', items: INTERACTION } }),
    read: (data: Record<string, Interaction[]>) =>
      (data[key] ?? []).map((interaction, index) => ({ path: [key, index], ...callOf(interaction) })),
  };
}

function callOf({ request, response }: Interaction): Omit<ForeignCall, 'path'> {
  const { method, uri: url } = request;
  return {
    request: { method, url, headers: headersOf(request.headers), body: bodyOf(request.body), isRaw: true },
    response: {
      status: response.status?.code ?? Number(response.status_code),
      statusText: response.status?.message,
      headers: headersOf(response.headers),
      body: bodyOf(response.body ?? response.content),
      isRaw: response.status_code === undefined,
    },
  };
}

/** Anything else, such as a pickled Python stream, is a body that the file does not hold. */
function bodyOf(body: unknown): ForeignBody {
  if (body === null || body === undefined) return '';
  if (typeof body === 'string' || Buffer.isBuffer(body)) return body;
  if (!isObject(body)) return undefined;
  if (typeof body.base64_string === 'string') return Buffer.from(body.base64_string, 'base64');
  return 'string' in body ? bodyOf(body.string) : undefined;
}
