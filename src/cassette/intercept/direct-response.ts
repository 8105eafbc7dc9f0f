import type { Content } from '../bodies/stored-body.js';
import type { ReplyHead } from '../session.js';

/** A `Response` as `fetch` would return it for `url`. */
export function responseOf(head: ReplyHead, body: Content | ReadableStream | null, url: string): Response {
  // A string would bring a content type of its own.
  const bytes = typeof body === 'string' ? Buffer.from(body) : body;
  const response = new Response(bytes, head);
  return asFetched(response, url);
}

function asFetched(response: Response, url: string): Response {
  return Object.defineProperties(response, {
    url: { value: url },
    type: { value: 'basic' },
    clone: { value: () => asFetched(Response.prototype.clone.call(response), url) },
  });
}
