import { Runs } from './runs.js';
import { type Span, spanOf } from './spans.js';

/** Credentials that their issuers made recognisable. */
const SHAPES = [
  /sk-(?:proj|ant|svcacct|admin|or)-[\w-]{20,400}/,
  /sk-(?=[a-zA-Z]{0,99}\d|[a-z]{0,99}[A-Z])[A-Za-z0-9]{20}[\w-]{0,400}/,
  /[sr]k_(?:live|test)_[A-Za-z0-9]{16,250}/,
  /(?:whsec|gh[pousr]|gsk|shp(?:at|ss|ca)|lin_api|ntn)_[A-Za-z0-9]{20,250}/,
  /(?:npm|hf)_[A-Za-z0-9]{34,40}/,
  /github_pat_\w{22,250}/,
  /(?:glpat|pypi|xai)-(?=[a-z_-]{0,99}[A-Z\d])[\w-]{20,400}/,
  /(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,250}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /AIza[\w-]{35}/,
  /GOCSPX-[\w-]{28}/,
  /1\/\/0[\w-]{40,400}/,
  /00D[A-Za-z0-9]{12,15}![\w.]{40,400}/,
  /hv[sb]\.[\w-]{24,1000}/,
  /ya29\.[\w.-]{20,4000}/,
  /SG\.[\w-]{22}\.[\w-]{43}/,
  /(?<!-)eyJ[\w-]{8,2000}\.eyJ[\w-]{4,16000}\.[\w-]{8,2000}/,
];
/** Addresses that are credentials: Slack's and Discord's webhooks, and Telegram's bots. */
const PATHS = [
  /(?<=\/services\/)T[A-Z0-9]{1,16}\/B[A-Z0-9]{1,16}\/[\w-]{8,100}/,
  /(?<=hooks\.slack\.com\/(?:commands|actions|triggers|workflows|app)\/)[TE][A-Z0-9]{1,16}\/[\w/-]{16,200}/,
  /(?<=\/api\/webhooks\/\d{1,24}\/)[\w-]{30,100}/,
  /(?<=\/bot)\d{6,12}:[\w-]{30,50}/,
];
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,12}PRIVATE KEY-----[\w\s+/=:,]{40,16000}-----END [A-Z ]{0,12}PRIVATE KEY-----/;

/** Every shape and path above lies within one such run. */
const TOKEN_LIKE = new Runs(/[\w./:!-]/, 15);

const sources = (patterns: RegExp[]): string => patterns.map((pattern) => pattern.source).join('|');
const TOKEN = new RegExp(`\\b(?:${sources(SHAPES)})|${PRIVATE_KEY.source}`, 'g');
const PATH = new RegExp(sources(PATHS), 'g');
const HINT = new RegExp(`\\b(?:${sources(SHAPES)})|/(?:services/T|api/webhooks/|bot\\d)|hooks\\.slack`);
export const PUBLIC_PREFIX =
  /^(?:sk-(?:ant-)?|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-)/;

/** Each span's text is the token that it covers. */
export function findTokens(text: string): Span[] {
  if (!mayHoldToken(text)) return [];
  const matches = [...text.matchAll(TOKEN), ...text.matchAll(PATH)];
  return matches.map((match) => spanOf(match, match[0]));
}

/** Nearly every text has no token, which this tells far sooner than the search itself. */
function mayHoldToken(text: string): boolean {
  for (let start = TOKEN_LIKE.nextStart(text, 0); start !== undefined; ) {
    const end = TOKEN_LIKE.endFrom(text, start);
    if (HINT.test(text.slice(start, end))) return true;
    start = TOKEN_LIKE.nextStart(text, end);
  }
  return text.includes('-----BEGIN ');
}

/** The start that all tokens of one kind share, and that code often checks. */
export function publicPrefixOf(token: string): string {
  return PUBLIC_PREFIX.exec(token)?.[0] ?? '';
}
