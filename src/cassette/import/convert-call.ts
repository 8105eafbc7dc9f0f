import { isUtf8 } from 'node:buffer';
import { BODY_LIMIT, tooLarge } from '../../support/limits.js';
import { UserError } from '../../support/user-error.js';
import { decompress } from '../bodies/compression.js';
import type { HeaderPairs } from '../exchange.js';
import type { ImportedExchange } from '../from-exchanges.js';
import { HTTP_TOKEN, headerValue, mediaTypeOf } from '../headers.js';
import type { ForeignCall, ForeignMessage } from './foreign.js';

const NOT_IN_A_HEADER = /[^\t\x20-\x7e\x80-\xff]/g;

/** The call as we record one, or the reason to leave it out. */
export function convertCall({ request, response, failure }: ForeignCall): ImportedExchange | string {
  if (!URL.canParse(request.url))
    throw new UserError('Its URL is not a whole URL.', { fix: 'Correct it, or remove the call.' });
  if (!HTTP_TOKEN.test(request.method))
    throw new UserError('Its method is not a word.', { fix: 'Correct it, or remove the call.' });
  const url = new URL(request.url);
  const method = request.method.toUpperCase();
  if (!/^https?:$/.test(url.protocol) || (response && response.status < 200)) return 'it is not a plain HTTP call';
  const needsBody = response && method !== 'HEAD' && response.status !== 204 && !isRedirect(response.status);
  if (needsBody && response.body === undefined) return "the file does not hold its reply's body";

  const sent = convertMessage(request);
  if (url.username || url.password) {
    // Clients send a URL's credentials as a header.
    const login = Buffer.from(`${url.username}:${url.password}`).toString('base64');
    if (!headerValue(sent.headers, 'authorization')) sent.headers.push(['authorization', `Basic ${login}`]);
    url.username = url.password = '';
  }
  return {
    request: { method, url: url.href, ...sent },
    ...(response && {
      response: { status: response.status, statusText: legal(response.statusText ?? ''), ...convertMessage(response) },
    }),
    failure: failure === undefined ? undefined : { name: 'Error', message: failure },
    partialHeaders: true,
    missingBody: lacksBody(request, sent.body),
  };
}

function isRedirect(status: number): boolean {
  return status >= 300 && status < 400;
}

/** Files that were scrubbed or re-indented often have a length and an encoding that no longer describe the body. */
function convertMessage({ headers, body = '', isRaw }: ForeignMessage): { headers: HeaderPairs; body: Buffer } {
  const stored = typeof body === 'string' ? Buffer.from(body) : body;
  if (stored.length > BODY_LIMIT.bytes) throw tooLarge(BODY_LIMIT);
  const bytes = isRaw && !isPlainText(stored) ? decompress(stored, headers) : stored;
  const kept = headers.filter(([name]) => HTTP_TOKEN.test(name) && name !== 'content-encoding');
  const lengthOf = (stated: string): string => (bytes.length > 0 ? String(bytes.length) : stated);
  return {
    headers: kept.map(([name, value]) => [name, name === 'content-length' ? lengthOf(value) : legal(value)]),
    body: bytes,
  };
}

/** A short Brotli stream can be valid UTF-8, but it has control characters. */
function isPlainText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.some((byte) => byte < 9);
}

function legal(value: string): string {
  return value.replace(NOT_IN_A_HEADER, (letter) => (letter > '\xff' ? '?' : ' ')).trim();
}

function lacksBody({ headers, body }: ForeignMessage, bytes: Buffer): boolean {
  if (body === undefined) return true;
  const statedLength = Number(headerValue(headers, 'content-length') ?? 0);
  if (bytes.length === 0) return statedLength > 0 || headerValue(headers, 'transfer-encoding') !== undefined;
  // Browsers leave the files out of an upload.
  return (
    mediaTypeOf(headers) === 'multipart/form-data' && statedLength > bytes.length && bytes.includes('\r\n\r\n\r\n--')
  );
}
