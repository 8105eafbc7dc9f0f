import { gzipSync } from 'node:zlib';
import { stringify } from 'yaml';

export const SECRET = 'Zq8vK2mXw4Lp9RtY7bNc';
export const URL_OF_CALL = 'https://api.test/orders?api_key=';
export const REQUEST = '{"item":"tea"}';
export const REPLY = `{"id":7,"note":"for ${SECRET} é"}`;

const url = URL_OF_CALL + SECRET;
const zipped = gzipSync(REPLY);
const chunks = (encoding) => [zipped.subarray(0, 9), zipped.subarray(9)].map((chunk) => chunk.toString(encoding));
const replyHeaders = { 'Content-Type': 'application/json', 'Content-Encoding': 'gzip', 'Content-Length': '999' };
const fields = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
const lists = (headers) => Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value]]));

export const harEntry = (content = { text: REPLY }, request = {}, response = {}) => ({
  request: {
    method: 'POST',
    url,
    headers: fields({ ':authority': 'api.test' }),
    postData: { mimeType: 'application/json', text: REQUEST },
    ...request,
  },
  response: { status: 201, statusText: 'Created', headers: fields(replyHeaders), content, ...response },
});
export const harOf = (...entries) => JSON.stringify({ log: { entries } }, null, 2);

export const nockOf = (more) =>
  JSON.stringify([
    {
      scope: 'https://api.test:443',
      method: 'post',
      path: `/orders?api_key=${SECRET}`,
      body: JSON.parse(REQUEST),
      status: 201,
      response: chunks('hex'),
      rawHeaders: Object.entries(replyHeaders).flat(),
      ...more,
    },
  ]);

export const interaction = (body, response) => ({
  request: {
    method: 'POST',
    uri: url,
    body,
    headers: lists({ 'Content-Type': 'application/json', 'Content-Length': '14' }),
  },
  response: { status: { code: 201, message: 'Created' }, headers: lists(replyHeaders), ...response },
});
const tagged = (data, tag) => stringify(data).replace('BYTES', `${tag} ${zipped.toString('base64')}`);

/** One and the same call, as each tool writes it. */
export const SAMPLES = {
  'a browser': harOf(harEntry()),
  'a browser, in base64': harOf(harEntry({ encoding: 'base64', text: Buffer.from(REPLY).toString('base64') })),
  Polly: harOf(harEntry({ encoding: 'base64', text: JSON.stringify(chunks('base64')) })),
  'Polly 5': harOf(harEntry({ _isBinary: true, text: JSON.stringify(chunks('hex')) })),
  nock: nockOf(),
  'nock, decoded': nockOf({ response: JSON.parse(REPLY), rawHeaders: replyHeaders }),
  vcrpy: tagged({ interactions: [interaction(REQUEST, { body: { string: 'BYTES' } })] }, '!!binary'),
  'vcrpy with httpx': stringify({
    interactions: [interaction(REQUEST, { status: undefined, status_code: 201, content: REPLY })],
  }),
  'Ruby VCR': tagged(
    { http_interactions: [interaction({ string: REQUEST }, { body: { string: 'BYTES' } })] },
    '!binary',
  ),
  'Ruby VCR in JSON': JSON.stringify({
    http_interactions: [interaction({ string: REQUEST }, { body: { base64_string: zipped.toString('base64') } })],
  }),
};
