import type { HeaderPairs, HttpRequest } from '../exchange.js';
import { headerValue, mediaTypeOf } from '../headers.js';

const STORED_BOUNDARY = 'realm-replay-boundary';

export interface Part {
  headers: string;
  content: Buffer;
}

/** `undefined` unless the body is well-formed multipart data with nothing around its parts. */
export function splitMultipart(body: Buffer, headers: HeaderPairs): Part[] | undefined {
  const boundary = boundaryOf(headers);
  if (boundary === undefined) return undefined;
  const [preamble, ...sections] = `\r\n${body.toString('latin1')}`.split(`\r\n--${boundary}`);
  if (preamble?.trim() !== '' || sections.pop()?.trim() !== '--') return undefined;
  return sections.map((section) => {
    const blankLine = section.indexOf('\r\n\r\n');
    const headersEnd = blankLine === -1 ? section.length : blankLine;
    return {
      headers: section.slice(0, headersEnd).trim(),
      content: Buffer.from(section.slice(headersEnd + 4), 'latin1'),
    };
  });
}

/** Clients pick a random boundary, which would otherwise change the file at each recording. */
export function withFixedBoundary(request: HttpRequest): HttpRequest {
  const boundary = boundaryOf(request.headers);
  if (boundary === undefined || request.body.includes(STORED_BOUNDARY)) return request;
  const body = `\r\n${request.body.toString('latin1')}`.replaceAll(`\r\n--${boundary}`, `\r\n--${STORED_BOUNDARY}`);
  return {
    ...request,
    headers: request.headers.map(([name, value]) => [
      name,
      name === 'content-type' ? value.replace(/(boundary=)(?:"[^"]+"|[^;\s]+)/i, `$1${STORED_BOUNDARY}`) : value,
    ]),
    body: Buffer.from(body.slice(2), 'latin1'),
  };
}

function boundaryOf(headers: HeaderPairs): string | undefined {
  if (!mediaTypeOf(headers).startsWith('multipart/')) return undefined;
  const match = /boundary=(?:"([^"]+)"|([^;\s]+))/i.exec(headerValue(headers, 'content-type') ?? '');
  return match?.[1] ?? match?.[2];
}
