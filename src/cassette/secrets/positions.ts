import { unescape as percentDecode } from 'node:querystring';
import { tryParseJson } from '../../support/try-parse-json.js';
import { isObject } from '../../support/values.js';
import { findNested } from './encodings.js';
import { type Confidence, confidenceIn } from './names.js';
import type { Span } from './spans.js';
import { decodeJson, SYNTAXES, type Syntax } from './syntaxes.js';
import { findTokens } from './token-shapes.js';
import { isAboutACredential, isFilePath, isMixed, looksRandom, readsAsWords } from './values.js';

/** A place where a credential stands, or may stand. Its `text` is empty until a replacement is chosen. */
export interface Position extends Span {
  name: string;
  value: string;
  /** False when only the name suggests a credential, as in `?key=OPS-12`. */
  isCredential: boolean;
  /** An unquoted JSON number. */
  isNumber?: boolean;
  /** Cookies and signed headers are put together from ordinary data, so a piece of one is no leak. */
  isCompound?: boolean;
}

const URL_CREDENTIALS = /:\/\/([^\s:/?#@"\\]{0,256})(?::([^\s/?#"\\]{1,2000}))?@(?=[\w[])/dg;
const BEARER = /\bBearer ([\w.~+/-]{15,8000}[\w~+/-]={0,2})/dg;
const HOLDS_CREDENTIAL: Record<Confidence, (value: string) => boolean> = {
  certain: (value) => !isAboutACredential(value) && !isFilePath(value),
  likely: (value) => looksRandom(value) || /^(?![a-z]+$)[\w!#$%&*+=@-]{4,16}$/i.test(value),
  possibly: (value) => looksRandom(value) && !readsAsWords(value),
};
/** Names that do not hold a credential when their value has this form. */
const LOOK_ALIKES: [name: RegExp, value: RegExp][] = [
  // A currency's symbol or address
  [/token$/i, /^(?:[A-Z]{3,4}|0x[\da-fA-F]{40})$/],
  // What AWS calls an idempotency key
  [/^[cC]lientToken$/, /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i],
];
/** In JSON, a `code` is a credential only when it is being exchanged for a token. */
const TOKEN_REQUEST = /"(?:grant_type|client_secret|redirect_uri|code_verifier)"/;
/** A name in source code, such as `oauth2Token`, `v2` or `S3_SECRET`. */
const IDENTIFIER =
  /^(?:[a-z]{1,20}\d{0,3}(?:[A-Z_][a-z]{2,20}\d{0,3}){1,8}|[a-z]+|v\d|[A-Z\d]{1,20}(?:_[A-Z\d]{1,20}){1,8})$/;
const JSON_FIELD = /"([^"\\]{1,64})"\s{0,8}:\s{0,8}"((?:[^"\\]|\\.){0,20000})"/dg;

/** Credential positions in a URL, a body or any other text. */
export function findPositions(text: string): Position[] {
  const positions = SYNTAXES.filter(({ hint = '' }) => text.includes(hint)).flatMap((syntax) =>
    findFields(text, syntax),
  );
  for (const match of text.includes('@') ? text.matchAll(URL_CREDENTIALS) : []) {
    const [, user = '', password] = match;
    if (password) positions.push(positionOf(match, 2, 'password', percentDecode(password)));
    if (looksRandom(user)) positions.push(positionOf(match, 1, 'user', percentDecode(user)));
  }
  for (const match of text.includes('Bearer ') ? text.matchAll(BEARER) : []) {
    if (/\d/.test(match[0])) positions.push(positionOf(match, 1, 'bearer', match[1] ?? ''));
  }
  for (const token of findTokens(text)) {
    positions.push({ ...token, text: '', name: 'token', value: token.text, isCredential: true });
  }
  return positions;
}

function findFields(text: string, syntax: Syntax): Position[] {
  const { lead, site, isLoose } = syntax;
  const positions: Position[] = [];
  let isTokenRequest: boolean | undefined;
  lead.lastIndex = 0;
  for (let field = lead.exec(text); field; field = lead.exec(text)) {
    const name = field[1] ?? '';
    if (name === 'code') isTokenRequest ??= TOKEN_REQUEST.test(text);
    const decodedName = name.includes('%') ? percentDecode(name) : name;
    const confidence = confidenceIn(decodedName, name === 'code' && isTokenRequest ? 'query' : site);
    if (!confidence) continue;
    for (const found of readValues(text, name, syntax)) {
      if (isDocument(found.value)) {
        for (const inner of findInDocument(text, found)) positions.push(inner);
        continue;
      }
      const position = judged(found, confidence);
      if (!isLoose || (position.isCredential && isLiteral(position.value))) positions.push(position);
    }
  }
  return positions;
}

/** Reads the value, or the list, at which the syntax's `lead` has stopped, and moves `lead` past it. */
function* readValues(text: string, name: string, { lead, value, separator, decode }: Syntax): Iterable<Position> {
  value.lastIndex = lead.lastIndex;
  for (let match = value.exec(text); match; match = value.exec(text)) {
    lead.lastIndex = value.lastIndex;
    const group = match[1] === undefined ? 2 : 1;
    const written = match[group] ?? '';
    yield { ...positionOf(match, group, name, decode ? decode(written) : written), isNumber: group === 2 };
    if (!separator) return;
    separator.lastIndex = lead.lastIndex;
    if (!separator.test(text)) return;
    value.lastIndex = separator.lastIndex;
  }
}

/** A secret store's value is often JSON, which must still parse in replay. */
export function isDocument(value: string): boolean {
  return value.startsWith('{') && isObject(tryParseJson(value));
}

/** The credentials in such a document: the fields named like one, and any that looks random. */
function findInDocument(text: string, { start, end }: Span): Position[] {
  const fields = findNested(text.slice(start, end), (layer) =>
    [...layer.matchAll(JSON_FIELD)].map((match) => {
      const [, name = '', written = ''] = match;
      return judged(positionOf(match, 2, name, decodeJson(written)), confidenceIn(name, 'header') ?? 'possibly');
    }),
  );
  return fields.map((field) => ({ ...field, start: start + field.start, end: start + field.end }));
}

function isLiteral(value: string): boolean {
  return isMixed(value) && !value.split('.').every((part) => IDENTIFIER.test(part)) && !readsAsWords(value);
}

/** The position of a whole field of plain data, if its name makes it one. */
export function fieldPosition(name: string, leaf: string | number): Position | undefined {
  const confidence = confidenceIn(name, 'data');
  return confidence && judged({ ...wholePosition(name, String(leaf)), isNumber: typeof leaf === 'number' }, confidence);
}

export function wholePosition(name: string, value: string): Position {
  return { start: 0, end: value.length, text: '', name, value, isCredential: true };
}

function judged(position: Position, confidence: Confidence): Position {
  const scheme = /^(?:Bearer|Basic|Token) (?=\S+$)/i.exec(position.value)?.[0].length ?? 0;
  // Only text without escapes has the same offsets as its value.
  const skipped = position.end - position.start === position.value.length ? scheme : 0;
  const value = position.value.slice(skipped);
  // A number under a name that ends in `token` is a count.
  const isCount = position.isNumber && /token$/i.test(position.name);
  const isLookAlike = LOOK_ALIKES.some(([name, form]) => form.test(value) && name.test(position.name));
  const isCredential = !isCount && !isLookAlike && HOLDS_CREDENTIAL[confidence](value);
  return { ...position, start: position.start + skipped, value, isCredential, isCompound: isScoped(value) };
}

/** AWS's and Google's signed requests follow the key's id with a date, a region and a service. */
export function isScoped(credential: string): boolean {
  return credential.endsWith('4_request');
}

export function positionOf(match: RegExpExecArray, group: number, name: string, value: string): Position {
  const [start, end] = match.indices?.[group] ?? [match.index, match.index];
  return { start, end, text: '', name, value, isCredential: true };
}
