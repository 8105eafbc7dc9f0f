import { readableBody } from '../cassette/bodies/readable-body.js';
import type { Cassette } from '../cassette/format.js';
import type { TranscriptTurn } from './model.js';

/** The calls that agent steps made, in order. A call that got no reply shows why. */
export function transcriptOf({ calls }: Cassette): TranscriptTurn[] {
  return calls
    .filter((call) => call.transcript)
    .map(({ step = '', request, response, failure }) => ({
      step,
      request: readableBody(request) ?? `${request.method} ${request.url}`,
      response: readableBody(response) ?? failure?.message ?? (response ? `HTTP ${response.status}` : 'No reply came.'),
    }));
}
