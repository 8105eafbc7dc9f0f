/** Where a name stands. `key` and `code` are credentials in a query, and ordinary in JSON. */
export type Site = 'header' | 'query' | 'data';

/** What a field holds is a credential: `certain`ly, `likely` unless it is a word, or `possibly` if it looks random. */
export type Confidence = 'certain' | 'likely' | 'possibly';

const anyOf = (words: string): string => `(?:${words.trim().split(/\s+/).join('|')})`;
const endingIn = (words: string): RegExp => new RegExp(`(?:^|_)${anyOf(words)}$`);

const HINT =
  /key|token|secret|secure|pass|pw|pin|otp|auth|sig|hmac|cred|sess|sid|code|jwt|bearer|assert|srf|cookie|cv[vc]|appid|access|refresh|verifier|saml/i;
const CERTAIN = endingIn(`
  [a-z]*password passwd pwd passphrase passcode [a-z]*secret [a-z]*apikey authorization otp cvv cvc code_verifier
  ${anyOf('api access secret private signing encryption master license subscription consumer functions')}_?key
  ${anyOf('access refresh id auth oauth api bearer session security private bot csrf xsrf')}_?token
  secret_string secure_string secret_binary password_confirmation client_assertion`);
const TOKEN = endingIn('[a-z]*token jwt bearer pass pw pin csrf xsrf');
const POSSIBLE = endingIn(`
  auth authentication credentials? signature sig hmac assertion cookie access refresh oauth_verifier saml_?response
  api_?keys secrets passwords [a-z]*access_key_id ${anyOf('auth authorization device recovery backup')}_?codes?
  ${anyOf('app application auth client account service session admin write transaction integration')}_?key`);
const POSSIBLE_OUTSIDE_DATA = endingIn('key sid session [a-z]*sess(?:ion)?_?id appid');
const ORDINARY = new RegExp(
  `(?:^|_)${anyOf(`
    page paging pagination next prev previous continuation continue cursor after before skip sync delta resume scroll
    start starting offset marker change lock sell buy boarding forgot
    idempotency idempotence dedup deduplication request cache partition sort row primary foreign routing object
    project issue public publishable websocket surrogate thought max min stop eos bos pad unk has is`)}` +
    '_?(?:token|key|signature|password|pass|secret)$',
);

const VARIABLE_WORD = new RegExp(
  `(?:^|_)${anyOf(`
    [a-z]*token [a-z]*secrets? [a-z]*password passwd pass pwd pw passphrase passcode pin [a-z]*apikey keys? pat
    auth authorization bearer jwt credentials? creds cookie dsn salt hmac signature webhook hook`)}(?:_|$)`,
);
const DESCRIBES_A_CREDENTIAL = endingIn(`
  file path dir sock socket name user username email type mode method scheme header enabled disabled required
  limit count length size ttl expiry timeout host domain port endpoint issuer audience scopes? provider region version`);
const SETTING = endingIn(`
  region zone env environment stage mode locale lang language country currency version port timeout model level`);

const MOST_NAMES_KEPT = 5000;
const confidences = new Map<string, Confidence | undefined>();

export function confidenceIn(name: string, site: Site): Confidence | undefined {
  if (!HINT.test(name)) return undefined;
  const key = `${site} ${name}`;
  if (confidences.size > MOST_NAMES_KEPT) confidences.clear();
  if (!confidences.has(key)) confidences.set(key, judgeName(name, site));
  return confidences.get(key);
}

function judgeName(name: string, site: Site): Confidence | undefined {
  const words = snakeCase(name).replace(/_?(?:sha|v)?\d+$|_value$/, '');
  if (ORDINARY.test(words)) return undefined;
  if (CERTAIN.test(words)) return 'certain';
  if (TOKEN.test(words)) return site === 'data' ? 'likely' : 'certain';
  if (POSSIBLE.test(words)) return site === 'header' ? 'certain' : 'possibly';
  if (site !== 'data' && (POSSIBLE_OUTSIDE_DATA.test(words) || words === 'code')) return 'possibly';
  return undefined;
}

/** Whether an environment variable of this name holds a credential. */
export function isCredentialVariable(name: string): boolean {
  const words = snakeCase(name);
  if (!VARIABLE_WORD.test(words) || ORDINARY.test(words) || DESCRIBES_A_CREDENTIAL.test(words)) return false;
  if (/_ur[il]$/.test(words)) return words.includes('hook');
  return !words.endsWith('_id') || words.endsWith('key_id');
}

/** Whether the name leaves no doubt, as `DB_PASSWORD` does and `REDIS_KEY` or `JWT_ALGORITHM` do not. */
export function isSurelyCredential(name: string): boolean {
  const isPassword = /passw(?:or)?d/i.test(name) && isCredentialVariable(name);
  return isPassword || confidenceIn(name, 'query') === 'certain';
}

/** Whether a variable of this name selects behaviour, as `REGION` does. */
export function isSettingVariable(name: string): boolean {
  return SETTING.test(snakeCase(name));
}

export function snakeCase(name: string): string {
  const spaced = name.replace(/([a-z0-9])([A-Z])/g, '$1_$2').toLowerCase();
  return (spaced.match(/[a-z0-9]+/g) ?? []).join('_');
}
