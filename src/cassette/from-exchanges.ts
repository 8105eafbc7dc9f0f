import type { Exchange } from './exchange.js';
import { CASSETTE_FORMAT, type Cassette, type Failure } from './format.js';
import { withoutTransportHeaders } from './headers.js';
import { cleanCall, refuseFragments } from './record/clean-call.js';
import type { Secrets } from './secrets/secrets.js';

/** An exchange from another tool's file, with its bodies decompressed. A `content-encoding` header may stay. */
export interface ImportedExchange extends Exchange {
  /** The file may lack some request headers. */
  partialHeaders?: boolean | undefined;
  /** The request had a body that the file lacks. */
  missingBody?: boolean | undefined;
  /** Why there is no reply. Without either, the client is taken to have given up. */
  failure?: Failure | undefined;
}

/** A cassette of these exchanges, in their order, with secrets removed. Throws if a fragment of one is left. */
export function cassetteFromExchanges(exchanges: readonly ImportedExchange[], secrets: Secrets): Cassette {
  for (const exchange of exchanges) secrets.learnExchange(exchange);
  const calls = exchanges.map(({ request, response, partialHeaders, missingBody, failure }) => {
    const url = new URL(request.url);
    url.hash = '';
    const headers = withoutTransportHeaders(request.headers);
    const plain = { ...request, method: request.method.toUpperCase(), url: url.href, headers };
    const call = cleanCall({ request: plain, ...(response && { response }) }, secrets);
    if (partialHeaders) call.request.partialHeaders = true;
    if (missingBody) call.request.missingBody = true;
    if (failure) return { ...call, failure: { ...failure, message: secrets.cleanText(failure.message) } };
    return response ? call : { ...call, abandoned: true as const };
  });
  const env = secrets.environmentStandIns();
  const cassette: Cassette = { format: CASSETTE_FORMAT, ...(Object.keys(env).length > 0 && { env }), calls };
  refuseFragments(cassette, secrets);
  return cassette;
}
