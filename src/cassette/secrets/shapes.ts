import { tryParseJson } from '../../support/try-parse-json.js';
import { isObject, mapValues } from '../../support/values.js';
import { type Span, spanOf } from './spans.js';
import { MASK } from './stand-ins.js';
import { PUBLIC_PREFIX, publicPrefixOf } from './token-shapes.js';

const JWT = /^eyJ[\w-]+\.(eyJ[\w-]+)\.[\w-]+$/;
const JWT_HEADER = Buffer.from('{"alg":"none","typ":"JWT"}').toString('base64url');
const YEAR_2100 = 4_102_444_800;
const EMAIL = /^[\w.+-]+@[\w-]+\.[\w.-]+$/;
const KEY_STAND_IN = /^__\w+__\.(rsa|ed25519|prime256v1|secp\d{3}[rk]1)\.pem$/;
const FOUND_MARK = '(?:__redacted(?:_[a-z0-9]{1,64}){0,64}__|9090909090\\d{5})';
const FOUND_STAND_IN = new RegExp(
  `(?:${JWT_HEADER}\\.[\\w-]{1,16000}\\.|${PUBLIC_PREFIX.source.slice(1)})?` +
    `${FOUND_MARK}(?:@example\\.invalid|\\.\\w{3,10}\\.pem)?`,
  'g',
);

/**
 * Dresses a mark so that code which inspects the secret accepts its stand-in. `isPublic` tells whether a token's claim
 * is in the recorded requests anyway, in which case the code needs it and it gives nothing away.
 */
export function shapeLike(secret: string, mark: string, isPublic: (claim: string) => boolean): string {
  if (/^https?:\/\//.test(secret)) return `${secret.slice(0, secret.indexOf(':'))}://${mark}.invalid`;
  if (secret.includes('PRIVATE KEY-----')) return `${mark}.${keyTypeOf(secret)}.pem`;
  if (secret.length < 255 && EMAIL.test(secret)) return `${mark}@example.invalid`;
  const claims = tryParseJson(Buffer.from(JWT.exec(secret)?.[1] ?? '', 'base64url').toString());
  if (!isObject(claims)) return publicPrefixOf(secret) + mark;
  const blank = (claim: unknown, name: string): unknown => {
    if (name === 'exp') return YEAR_2100;
    if (name === 'iat' || name === 'nbf') return 0;
    if (Array.isArray(claim)) return claim.map((item) => blank(item, ''));
    if (isObject(claim)) return mapValues(claim, blank);
    if (typeof claim === 'boolean' || claim === null || isPublic(String(claim))) return claim;
    return typeof claim === 'number' ? 0 : 'redacted';
  };
  return `${JWT_HEADER}.${Buffer.from(JSON.stringify(mapValues(claims, blank))).toString('base64url')}.${mark}`;
}

/** The stand-ins, shape and all, of secrets that have no name. A replay cannot tell which of them a value was. */
export function maskFoundStandIns(text: string): Span[] {
  if (!text.includes('__redacted') && !text.includes('9090909090')) return [];
  return [...text.matchAll(FOUND_STAND_IN)].map((match) => spanOf(match, MASK));
}

/** A throwaway private key for a key's stand-in, so that code can sign with it and yet no file holds a key. */
export function workingKeyFor(standIn: string): string | undefined {
  const type = KEY_STAND_IN.exec(standIn)?.[1];
  if (type === undefined) return undefined;
  const { generateKeyPairSync } = process.getBuiltinModule('node:crypto');
  const generate = () => {
    if (type === 'rsa') return generateKeyPairSync('rsa', { modulusLength: 2048 });
    return type === 'ed25519' ? generateKeyPairSync('ed25519') : generateKeyPairSync('ec', { namedCurve: type });
  };
  return generate().privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

function keyTypeOf(pem: string): string {
  try {
    const key = process.getBuiltinModule('node:crypto').createPrivateKey(pem.replaceAll('\\n', '\n'));
    return key.asymmetricKeyDetails?.namedCurve ?? (key.asymmetricKeyType === 'ed25519' ? 'ed25519' : 'rsa');
  } catch {
    // An encrypted key cannot be read without its passphrase.
    return 'rsa';
  }
}
