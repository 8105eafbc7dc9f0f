import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { BODY_LIMIT, tooLarge } from '../../support/limits.js';
import { isInside } from '../../support/paths.js';
import { tryParseJson } from '../../support/try-parse-json.js';
import { messageOf, UserError } from '../../support/user-error.js';
import { isObject } from '../../support/values.js';
import type { HeaderPairs } from '../exchange.js';
import { type ForeignBody, type ForeignCall, type ForeignFormat, having, OPTIONAL_TEXT, TEXT } from './foreign.js';

interface Field {
  name: string;
  value?: string | number | null;
}

interface Content {
  mimeType?: string | null;
  size?: number;
  text?: string | null;
  encoding?: string | null;
  params?: Field[];
  /** Playwright keeps bodies in files beside the HAR. */
  _file?: string;
  /** Polly before version 6 stored binary bodies as hex. */
  _isBinary?: boolean;
}

interface Entry {
  /** Polly's count among identical requests. */
  _order?: number;
  startedDateTime?: string;
  request: { method: string; url: string; headers?: Field[]; bodySize?: number; postData?: Content };
  response: {
    status: number;
    statusText?: string | null;
    headers?: Field[];
    content?: Content;
    _error?: string | null;
    _failureText?: string | null;
  };
}

const NUMBER = { type: 'number' } as const;
const FIELDS = {
  type: 'array',
  items: having({ name: TEXT }, { value: { type: ['string', 'number', 'null'] } }),
} as const;
const CONTENT = having({}, { mimeType: OPTIONAL_TEXT, size: NUMBER, text: OPTIONAL_TEXT, params: FIELDS, _file: TEXT });
const ENTRY = having(
  {
    request: having({ method: TEXT, url: TEXT }, { headers: FIELDS, bodySize: NUMBER, postData: CONTENT }),
    response: having(
      { status: { type: 'integer', maximum: 999 } },
      {
        statusText: OPTIONAL_TEXT,
        headers: FIELDS,
        content: CONTENT,
        _error: OPTIONAL_TEXT,
        _failureText: OPTIONAL_TEXT,
      },
    ),
  },
  { _order: NUMBER, startedDateTime: TEXT },
);

/** HTTP archives, as browsers, Playwright and Polly.js write them. */
export const har: ForeignFormat = {
  recognises: (data) => isObject(data) && isObject(data.log),
  shape: having({ log: having({ entries: { type: 'array', items: ENTRY } }) }),
  read({ log }: { log: { entries: Entry[] } }, file) {
    const turnOf = (entry: Entry): number => entry._order ?? (Date.parse(entry.startedDateTime ?? '') || 0);
    const inTurn = [...log.entries.entries()].sort(([, one], [, other]) => turnOf(one) - turnOf(other));
    return inTurn.map(([index, entry]) => ({ path: ['log', 'entries', index], ...callOf(entry, file) }));
  },
};

function callOf({ request, response }: Entry, file: string): Omit<ForeignCall, 'path'> {
  const { method, url, postData } = request;
  const sent = { method, url, headers: pairsOf(request.headers), body: requestBodyOf(request, file) };
  if (postData?.mimeType && !sent.headers.some(([name]) => name === 'content-type')) {
    sent.headers.push(['content-type', postData.mimeType]);
  }
  const { status, statusText, content = {} } = response;
  if (status < 100)
    return { request: sent, failure: response._error || response._failureText || 'The request failed.' };
  const headers = pairsOf(response.headers);
  const chunks = compressedChunksOf(content, headers);
  const body = chunks ?? bodyOf(content, file) ?? ((content.size ?? 0) === 0 ? '' : undefined);
  // Some proxies export a body as it travelled.
  const isRaw = chunks !== undefined || (Buffer.isBuffer(body) && body[0] === 0x1f && body[1] === 0x8b);
  return { request: sent, response: { status, statusText, headers, body, isRaw } };
}

function requestBodyOf({ postData, bodySize = 0 }: Entry['request'], file: string): ForeignBody {
  const stored = bodyOf(postData ?? {}, file);
  if (stored?.length) return stored;
  const fields = postData?.params ?? [];
  if (fields.length > 0 && postData?.mimeType?.includes('x-www-form-urlencoded')) {
    return new URLSearchParams(
      fields.map(({ name, value }): [string, string] => [name, String(value ?? '')]),
    ).toString();
  }
  return bodySize > 0 || fields.length > 0 || (postData && stored === undefined) ? undefined : '';
}

function bodyOf({ text, encoding, _file, _isBinary }: Content, file: string): ForeignBody {
  if (_file !== undefined) return readAttachment(_file, file);
  if (typeof text !== 'string') return undefined;
  if (_isBinary) return Buffer.from(text, 'hex');
  return encoding === 'base64' ? Buffer.from(text, 'base64') : text;
}

/** HAR holds decoded bodies, but Polly's Node adapter stores a compressed one as a JSON list of its chunks. */
function compressedChunksOf({ text, encoding, _isBinary }: Content, headers: HeaderPairs): Buffer | undefined {
  const isEncoded = (encoding === 'base64' || _isBinary) && headers.some(([name]) => name === 'content-encoding');
  const chunks = isEncoded && text?.startsWith('[') ? tryParseJson(text) : undefined;
  if (!Array.isArray(chunks)) return undefined;
  return Buffer.concat(chunks.map((chunk) => Buffer.from(String(chunk), _isBinary ? 'hex' : 'base64')));
}

function readAttachment(name: string, file: string): Buffer {
  const fix = "Put the body's file in the HAR's folder.";
  try {
    const path = realpathSync(resolve(dirname(file), name));
    // A HAR from someone else must not be able to copy this machine's files into a cassette.
    if (!isInside(realpathSync(dirname(file)), path)) throw new Error("it is outside the HAR's folder");
    if (statSync(path).size > BODY_LIMIT.bytes) throw tooLarge(BODY_LIMIT, { file: path });
    return readFileSync(path);
  } catch (cause) {
    if (cause instanceof UserError) throw cause;
    throw new UserError(`The body in ${JSON.stringify(name)} cannot be read: ${messageOf(cause)}.`, {
      file,
      fix,
      cause,
    });
  }
}

/** Firefox joins the values of a repeated header with line breaks. */
function pairsOf(fields: Field[] = []): HeaderPairs {
  return fields.flatMap(({ name, value }) =>
    String(value ?? '')
      .split('\n')
      .map((line): [string, string] => [name.toLowerCase(), line]),
  );
}
