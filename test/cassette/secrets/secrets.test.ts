import { createPrivateKey, generateKeyPairSync, randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ReplaySecrets } from '../../../src/cassette/replay/replay-secrets.js';
import { Secrets, standInsIn } from '../../../src/cassette/secrets/secrets.js';
import { TextIndex } from '../../../src/cassette/secrets/text-index.js';

const S = 'Zq8vK2mXw4Lp9RtY7bNc';
const T = 'h3Gd6FsJ1aUe5WoP0iVx';
const base64 = (text, encoding = 'base64') => Buffer.from(text).toString(encoding);
const bytes = (body) => Buffer.from(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));

function call({ url = '/', headers = {}, body = '', reply = '', replyHeaders = {} }) {
  return {
    request: {
      method: 'POST',
      url: new URL(url, 'https://api.test').href,
      headers: Object.entries(headers),
      body: bytes(body),
    },
    response: { status: 200, statusText: 'OK', headers: Object.entries(replyHeaders), body: bytes(reply) },
  };
}

const show = (message) =>
  [message.url, ...message.headers.map((pair) => pair.join(': ')), message.body.toString('latin1')].join('\n');

function record(parts, secrets = new Secrets({}, {})) {
  const exchange = call(parts);
  secrets.learnExchange(exchange);
  const cleaned = secrets.cleanExchange(exchange);
  return { ...cleaned, exchange, text: `${show(cleaned.request)}\n${show(cleaned.response)}` };
}

describe('credential positions', () => {
  test.each([
    ['a bearer token', { headers: { authorization: 'Bearer s3cr3t' } }],
    ['a key header', { headers: { 'ocp-apim-subscription-key': 's3cr3t' } }],
    ['a signature header', { headers: { 'x-hub-signature-256': 'sha256=s3cr3t' } }],
    ['a query', { url: '/?page=2&api_key=s3cr3t' }],
    ['a URL password', { url: 'https://ann:s3cr3t@api.test/' }],
    ['a form', { body: 'user%5Bname%5D=ann&user%5Bpassword%5D=s3cr3t' }],
    ['JSON', { body: { login: { password: 's3cr3t' } } }],
    ['JSON in a string', { body: { arguments: JSON.stringify({ clientSecret: 's3cr3t' }) } }],
    ['a token field', { reply: { token: 's3cr3t' } }],
    ['a list', { body: { password: ['s3cr3t'] } }],
    ['XML', { reply: '<Credentials><SecretAccessKey>s3cr3t</SecretAccessKey></Credentials>' }],
    ['a multipart field', { body: '--b\r\nContent-Disposition: form-data; name="password"\r\n\r\ns3cr3t\r\n--b--' }],
    ['CDATA', { body: '<a><password>\n <![CDATA[s3cr3t]]>\n</password></a>' }],
    ['a named value', { body: { env: [{ name: 'DB_PASSWORD', value: 's3cr3t' }] } }],
    ['a wrapped value', { reply: { client_secret: { value: 's3cr3t', expires_at: 1 } } }],
    ['the rest of a list', { body: { password: ['', 's3cr3t'], next: 'kept' } }],
    ['a hidden input', { reply: '<input type="hidden" name="csrf_token" value="s3cr3t">' }],
    ['a session cookie', { replyHeaders: { 'set-cookie': 'sid=s3cr3t; Path=/' } }],
    ['a redirect', { replyHeaders: { location: 'https://app.test/#access_token=s3cr3t&state=1' } }],
    ['a URL in a URL', { url: `/?next=${encodeURIComponent('https://app.test/?token=s3cr3t&a=1')}` }],
    ['a connection string in a reply', { reply: { database: 'postgres://app:s3cr3t@db.test/app' } }],
  ])('a short secret goes from %s, and nothing else changes', (_, parts) => {
    const { text, exchange } = record(parts);
    expect(text.replace(/__redacted_\w+__/, 's3cr3t')).toBe(
      `${show(exchange.request)}\n${show(exchange.response)}`.replace('sha256=', ''),
    );
    expect(text).not.toContain('s3cr3t');
  });

  test.each([
    ['an OAuth code in JSON', { body: { grant_type: 'authorization_code', code: S } }],
    ['a device code', { body: `device_code=${S}` }],
    ['a SAML response', { body: `SAMLResponse=${S}` }],
    ['a GraphQL argument', { body: { query: `mutation { login(password: "${S}") { id } }` } }],
    ['an XML attribute', { body: `<login user="ann" password="${S}"/>` }],
    ['YAML', { body: `db:\n  password: ${S}\n` }],
    ['a .env file in a prompt', { body: { prompt: `A=1\nDB_PASSWORD=${S}\nB=2` } }],
    ['a Python error', { reply: `rejected {'api_key': '${S}'}` }],
    ['a quoted header', { reply: `Bad header Authorization: Basic ${S}.` }],
    ['a pair of tokens', { reply: { access: S, refresh: T } }],
    ["Slack's response URL", { reply: { response_url: `https://hooks.slack.com/commands/T01/123/${S}` } }],
    ['UTF-16', { reply: Buffer.from(`\ufeff{"access_token":"${S}"}`, 'utf16le') }],
    ['big-endian UTF-16', { reply: Buffer.from(`{"access_token":"${S}"}`, 'utf16le').swap16() }],
    ['an echo of part of a header', { headers: { authorization: `Token token="${S}", v=1` }, reply: `bad ${S}` }],
  ])('a secret goes from %s', (_, parts) => {
    const text = record(parts).text.replaceAll('\0', '');
    expect(text).not.toContain(S);
    expect(text).toContain('__redacted_');
  });

  test("a signed URL's region is no fragment of a secret", () => {
    const secrets = new Secrets({}, {});
    const scope = '20270104/us-east-1/s3/aws4_request';
    const { text } = record({ url: `/?X-Amz-Credential=${S}/${scope}`, reply: `<Scope>${scope}</Scope>` }, secrets);
    expect(text).not.toContain(S);
    expect(secrets.findFragments(text)).toEqual([]);
  });

  test('a short secret stays where it is only a word', () => {
    const { request } = record({ url: '/test', body: { password: 'test', title: 'a test', env: 'test' } });
    expect(JSON.parse(request.body)).toEqual({ password: '__redacted_password__', title: 'a test', env: 'test' });
    expect(request.url).toBe('https://api.test/test');
  });

  test('a numeric password leaves valid JSON', () => {
    const { request } = record({ body: '{"password":482913,"otp":"771204"}' });
    expect(JSON.parse(request.body)).toEqual({ password: expect.any(Number), otp: expect.stringMatching(/^\d+$/) });
    expect(request.body.toString()).not.toMatch(/482913|771204/);
  });

  test('the password inside Basic credentials goes from an error that echoes it', () => {
    const { text } = record({
      headers: { authorization: `Basic ${base64(`ann:${S}`)}` },
      reply: `ann may not use ${S}`,
    });
    expect(text).toContain('ann may not use __redacted_password__');
  });

  test('a well-known token goes from prose and from a base64 file', () => {
    const [one, other] = [`ghp_${S}${T}`, `ghp_${T}${S}`];
    const { response } = record({ reply: { note: `use\n${one}.`, content: base64(`GH=${other}\n`) } });
    const { note, content } = JSON.parse(response.body);
    expect(note).toMatch(/^use\nghp___redacted_token\w*__\.$/);
    expect(atob(content)).toMatch(/^GH=ghp___redacted_token\w*__\n$/);
  });

  test('ordinary data is left alone', () => {
    const commit = '9fceb02d0ae598e95dc970b74767f19372d61af8';
    const data = {
      max_tokens: 1024,
      total_token: 12345,
      pwd: '/home/ann',
      schema: { password: 'string' },
      code: "get('/a?api_key=' + key, `/b?token=${token}`)",
      key: 'OPS-12',
      sha: commit,
      nextPageToken: S,
      next_token: S,
      idempotency_key: T,
      token_type: 'Bearer',
      logprobs: [{ token: 'Hello' }, { token: 'internationalization', logprob: -1 }],
      errors: { password: 'is too short' },
      signature: 'transfer(address,uint256)',
      properties: { password: { type: 'string' } },
      author: 'Ann',
      source: 'const token = oauth2Token;\npassword: config.v2.password,\nsecret: process.env.S3_SECRET',
      error: { code: T },
      branch: 'task-management-system-redesign',
    };
    const parts = {
      url: `/commits/${commit}?key=OPS-12&pageToken=${S}&sort_key=created&code=US&show_secret=1`,
      headers: { 'idempotency-key': T },
      body: data,
      reply: data,
      replyHeaders: {
        'x-ratelimit-remaining-tokens': '149999890',
        'www-authenticate': 'Bearer realm="api"',
        'set-cookie': 'tz=America/Los_Angeles',
      },
    };
    const env = {
      TOKENIZERS_PARALLELISM: 'false',
      SSH_AUTH_SOCK: '/tmp/a',
      GIT_AUTHOR_NAME: 'Ann',
      GITHUB_SHA: commit,
      MAX_TOKENS: '1024',
    };
    const secrets = new Secrets({}, env);
    const { request, response, exchange } = record(parts, secrets);
    expect({ request, response }).toEqual(exchange);
    expect(secrets.environmentStandIns()).toEqual({});
  });
});

describe('removal by value', () => {
  const json = (text) => JSON.stringify(text).slice(1, -1);
  const unjson = (text) => JSON.parse(`"${text}"`);
  const unicode = (text) =>
    text.replace(/[^\w ]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const fromBase64 = (text) => Buffer.from(text, 'base64').toString();
  const ESCAPES = [
    [json, unjson],
    [unicode, unjson],
    [(text) => json(text).replaceAll('/', '\\/'), unjson],
    [encodeURIComponent, decodeURIComponent],
    [(text) => encodeURIComponent(text).replace(/%../g, (code) => code.toLowerCase()), decodeURIComponent],
  ];
  const FORM = [(text) => new URLSearchParams({ a: text }).toString(), (text) => new URLSearchParams(text).get('a')];
  const BASE64 = [
    [base64, fromBase64],
    [(text) => base64(text, 'base64url'), fromBase64],
    [(text) => base64(text).replace(/.{60}/g, '$&\n'), fromBase64],
  ];
  const escapes = fc.array(fc.constantFrom(...ESCAPES), { maxLength: 2 });
  const oneOf = (choices) => fc.array(fc.constantFrom(...choices), { maxLength: 1 });
  const symbols = fc.string({ unit: fc.constantFrom(...'aB3+/="\\&%:é☃ -_'), maxLength: 8 });

  test('any stack of encodings gives the same stack around the stand-in', () => {
    const check = (middle, before, stack) => {
      const secret = `${S.slice(0, 8)}${middle}${T.slice(0, 8)}`;
      const layers = stack.flat();
      const secrets = new Secrets({}, { API_KEY: secret });
      const cleaned = secrets.cleanText(layers.reduce((text, [encode]) => encode(text), `${before}${secret}, then`));
      expect(layers.reduceRight((text, [, decode]) => decode(text), cleaned)).toBe(`${before}__secret_api_key__, then`);
      expect(standInsIn(cleaned)).toEqual(['__secret_api_key__']);
      expect(secrets.cleanText(cleaned)).toBe(cleaned);
    };
    const stack = fc.tuple(oneOf([FORM]), escapes, oneOf(BASE64), escapes);
    fc.assert(fc.property(symbols, fc.stringMatching(/^[a-z ]{0,50}$/), stack, check), { seed: 7, numRuns: 2000 });
  });

  test('the bytes around a secret in a binary body stay, and the length is true', () => {
    const around = (text) => Buffer.concat([Buffer.from([0xff, 0, 0xc3]), Buffer.from(text), Buffer.from([0xfe])]);
    const parts = { reply: around(`é${S}`), replyHeaders: { 'content-length': '26' } };
    const { response } = record(parts, new Secrets({}, { DB_PASSWORD: `é${S}` }));
    expect(response.body).toEqual(around('__secret_db_password__'));
    expect(response.headers).toEqual([['content-length', String(response.body.length)]]);
  });

  test('a secret spelt out over several events goes', () => {
    const pieces = ['It is ', S.slice(0, 3), '', S.slice(3, 11), `${S.slice(11)} and`, ' so on'];
    const reply = pieces.map((text) => `data: ${JSON.stringify({ id: 'c1', delta: { text } })}\n\n`).join('');
    const { response } = record(
      { reply, replyHeaders: { 'content-type': 'text/event-stream' } },
      new Secrets({}, { API_KEY: S }),
    );
    const texts = [...response.body.toString().matchAll(/data: (.*)/g)].map(([, data]) => JSON.parse(data).delta.text);
    expect(texts).toEqual(['It is ', '__secret_api_key__', '', '', ' and', ' so on']);
  });

  test.each([
    ['hex', (text) => Buffer.from(Buffer.from(text).toString('hex'))],
    ['UTF-16', (text) => Buffer.from(text, 'utf16le')],
    ['big-endian UTF-16', (text) => Buffer.from(text, 'utf16le').swap16()],
    ['lower case', (text) => Buffer.from(text.toLowerCase())],
  ])('a variable goes from %s', (_, encode) => {
    const { response } = record({ reply: encode(`é ${S}.`) }, new Secrets({}, { API_KEY: S }));
    expect(response.body).toEqual(encode('é __secret_api_key__.'));
  });

  test('base64 in a path leaves the other segments alone', () => {
    const url = (secret) => `http://127.0.0.1:39949/a/${base64(`?>${secret}`, 'base64url')}/next`;
    expect(new Secrets({}, { API_KEY: S }).cleanText(url(S))).toBe(url('__secret_api_key__'));
  });

  test('a secret that holds another goes whole', () => {
    const secrets = new Secrets({}, { A_KEY: S, B_KEY: S + T });
    expect(secrets.cleanText(`${S}${T} ${S}`)).toBe('__secret_b_key__ __secret_a_key__');
  });

  test('plain data is cleaned in keys and values, and `__proto__` is a key like any other', () => {
    const secrets = new Secrets({}, { API_KEY: S });
    const data = JSON.parse(`{"__proto__":{"${S}":1},"password":"abc","note":"abc"}`);
    secrets.learnValue(data, 'params');
    expect(JSON.stringify(secrets.cleanValue(data))).toBe(
      '{"__proto__":{"__secret_api_key__":1},"password":"__redacted_params_password__","note":"abc"}',
    );
  });

  test("a secret store's JSON in plain data keeps its form", () => {
    const [secrets, data] = [new Secrets({}, {}), { SecretString: JSON.stringify({ acme: S }) }];
    secrets.learnValue(data, 'load');
    expect(secrets.cleanValue(data)).toEqual({ SecretString: '{"acme":"__redacted_load_acme__"}' });
  });

  test('redact rules pick by path and by pattern', () => {
    const secrets = new Secrets({ redact: [{ path: 'users.name' }, { pattern: '\\w+@shop\\.test' }] }, {});
    const reply = { users: [{ name: 'Al', id: 1 }], team: { name: 'Al' }, note: 'mail ann@shop.test' };
    expect(JSON.parse(record({ reply }, secrets).response.body)).toEqual({
      users: [{ name: '__redacted_name__', id: 1 }],
      team: { name: 'Al' },
      note: 'mail __redacted_value__@example.invalid',
    });
  });
});

describe('stand-ins', () => {
  test('do not depend on the order or the values of concurrent calls', () => {
    const standIns = (tokens, order) => {
      const secrets = new Secrets({}, {});
      const calls = tokens.map((access_token, user) => call({ url: `/login/${user}`, reply: { access_token } }));
      for (const at of order) secrets.learnExchange(calls[at], 'login');
      return tokens.map((token) => secrets.cleanText(token));
    };
    expect(standIns([S, T], [0, 1])).toEqual(['__redacted_login_access_token__', '__redacted_login_access_token_2__']);
    expect(standIns([T, S], [1, 0])).toEqual(standIns([S, T], [0, 1]));
  });

  test('do not clash with adopted ones', () => {
    const secrets = new Secrets({}, {});
    secrets.adopt(base64('old: __redacted_access_token__'));
    expect(record({ reply: { access_token: S } }, secrets).text).toContain('__redacted_access_token_2__');
  });

  test('a JWT stays decodable, unexpired, and keeps only the claims that requests show anyway', () => {
    const part = (claims) => base64(JSON.stringify(claims), 'base64url');
    const token = `${part({ alg: 'HS256' })}.${part({ sub: 'u42', email: 'ann@shop.test', exp: 1 })}.${S}`;
    const secrets = new Secrets({}, {});
    secrets.learnExchange(call({ url: '/users/u42', headers: { authorization: `Bearer ${token}` } }));
    const claims = JSON.parse(Buffer.from(secrets.cleanText(token).split('.')[1], 'base64url'));
    expect(claims).toEqual({ sub: 'u42', email: 'redacted', exp: 4102444800 });
  });

  test("a private key's stand-in is handed out as a working key, also inside a service account", () => {
    const pem = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'pkcs8', format: 'pem' });
    const stored = new Secrets({}, {}).addNamed(
      'ACCOUNT',
      JSON.stringify({ type: 'service_account', private_key: pem }),
    );
    expect(stored).not.toContain('PRIVATE KEY');
    const account = JSON.parse(new ReplaySecrets({ environment: {} }).handOut(stored));
    expect(account.type).toBe('service_account');
    expect(account.private_key).not.toBe(pem);
    expect(createPrivateKey(account.private_key).asymmetricKeyDetails).toEqual({ namedCurve: 'prime256v1' });
  });

  test('an address stays an address, in each encoding', () => {
    const secrets = new Secrets({}, {});
    const standIn = secrets.addNamed('BASE_URL', 'https://acme.example/v1/');
    expect(standIn).toBe('https://__secret_base_url__.invalid/');
    expect(secrets.cleanText(encodeURIComponent('https://acme.example/v1/a'))).toBe(encodeURIComponent(`${standIn}a`));
    expect(secrets.cleanText('https://acme.example/v10')).toBe('https://acme.example/v10');
  });

  test('a short declared value is kept only where it is a setting', () => {
    const secrets = new Secrets({}, {});
    const values = { REGION: 'eu', TEAM: 'ops', DB: 'hunter', PIN: '4821', ACME: 'a1b2c' };
    for (const [name, value] of Object.entries(values)) secrets.addNamed(name, value);
    const { request } = record({ url: '/eu/ops/a1b2c?queue=europe' }, secrets);
    expect(request.url).toBe('https://api.test/eu/ops/__secret_acme__?queue=europe');
    expect(secrets.namedStandIns()).toEqual({
      REGION: 'eu',
      TEAM: 'ops',
      DB: '__secret_db__',
      PIN: expect.stringMatching(/^\d{15}$/),
      ACME: '__secret_acme__',
    });
  });

  test('a word that is listed as a secret is never kept as a setting', () => {
    const secrets = new Secrets({ secrets: ['DOOR'] }, { DOOR: 'tiger' });
    const { text } = record({ url: '/doors/tiger', body: { word: 'tiger' } }, secrets);
    expect(text + secrets.environmentStandIns().DOOR).not.toContain('tiger');
  });

  test('only the variables that were used are listed', () => {
    const secrets = new Secrets({}, { A_TOKEN: S, B_TOKEN: T, DATABASE_URL: 'postgres://app:pw1@db.test/app' });
    record({ headers: { authorization: `Basic ${base64(`ann:${S}`)}` } }, secrets);
    expect(secrets.environmentStandIns()).toEqual({ A_TOKEN: '__secret_a_token__' });
  });
});

describe('matching', () => {
  const matches = (recorded, replayed) => {
    const player = new Secrets({}, {});
    const form = (request) => show(player.maskRequest(request));
    return form(record(recorded).request) === form(call(replayed).request);
  };

  test.each([
    [{ url: `/?apiKey=${S}` }, { url: '/?apiKey=dummy' }],
    [{ url: `/?apiKey=${S}` }, { url: '/?apiKey=' }],
    [{ url: `/?key=${S}` }, { url: '/?key=dummy' }],
    [{ url: '/?key=XXXXXX' }, { url: `/?key=${S}` }],
    [{ body: 'token=<TOKEN>&a=1' }, { body: `token=${S}&a=1` }],
    [{ url: `/?X-Amz-Signature=${S}` }, { url: `/?X-Amz-Signature=${T}` }],
    [{ body: { password: S, note: `was ${S}` } }, { body: { password: T, note: `was ${T}` } }],
    [{ body: { text: `ghp_${S}${T}` } }, { body: { text: `ghp_${S}${T}` } }],
    [{ body: { password: S, blob: base64(`a${S}`) } }, { body: { password: T, blob: base64(`a${T}`) } }],
  ])('%j matches %j', (recorded, replayed) => expect(matches(recorded, replayed)).toBe(true));

  test.each([
    [{ url: '/?key=OPS-12' }, { url: '/?key=OPS-13' }],
    [{ url: '/?key=reports/2027/january' }, { url: '/?key=reports/2027/february' }],
    [{ url: '/?code=SUMMER-SALE-2026' }, { url: '/?code=SUMMER-SALE-2027' }],
    [{ url: `/?starting_token=${S}` }, { url: `/?starting_token=${T}` }],
    [{ url: '/?token=USDC' }, { url: '/?token=WETH' }],
    [{ body: { ClientToken: randomUUID() } }, { body: { ClientToken: randomUUID() } }],
    [{ body: { secret: 'projects/a/secrets/db' } }, { body: { secret: 'projects/a/secrets/mail' } }],
    [{ url: '/?show_secret=true' }, { url: '/?show_secret=false' }],
    [{ url: 'https://__secret_base_url__.invalid/a' }, { url: 'https://other.test/a' }],
    [{ url: `/?apiKey=${S}&q=cat` }, { url: `/?apiKey=${S}&q=dog` }],
    [{ url: `/?apiKey=${S}` }, { url: '/' }],
    [{ url: `/?pageToken=${S}` }, { url: `/?pageToken=${T}` }],
    [{ body: { max_tokens: 100 } }, { body: { max_tokens: 200 } }],
    [{ body: { to: '__secret_a_hook__' } }, { body: { to: '__secret_b_hook__' } }],
  ])('%j does not match %j', (recorded, replayed) => expect(matches(recorded, replayed)).toBe(false));
});

describe('fragments', () => {
  test('a secret that was cut short is located, in any encoding, and not shown', () => {
    const secrets = new Secrets({}, { API_KEY: S });
    expect(secrets.findFragments(`one\ntwo ${S.slice(0, 14)}…`)).toEqual([{ name: 'API_KEY', start: 8, length: 14 }]);
    expect(secrets.findFragments(`\n\n${base64(`key ${S.slice(5)}`)}`)).toMatchObject([{ name: 'API_KEY' }]);
  });

  test.each([
    ['percent-encoded', encodeURIComponent],
    ['in base64', base64],
    ['as a form field', (text) => String(new URLSearchParams({ text }))],
  ])('one with accents and spaces is located %s', (_, encode) => {
    for (const password of ['Zq7Xv93Lüm2Pw8 Ré4bNc6HsößGa5EhhT0', 'длинный7пароль9для5сервера']) {
      const secrets = new Secrets({}, { DB_PASSWORD: password });
      expect(secrets.findFragments(encode(password.slice(0, -1)))).toMatchObject([{ name: 'DB_PASSWORD' }]);
      expect(secrets.findFragments(encode(password.slice(0, 7)))).toEqual([]);
    }
  });

  test('a secret that is learnt after one search counts in the next', () => {
    const secrets = new Secrets({}, { API_KEY: S });
    expect(secrets.findFragments(T.slice(1))).toEqual([]);
    secrets.addNamed('OTHER_KEY', T);
    expect(secrets.findFragments(T.slice(1))).toMatchObject([{ name: 'OTHER_KEY' }]);
  });

  test('words joined by plus signs are a fragment, unless the signs stand for spaces', () => {
    const fragmentsOf = (password) => new Secrets({}, { DB_PASSWORD: password }).findFragments('blue+house+tree');
    expect(fragmentsOf('blue+house+tree+9X')).toHaveLength(1);
    expect(fragmentsOf('blue house tree 9X')).toEqual([]);
  });

  test("a hint, a stand-in and the id at a token's start are not fragments", () => {
    const secrets = new Secrets({}, { STRIPE_SECRET_KEY: 'stripe_secret_key_123', A_TOKEN: 'tok_1234567890abcdef' });
    const { text } = record(
      { reply: { id: `pi_${S}`, client_secret: `pi_${S}_secret_${T}`, hint: T.slice(-4) } },
      secrets,
    );
    expect(secrets.findFragments(`${text} msg-1234567890abcdef __secret_stripe_secret_key__`)).toEqual([]);
  });
});

describe('long texts', () => {
  test('wrapped base64 matches, whether the secret or its stand-in fills the last line', () => {
    const requestWith = (key, pad) => call({ body: base64(`${'.'.repeat(pad)} ${key}`).replace(/.{76}/g, '$&\r\n') });
    for (let pad = 60; pad < 120; pad += 1) {
      const secrets = new Secrets({}, { API_KEY: `${S}${T}` });
      const stored = secrets.cleanExchange(requestWith(`${S}${T}`, pad)).request;
      const replayed = requestWith('__secret_api_key__', pad).request;
      expect(String(secrets.maskRequest(replayed).body)).toBe(String(secrets.maskRequest(stored).body));
    }
  });

  test('a secret in base64 is found among thousands of ids, wherever it falls', () => {
    const ids = Array.from({ length: 9000 }, (_, index) => `https://api.test/organizations/${1e9 + index}/members`);
    const hidden = [base64(`key=${S}`), `abc${base64(S)}`, `https://h.test/a/${base64(S, 'base64url')}/b`];
    for (const at of [0, 3999, 4000, 4001, 9000]) {
      const secrets = new Secrets({}, { API_KEY: S });
      const cleaned = secrets.cleanText(ids.toSpliced(at, 0, ...hidden).join(' ')).split(' ');
      expect(cleaned.splice(at, 3).map((text) => standInsIn(text))).toEqual(hidden.map(() => ['__secret_api_key__']));
      expect(cleaned.join(' ') === ids.join(' ')).toBe(true);
    }
  });

  test('the index finds exactly what a plain search does', () => {
    const text = (length) => fc.string({ unit: fc.constantFrom('a', 'b', 'é', '€'), ...length });
    const needles = fc.uniqueArray(text({ minLength: 4, maxLength: 7 }), { minLength: 1 });
    const agrees = fc.property(needles, text({ minLength: 200, maxLength: 400 }), (wanted, haystack) => {
      const index = new TextIndex(4);
      for (const needle of wanted) index.add(needle, needle);
      const found = [];
      index.scan(haystack, (needle, start) => found.push(`${start} ${needle}`));
      const plain = [...haystack].flatMap((_, start) =>
        wanted.filter((needle) => haystack.startsWith(needle, start)).map((needle) => `${start} ${needle}`),
      );
      expect(found.sort()).toEqual(plain.sort());
    });
    fc.assert(agrees, { seed: 7 });
  });
});
