import { unescape as percentDecode } from 'node:querystring';
import { tryParseJson } from '../bodies/json.js';
import { type Confidence, confidenceIn, type Site } from './names.js';
import type { Span } from './spans.js';
import { findTokens } from './token-shapes.js';
import { isAboutACredential, isFilePath, looksRandom } from './values.js';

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

interface Syntax {
  /** Matches a name, in its first group, and all that leads up to the value. */
  lead: RegExp;
  /** Matches the value, in its last group that took part. */
  value: RegExp;
  site: Site;
  decode?: (written: string) => string;
}

export const decodeJson = (written: string): string => String(tryParseJson(`"${written}"`) ?? written);
export const decodeQuery = (written: string): string => percentDecode(written.replaceAll('+', ' '));

const SYNTAXES: Syntax[] = [
  {
    lead: /"([\w.$[\] -]{2,64})"\s{0,8}:\s{0,64}(?:\[\s{0,64}(?="))?/g,
    // A `token` with a probability is a piece of a model's answer.
    value: /"((?:[^"\\\n]|\\.){0,20000})"(?!,\s{0,64}"logprob")|(\d{3,30})(?![\d.eE])/dy,
    site: 'data',
    decode: decodeJson,
  },
  {
    lead: /(?:^|[?&#;])([\w.%[\]-]{2,64})=/g,
    value: /((?:[^&#\s"<>\\]|\\\/){0,20000})/dy,
    site: 'query',
    decode: decodeQuery,
  },
  { lead: /<(?:\w{1,20}:)?([\w-]{2,64})(?: [^<>]{0,200})?>/g, value: /([^<>\n]{1,20000})<\//dy, site: 'data' },
  {
    lead: /; name="([^"\r\n]{2,64})"\r\n(?:[\w-]+: [^\r\n]+\r\n){0,3}\r\n/g,
    value: /([^\r\n]*)\r\n--/dy,
    site: 'query',
  },
];
const URL_CREDENTIALS = /:\/\/([^\s:/?#@"\\]{0,256})(?::([^\s/?#"\\]{1,2000}))?@(?=[\w[])/dg;
const BEARER = /\bBearer ([\w.~+/-]{15,8000}[\w~+/-]={0,2})/dg;
const HOLDS_CREDENTIAL: Record<Confidence, (value: string) => boolean> = {
  certain: (value) => !isAboutACredential(value) && !isFilePath(value),
  likely: (value) => looksRandom(value) || /^(?![a-z]+$)[\w!#$%&*+=@-]{4,16}$/i.test(value),
  possibly: looksRandom,
};
const SCHEME = /^[A-Za-z][\w-]{1,30} +(?=\S)/;
const SESSION_COOKIE = /sess|sid|auth|token|jwt|login|remember|srf|key|secret/i;

/** Credential positions in a URL, a body or any other text. */
export function findPositions(text: string): Position[] {
  const positions = SYNTAXES.flatMap((syntax) => findFields(text, syntax));
  for (const match of text.includes('@') ? text.matchAll(URL_CREDENTIALS) : []) {
    const [, user = '', password] = match;
    if (password) positions.push(positionOf(match, 2, 'password', percentDecode(password)));
    if (looksRandom(user)) positions.push(positionOf(match, 1, 'user', percentDecode(user)));
  }
  for (const match of text.matchAll(BEARER)) {
    if (/\d/.test(match[0])) positions.push(positionOf(match, 1, 'bearer', match[1] ?? ''));
  }
  for (const token of findTokens(text)) {
    positions.push({ ...token, text: '', name: 'token', value: token.text, isCredential: true });
  }
  return positions;
}

/** The positions that a header has by virtue of its name. */
export function findHeaderPositions(name: string, value: string): Position[] {
  if (name === 'cookie' || name === 'set-cookie') return findCookies(value, name === 'cookie');
  const confidence = name.startsWith('access-control-') ? undefined : confidenceIn(name, 'header');
  if (!confidence) return [];
  const start = /auth/.test(name) || /^(?:bearer|token) /i.test(value) ? (SCHEME.exec(value)?.[0].length ?? 0) : 0;
  const credential = value.slice(start);
  const isCredential = confidence === 'certain' || looksRandom(credential);
  return [
    { start, end: value.length, text: '', name, value: credential, isCredential, isCompound: /[,;]/.test(value) },
  ];
}

/** The secret halves of `Basic` credentials. Some services take their key as the user, with a dummy password. */
export function basicCredentialsIn(header: string): string[] {
  const encoded = /^basic +([\w+/=-]+)$/i.exec(header)?.[1];
  if (encoded === undefined) return [];
  const [user = '', ...rest] = Buffer.from(encoded, 'base64').toString().split(':');
  const password = rest.join(':');
  return looksRandom(user) && !looksRandom(password) && !user.includes('@') ? [user, password] : [password];
}

function findFields(text: string, { lead, value: valuePattern, site, decode }: Syntax): Position[] {
  const positions: Position[] = [];
  lead.lastIndex = 0;
  for (let field = lead.exec(text); field; field = lead.exec(text)) {
    const name = field[1] ?? '';
    const confidence = confidenceIn(name.includes('%') ? percentDecode(name) : name, site);
    if (!confidence) continue;
    valuePattern.lastIndex = lead.lastIndex;
    const match = valuePattern.exec(text);
    if (!match) continue;
    lead.lastIndex = valuePattern.lastIndex;
    const group = match[1] === undefined ? 2 : 1;
    const written = match[group] ?? '';
    const position = positionOf(match, group, name, decode ? decode(written) : written);
    positions.push(judged({ ...position, isNumber: group === 2 }, confidence));
  }
  return positions;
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
  const isCredential = !isCount && HOLDS_CREDENTIAL[confidence](value);
  return { ...position, start: position.start + skipped, value, isCredential };
}

function findCookies(header: string, isList: boolean): Position[] {
  const cookies = [...header.matchAll(/(?:^|;) *([^=; ]+)="?([^;"]*)/dg)].slice(0, isList ? undefined : 1);
  return cookies.map((match) => {
    const [, name = '', written = ''] = match;
    const isCredential = SESSION_COOKIE.test(name) || written.length >= 16 || looksRandom(written);
    return { ...positionOf(match, 2, `cookie ${name}`, percentDecode(written)), isCredential, isCompound: true };
  });
}

export function positionOf(match: RegExpExecArray, group: number, name: string, value: string): Position {
  const [start, end] = match.indices?.[group] ?? [match.index, match.index];
  return { start, end, text: '', name, value, isCredential: true };
}
