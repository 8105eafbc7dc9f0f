import { unescape as percentDecode } from 'node:querystring';
import { tryParseJson } from '../../support/try-parse-json.js';
import type { Site } from './names.js';

/** A way in which text gives a value a name. */
export interface Syntax {
  /** Every match of `lead` holds this, which is much quicker to look for. */
  hint?: string;
  /** Matches a name, in its first group, and all that leads up to the value. */
  lead: RegExp;
  /** Matches the value: in its first group, or in its second if it is a bare number. */
  value: RegExp;
  /** Matches what parts two values of a list. */
  separator?: RegExp;
  site: Site;
  decode?: (written: string) => string;
  /** Prose and source code have this syntax too, so a value must also look like a credential. */
  isLoose?: boolean;
}

export const decodeJson = (written: string): string => String(tryParseJson(`"${written}"`) ?? written);
export const decodeQuery = (written: string): string => percentDecode(written.replaceAll('+', ' '));

/** A `token` with a probability is a piece of a model's answer. */
const JSON_VALUE = /"((?:[^"\\\n]|\\.){0,20000})"(?!,\s{0,64}"logprob")|(\d{3,30})(?![\d.eE])/dy;

export const SYNTAXES: Syntax[] = [
  // "password": "…", also as a list or as { "value": "…" }
  {
    lead: /"([\w.$[\] -]{2,64})"\s{0,8}:\s{0,64}(?:\[\s{0,64}(?=")|\{\s{0,64}"value"\s{0,8}:\s{0,8})?/g,
    value: JSON_VALUE,
    separator: /\s{0,64},\s{0,64}(?="[^"\\\n]{0,20000}"\s{0,64}[,\]])/y,
    site: 'data',
    decode: decodeJson,
  },
  // { "name": "DB_PASSWORD", "value": "…" }
  {
    lead: /"(?:name|key)"\s{0,8}:\s{0,8}"([\w./-]{2,64})",\s{0,64}(?:"type"\s{0,8}:\s{0,8}"\w{1,20}",\s{0,64})?"value"\s{0,8}:\s{0,8}/gi,
    value: JSON_VALUE,
    site: 'data',
    decode: decodeJson,
  },
  // A parameter that AWS keeps encrypted
  {
    hint: 'SecureString',
    lead: /"Type": ?"(SecureString)",\s{0,64}"Value": ?/g,
    value: JSON_VALUE,
    site: 'data',
    decode: decodeJson,
  },
  // ?password=…
  {
    hint: '=',
    lead: /(?:^|[?&#;])([\w.%[\]-]{2,64})=/g,
    value: /(<[\w-]{1,64}>(?=$|[&\s"])|(?:[^&#\s"<>\\]|\\\/){0,20000})/dy,
    site: 'query',
    decode: decodeQuery,
  },
  // <password>…</password>
  {
    hint: '<',
    lead: /<(?:[\w-]{1,20}:)?([\w-]{2,64})(?: [^<>]{0,400})?>\s{0,64}(?:<!\[CDATA\[)?/g,
    value: /([^<>\n]{0,20000}[^<>\s])(?:\]\]>)?\s{0,64}<\//dy,
    site: 'data',
  },
  // <input name="csrf_token" value="…">
  {
    hint: '="',
    lead: / (?:name|key)="([\w.[\]-]{2,64})"[^<>]{0,200}? (?:value|content)="/g,
    value: /([^"<>]{1,20000})"/dy,
    site: 'data',
  },
  // A field of an upload
  {
    hint: '; name=',
    lead: /; name="([^"\r\n]{2,64})"\r\n(?:[\w-]+: [^\r\n]+\r\n){0,3}\r\n/g,
    value: /([^\r\n]*)\r\n--/dy,
    site: 'query',
  },
  // password: "…" and PASSWORD=…, as in GraphQL, YAML, an attribute, a script, a .env file or a quoted header
  {
    lead: /[:=](?<=(?<![\w-])([\w-]{2,64})'? ?[:=]) ?["']?(?:(?:Basic|Bearer|Token) )?/g,
    value: /((?:[\w+/~!@#%^*-]|\.(?=\w)){8,4000}={0,2})(?=$|[\s"'\\,;)}]|\.(?!\w))/dy,
    site: 'data',
    isLoose: true,
  },
];
