import { UserError } from '../../support/user-error.js';
import { withFixedBoundary } from '../bodies/multipart.js';
import { bytesOf } from '../bodies/stored-body.js';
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
export function refuseFragments({ calls, ...settings }: Cassette, secrets: Secrets): void {
  if (secrets.count === 0) return;
  const describe = (value: unknown, place: string): string[] =>
    secrets
      .findFragments(JSON.stringify(value ?? null))
      .map(({ name, length }) => `  ${length} characters of ${name}, in ${place}`);
  const inCalls = calls.flatMap((call, index) => {
    const { step, request, response, failure } = call;
    const title = `call ${index + 1} (${request.method}${step === undefined ? '' : `, step ${step}`})`;
    const anywhere = describe(call, title);
    if (anywhere.length === 0) return [];
    const parts = {
      URL: request.url,
      'request headers': request.headers,
      'request body': request.body,
      'reply headers': response?.headers,
      'reply body': response?.body,
      error: failure,
    };
    const located = Object.entries(parts).flatMap(([part, value]) => describe(value, `the ${part} of ${title}`));
    return located.length > 0 ? located : anywhere;
  });
  const lines = [...inCalls, ...describe(settings, 'the cassette')];
  if (lines.length === 0) return;
  const shown = [...new Set(lines)].slice(0, MOST_FRAGMENTS_SHOWN).join('\n');
  throw new UserError(`The recording was not saved, because a fragment of a secret is left in it:\n${shown}`, {
    fix: "Send the secret whole or not at all, or add a 'redact' rule that covers the fragment.",
  });
}
