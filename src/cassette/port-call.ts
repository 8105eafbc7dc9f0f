import { readUpload } from './bodies/body-log.js';
import type { HeaderPairs } from './exchange.js';
import { currentSession, outsideSession } from './session.js';

const JSON_HEADERS: HeaderPairs = [['content-type', 'application/json']];

/** Whether the running code is inside a recording or a replay. */
export function isInCassette(): boolean {
  return currentSession() !== undefined;
}

/**
 * Passes a call that is not HTTP through the current cassette, as a POST to `url`, such as `port:orders/find`.
 * `input` and the result of `perform` must be JSON data. `perform` runs only while recording or outside a cassette,
 * with the real clock and an open network; an error that it throws replays with its name, message and code.
 */
export async function callThroughCassette(url: string, input: unknown, perform: () => unknown): Promise<unknown> {
  const session = currentSession();
  if (!session || session.passesThrough(url)) return perform();
  const encode = (value: unknown): Buffer => Buffer.from(JSON.stringify(value ?? null));
  const reply = await session.answer({
    request: { method: 'POST', url: new URL(url).href, headers: JSON_HEADERS, body: encode(input) },
    signal: new AbortController().signal,
    sendLive: async () => {
      const body = [encode(await outsideSession(perform))];
      return { status: 200, statusText: '', headers: JSON_HEADERS, body };
    },
  });
  return JSON.parse((await readUpload(reply.body)).toString());
}
