import { isDeepStrictEqual } from 'node:util';
import { tryParseJson } from '../../support/try-parse-json.js';
import { isObject } from '../../support/values.js';
import type { HttpRequest } from '../exchange.js';

/**
 * Each request of a tool loop repeats the conversation so far, so a transcript would grow with the square of its turns.
 * A request that goes on from the one before keeps only its new `messages`, and `earlier_messages` counts the others.
 */
export class TranscriptRequests {
  #earlier: unknown[] = [];

  shorten(request: HttpRequest): HttpRequest {
    const parsed = tryParseJson(request.body.toString());
    const body = isObject(parsed) ? parsed : undefined;
    const messages: unknown[] = Array.isArray(body?.messages) ? body.messages : [];
    const earlier = this.#earlier;
    this.#earlier = messages;

    const count = earlier.length;
    if (count === 0 || messages.length <= count || !isDeepStrictEqual(messages.slice(0, count), earlier))
      return request;
    const shortened = { earlier_messages: count, ...body, messages: messages.slice(count) };
    return { ...request, body: Buffer.from(JSON.stringify(shortened)) };
  }
}
