import { UserError } from '../../support/user-error.js';
import { withFixedBoundary } from '../bodies/multipart.js';
import { bytesOf } from '../bodies/stored-body.js';
import { serializeCassette } from '../cassette-file.js';
import type { Exchange } from '../exchange.js';
import type { Call, Cassette } from '../format.js';
import { storeExchange } from '../messages.js';
import { hideRootInRequest, hideRootInResponse } from '../root.js';
import type { Secrets } from '../secrets/secrets.js';

const MOST_FRAGMENTS_SHOWN = 10;

/** An exchange as it is safe to store: without secrets, and the same on any checkout. */
export function cleanCall(exchange: Exchange, secrets: Secrets, root?: string): Pick<Call, 'request' | 'response'> {
  const cleaned = secrets.cleanExchange(exchange);
  const portable = hideRootInRequest(withFixedBoundary(cleaned.request), root);
  const { request, response } = storeExchange({ ...cleaned, request: { ...portable, body: bytesOf(portable.body) } });
  return { request, ...(response && { response: hideRootInResponse(response, root) }) };
}

/** Throws if a long piece of a secret is left, as when a template has cut one short. */
export function refuseFragments(cassette: Cassette, secrets: Secrets): void {
  if (secrets.count === 0) return;
  const fragments = secrets.findFragments(serializeCassette(cassette));
  if (fragments.length === 0) return;
  const places = cassette.calls.flatMap(({ step, request, response, failure }, index) => {
    const call = `call ${index + 1} (${request.method}${step === undefined ? '' : `, step ${step}`})`;
    const parts = {
      URL: request.url,
      'request headers': request.headers,
      'request body': request.body,
      'reply headers': response?.headers,
      'reply body': response?.body,
      error: failure,
    };
    return Object.entries(parts).map(([part, value]) => ({ place: `the ${part} of ${call}`, value }));
  });
  // With one part on each line, a fragment's line tells its place.
  const located = secrets.findFragments(places.map(({ value }) => JSON.stringify(value ?? null)).join('\n'));
  const lines = (located.length > 0 ? located : fragments).map(({ name, length, line }) => {
    const place = located.length > 0 ? places[line - 1]?.place : 'the cassette';
    return `  ${length} characters of ${name}, in ${place}`;
  });
  const shown = [...new Set(lines)].slice(0, MOST_FRAGMENTS_SHOWN).join('\n');
  throw new UserError(`The recording was not saved, because a fragment of a secret is left in it:\n${shown}`, {
    fix: "Send the secret whole or not at all, or add a 'redact' rule that covers the fragment.",
  });
}
