// The calls that every contender makes, and the replies that they must get.

const filler = (seed, length) =>
  `Sentence ${seed} of an ordinary text, with "quotes" in it.\n`.repeat(length / 40).slice(0, length);
const tokenFor = (index) => `tk${Math.imul(index + 1, 2654435761) >>> 0}Zx81kqp0Lm${index}nB7vC5tRe`;
const EVENT_LENGTH = 100;
const RECORD_LENGTH = 330;

/** As a REST service lists things: long keys, ids, hashes and URLs, each of which could be base64. */
function recordOf(id) {
  const hash = [1, 2, 3, 4, 5].map((round) => (Math.imul(id + round, 2654435761) >>> 0).toString(16)).join('');
  const url = `https://api.example.com/organizations/${id % 97}/repositories/${id}`;
  return {
    id,
    node_id: btoa(`010:Repository${id}`),
    head_commit: hash,
    repository_url: url,
    collaborators_url: `${url}/collaborators`,
    last_modified_at: '2026-01-31T09:00:00Z',
  };
}

export const requestBody = (index, size) => JSON.stringify({ index, prompt: filler(index, size) });

export function replyTo(index, { size, stream, secrets, records }) {
  if (!stream) {
    const content = records
      ? { items: Array.from({ length: size / RECORD_LENGTH }, (_, at) => recordOf(index * size + at)) }
      : { text: filler(-index, size) };
    return JSON.stringify({ index, ...content, ...(secrets && { access_token: tokenFor(index) }) });
  }
  const event = (_, at) => `data: ${JSON.stringify({ at, delta: filler(at, EVENT_LENGTH - 30) })}\n\n`;
  return Array.from({ length: size / EVENT_LENGTH }, event).join('');
}

/** Makes the calls from `first` on, `together` at a time, and checks each reply. */
export async function makeCalls(url, shape, first = 0) {
  const { calls, size, together = 1, client = 'fetch', stream, secrets } = shape;
  const post = client === 'fetch' ? postWithFetch : await postWithHttp();
  let token = tokenFor(-2);
  const call = async (index) => {
    const headers = { 'content-type': 'application/json', ...(secrets && { authorization: `Bearer ${token}` }) };
    const reply = await post(url, headers, requestBody(index, stream ? 100 : size), stream);
    if (stream ? reply.length < size * 0.9 : reply.index !== index) throw new Error(`Wrong reply to call ${index}`);
    token = reply.access_token;
  };
  for (let done = 0; done < calls; done += together) {
    await Promise.all(Array.from({ length: together }, (_, offset) => call(first + done + offset)));
  }
}

async function postWithFetch(url, headers, body, stream) {
  const response = await fetch(url, { method: 'POST', headers, body });
  return stream ? response.text() : response.json();
}

async function postWithHttp() {
  const { default: http } = await import('node:http');
  return (url, headers, body) =>
    new Promise((resolve, reject) => {
      const read = (response) => {
        const chunks = [];
        response.on('data', (chunk) => chunks.push(chunk)).on('end', () => resolve(JSON.parse(Buffer.concat(chunks))));
      };
      http.request(url, { method: 'POST', headers }, read).on('error', reject).end(body);
    });
}
