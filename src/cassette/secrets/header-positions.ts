import { unescape as percentDecode } from 'node:querystring';
import { confidenceIn } from './names.js';
import { isScoped, type Position, positionOf } from './positions.js';
import { looksRandom, readsAsWords } from './values.js';

const SCHEME = /^[A-Za-z][\w-]{1,30} +(?=\S)/;
const SESSION_COOKIE = /sess|sid|auth|token|jwt|login|remember|srf|key|secret/i;

/** The positions that a header has by virtue of its name. */
export function findHeaderPositions(name: string, value: string): Position[] {
  if (name === 'cookie' || name === 'set-cookie') return findCookies(value, name === 'cookie');
  const confidence = name.startsWith('access-control-') ? undefined : confidenceIn(name, 'header');
  if (!confidence) return [];
  const start = /auth/.test(name) || /^(?:bearer|token) /i.test(value) ? (SCHEME.exec(value)?.[0].length ?? 0) : 0;
  const credential = value.slice(start);
  const isCredential = confidence === 'certain' || (looksRandom(credential) && !readsAsWords(credential));
  const isCompound = /[,;]|=[^=]/.test(value);
  return [{ start, end: value.length, text: '', name, value: credential, isCredential, isCompound }];
}

/** The secrets that a header is put together from, which a service may echo one by one. */
export function credentialsInside(name: string, header: string): { name: string; value: string }[] {
  const parameters = name.includes('auth') ? [...header.matchAll(/(?<![\w-])([\w-]+)="?([^\s",;=][^\s",;]*)/g)] : [];
  return parameters
    .map(([, key = '', value = '']) => ({ name: key, value: percentDecode(value) }))
    .filter((part) => confidenceIn(part.name, 'query') && looksRandom(part.value) && !isScoped(part.value))
    .concat(basicCredentialsIn(header).map((value) => ({ name: 'password', value })));
}

/** Some services take their key as the user, with a dummy password. */
function basicCredentialsIn(header: string): string[] {
  const encoded = /^basic +([\w+/=-]+)$/i.exec(header)?.[1];
  if (encoded === undefined) return [];
  const [user = '', ...rest] = Buffer.from(encoded, 'base64').toString().split(':');
  const password = rest.join(':');
  return looksRandom(user) && !looksRandom(password) && !user.includes('@') ? [user, password] : [password];
}

function findCookies(header: string, isList: boolean): Position[] {
  const cookies = [...header.matchAll(/(?:^|;) *([^=; ]+)="?([^;"]*)/dg)].slice(0, isList ? undefined : 1);
  return cookies.map((match) => {
    const [, name = '', written = ''] = match;
    const isCredential =
      SESSION_COOKIE.test(name) || ((written.length >= 16 || looksRandom(written)) && !readsAsWords(written));
    return { ...positionOf(match, 2, `cookie ${name}`, percentDecode(written)), isCredential, isCompound: true };
  });
}
