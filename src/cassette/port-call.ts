import { readUpload } from './bodies/body-log.js';
import type { HeaderPairs } from './exchange.js';
import type { Session } from './session.js';

const JSON_HEADERS: HeaderPairs = [['content-type', 'application/json']];

export interface PortCall {
  /** Such as `port:orders/find`. */
  url: string;
  /** JSON data. */
  request: unknown;
  signal: AbortSignal;
  /** Runs only while recording, and resolves to JSON data. */
  perform(): Promise<unknown>;
}

/**
 * Passes a call that is not HTTP through a cassette as a POST, so that it is matched, cleaned of secrets and explained
 * as any other. Resolves to the text of the reply.
 */
export async function callThroughCassette(
  session: Session,
  { url, request, signal, perform }: PortCall,
): Promise<string> {
  signal.throwIfAborted();
  const bytesOf = (data: unknown): Buffer => Buffer.from(JSON.stringify(data));
  const answer = session.answer({
    request: { method: 'POST', url, headers: JSON_HEADERS, body: bytesOf(request) },
    // A session leaves its listener on the signal, and one caller's signal may serve any number of calls.
    signal: AbortSignal.any([signal]),
    sendLive: async () => ({ status: 200, statusText: '', headers: JSON_HEADERS, body: [bytesOf(await perform())] }),
  });
  const reply = await answer.catch((error) => {
    // A call that was given up on ends alike while recording and in replay.
    throw signal.aborted ? signal.reason : error;
  });
  return (await readUpload(reply.body)).toString();
}
