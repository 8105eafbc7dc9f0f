import type { ServiceResponse } from '../engine/extensions.js';
import { messageOf } from '../support/user-error.js';
import { adapterError, throwIfAborted } from './adapter-error.js';

export interface JsonReply extends ServiceResponse {
  response: Response;
}

/** One request of the `http` or `github` adapter. `notFound` is the advice that a 404 gives. */
export async function requestJson(url: string, init: RequestInit, notFound?: string): Promise<JsonReply> {
  const { response, data } = await send(url, init);
  const { status, statusText } = response;
  if (response.ok) return { status, response, data };

  const reason = status === 404 && notFound ? notFound : statusText;
  const code = status >= 500 ? 'SERVICE_HTTP_5XX' : 'SERVICE_HTTP_4XX';
  throw adapterError(code, `HTTP ${status}: ${reason}`, { status, operation: url });
}

async function send(url: string, init: RequestInit): Promise<{ response: Response; data: unknown }> {
  throwIfAborted(init.signal);
  try {
    const response = await fetch(url, init);
    // A failure's body is read too, which frees the connection and puts the service's reason in the cassette.
    return { response, data: await (response.ok ? response.json() : response.text()) };
  } catch (error) {
    // A reply that is not JSON is no fault of the network's.
    if (Object(error).name === 'SyntaxError') throw error;
    throwIfAborted(init.signal);
    throw adapterError('NETWORK_UNREACHABLE', messageOf(error));
  }
}
