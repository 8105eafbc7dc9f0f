import { unescape as percentDecode } from 'node:querystring';
import { tryParseJson } from '../../support/try-parse-json.js';
import { isObject, mapStrings, mapValues } from '../../support/values.js';
import { findNested } from './encodings.js';
import { isCredentialVariable, isSettingVariable, isSurelyCredential } from './names.js';
import { findPositions } from './positions.js';
import { workingKeyFor } from './shapes.js';
import { replaceSpans } from './spans.js';
import { markFor } from './stand-ins.js';
import {
  isAboutACredential,
  isDummy,
  isFilePath,
  isPlaceholder,
  looksLikeSetting,
  looksRandom,
  reachOf,
} from './values.js';
import type { Secret, Vault } from './vault.js';

/** A named value: the secrets in it, and what a replay gets in its place. */
export interface Variable {
  secrets: Secret[];
  /** Only its use as a credential can show that it is one. */
  isDoubtful?: boolean;
  standIn(): string;
}

/** Most variables are a word or a number: too short for a token, and with no syntax that could name a credential. */
const MAY_HOLD_CREDENTIAL = /[=:@>%]|[\w.-]{15}/;
const WEB_ADDRESS = /^(https?:\/\/)(?:([^/?#]*)@)?([^?#\s]+)(\S*)$/;

/** The variables found to hold no secret, since every test and fixture reads the same environment. */
const harmless = new Map<string, string>();

/** An environment variable, if its name or a part of its value is a credential's. */
export function readAmbient(name: string, value: string, vault: Vault): Variable | undefined {
  if (harmless.get(name) === value) return undefined;
  const variable = readUnlisted(name, value, vault);
  if (!variable) harmless.set(name, value);
  return variable;
}

function readUnlisted(name: string, value: string, vault: Vault): Variable | undefined {
  if (isPlaceholder(value) || isFilePath(value)) return undefined;
  if (isCredentialVariable(name)) {
    if (isAboutACredential(value)) return undefined;
    if (isSurelyCredential(name) || !looksLikeSetting(value)) return readSecret(name, value, vault);
    const secret = vault.add(value, { origin: 'secret', label: name }, 'nowhere');
    return { secrets: [secret], isDoubtful: true, standIn: () => vault.standInOf(secret) };
  }
  if (!MAY_HOLD_CREDENTIAL.test(value)) return undefined;
  const variable = readCredentialsIn(name, value, vault);
  return variable.secrets.length > 0 ? variable : undefined;
}

/** A variable under the `secrets` setting, whose value is never taken for a setting. */
export function readListed(name: string, value: string, vault: Vault): Variable {
  if (isPlaceholder(value)) return readDeclared(name, value, vault);
  const variable = readSecret(name, value, vault);
  for (const secret of variable.secrets) vault.follow(secret, true);
  return variable;
}

/** A value that the user declared secret, which may yet be a plain setting such as a region. */
export function readDeclared(name: string, value: string, vault: Vault): Variable {
  if (isPlaceholder(value)) return { secrets: [], standIn: () => value };
  const isSearched = reachOf(value) !== 'nowhere' && !isSettingVariable(name);
  if (isSurelyCredential(name) || !looksLikeSetting(value) || isSearched) {
    const variable = readSecret(name, value, vault);
    for (const secret of variable.secrets) vault.follow(secret);
    return variable;
  }
  // Such a value is not searched for. If it is in the requests all the same, or steers the code, a replay needs it.
  const secret = vault.add(value, { origin: 'secret', label: name }, 'nowhere');
  const steersCode = isSettingVariable(name) || (/^\d{1,5}$/.test(value) && !isCredentialVariable(name));
  if (!steersCode) vault.follow(secret);
  const isSetting = (): boolean => !secret.isUsed && (steersCode || vault.isPublic(value));
  return { secrets: [], standIn: () => (isSetting() ? value : vault.standInOf(secret)) };
}

/** For a name that was never recorded, so that only the name can tell what shape the code expects. */
export function guessStandIn(name: string): string {
  const mark = markFor('secret', name);
  if (/(?:UR[LI]|ENDPOINT|HOOK)$/i.test(name)) return `https://${mark}.invalid`;
  return /PRIVATE_KEY$/i.test(name) ? `${mark}.rsa.pem` : mark;
}

/** The value to give to code for a stored stand-in. They differ only for private keys. */
export function workingValueOf(standIn: string, onKey: (key: string, standIn: string) => void): string {
  const withKey = (text: string): string => {
    const key = workingKeyFor(text);
    if (key !== undefined) onKey(key, text);
    return key ?? text;
  };
  const data = standIn.includes('.pem"') ? tryParseJson(standIn) : undefined;
  return data === undefined ? withKey(standIn) : JSON.stringify(mapStrings(data, withKey));
}

function readSecret(name: string, value: string, vault: Vault): Variable {
  const trimmed = value.trim();
  const data = trimmed.startsWith('{') ? tryParseJson(trimmed) : undefined;
  if (isObject(data)) return readDocument(name, data, vault);
  if (WEB_ADDRESS.test(trimmed) && URL.canParse(trimmed)) return readAddress(name, trimmed, vault);
  const [, scheme = '', token = trimmed] = /^((?:Bearer|Basic|Token) )(\S+)$/i.exec(trimmed) ?? [];
  const secret = vault.add(token, { origin: 'secret', label: name, isCompound: token.includes('://') });
  if (isDummy(token)) {
    vault.dummies.add(secret);
    // Nothing tells whether the code put it there or it is just a word. Handing out the dummy itself suits both.
    return { secrets: [secret], standIn: () => scheme + (secret.isShown ? token : vault.standInOf(secret)) };
  }
  const protocol = /^[a-z][a-z\d+]*:\/\//.exec(token)?.[0];
  if (protocol) secret.standIn ??= `${protocol}${vault.marks.next('secret', name, false)}.invalid`;
  const parts = readCredentialsIn(`${name} part`, token, vault).secrets;
  const listed = token.includes(',') ? token.split(/, ?/).filter(looksRandom) : [];
  for (const item of listed) parts.push(vault.add(item, { origin: 'secret', label: `${name} part` }));
  return { secrets: [secret, ...parts], standIn: () => scheme + vault.standInOf(secret) };
}

/** Such as a service account's JSON, which code parses and sends field by field. */
function readDocument(name: string, document: unknown, vault: Vault): Variable {
  const fields = new Map<string, Variable>();
  const change = (item: unknown, key: string, to: (text: string, key: string) => string): unknown => {
    if (typeof item === 'string') return key === 'type' || item === '' ? item : to(item, key);
    if (Array.isArray(item)) return item.map((inner) => change(inner, key, to));
    return isObject(item) ? mapValues(item, (inner, innerKey) => change(inner, innerKey, to)) : item;
  };
  change(document, '', (text, key) => {
    // The addresses in such a file are a provider's public ones, which code also knows by heart.
    const isPublic = /ur[il]$|domain$/i.test(key) && !isCredentialVariable(key);
    fields.set(text, (isPublic ? readCredentialsIn : readSecret)(`${name} ${key}`, text, vault));
    return text;
  });
  return {
    secrets: [...fields.values()].flatMap((field) => field.secrets),
    standIn: () => JSON.stringify(change(document, '', (text) => fields.get(text)?.standIn() ?? text)),
  };
}

/** Clients take an address apart, so its user, its location and its query are each a secret of their own. */
function readAddress(name: string, address: string, vault: Vault): Variable {
  const [, scheme = '', user, place = '', query = ''] = WEB_ADDRESS.exec(address) ?? [];
  const location = scheme + place.replace(/\/$/, '');
  const whole = vault.add(location, { origin: 'secret', label: name, isCompound: true }, 'whole-word');
  const { href, pathname } = new URL(location);
  vault.addSpelling(href.replace(/\/$/, ''), whole);
  const secrets = [whole];
  const add = (written: string, label: string): Secret => {
    const secret = vault.add(percentDecode(written), { origin: 'secret', label: `${name} ${label}` });
    secrets.push(secret);
    return secret;
  };
  const isToken = (segment: string): boolean =>
    looksRandom(segment) && (isCredentialVariable(name) || /[\dA-Z]/.test(segment));
  for (const segment of pathname.split('/').filter(isToken)) add(segment, 'path');
  const login = user?.split(':').map((part, at) => add(part, at === 0 ? 'user' : 'password'));
  const rest = readCredentialsIn(name, query, vault, true);
  const standIn = (): string => {
    const credentials = login ? `${login.map((part) => vault.standInOf(part)).join(':')}@` : '';
    return (
      vault.standInOf(whole).replace('://', `://${credentials}`) + (place.endsWith('/') ? '/' : '') + rest.standIn()
    );
  };
  return { secrets: [...secrets, ...rest.secrets], standIn };
}

/** A value that is public but for the credentials in it, such as a database's address. */
function readCredentialsIn(name: string, value: string, vault: Vault, isSecretQuery = false): Variable {
  const positions = findNested(value, (text) => {
    const credentials = findPositions(text).filter((position) => position.isCredential);
    const opaque = isSecretQuery ? [...text.matchAll(/(?<==)[^&#]+/g)].filter(([field]) => looksRandom(field)) : [];
    return credentials.concat(
      opaque.map(({ 0: field, index: start }) => ({
        start,
        end: start + field.length,
        text: '',
        name: 'query',
        value: percentDecode(field),
        isCredential: true,
      })),
    );
  });
  const parts = positions
    .filter((position) => !isPlaceholder(position.value))
    .map((position) => {
      const label = position.value === value ? name : `${name} ${position.name}`;
      return { position, secret: vault.add(position.value, { origin: 'secret', label }) };
    });
  const spans = () => parts.map(({ position, secret }) => ({ ...position, text: vault.standInOf(secret) }));
  return { secrets: parts.map((part) => part.secret), standIn: () => replaceSpans(value, spans()) };
}
