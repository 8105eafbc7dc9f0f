import { fields, listOf, mapOf, TEXT } from '../support/common-shapes.js';
import type { Shape } from '../support/shape.js';

const lines: Shape = { type: ['string', 'array'], items: TEXT };
const count: Shape = { type: 'integer', minimum: 0 };
const flag: Shape = { enum: [true] };
const names: Shape = mapOf(TEXT);
const label = { step: TEXT, attempt: count };

const wait = fields({ ms: count, requests: count }, ['ms', 'requests']);

const message = {
  headers: mapOf(lines),
  body: fields({
    json: {},
    indent: TEXT,
    spaced: flag,
    end: TEXT,
    // These lists can be very long, so their items are checked apart, in a cheaper way.
    events: { type: 'array' },
    text: { type: ['string', 'array'] },
    base64: TEXT,
  }),
} satisfies Record<string, Shape>;

const call = fields(
  {
    ...label,
    transcript: flag,
    request: fields({ method: TEXT, url: TEXT, ...message, partialHeaders: flag, missingBody: flag }, [
      'method',
      'url',
      'headers',
    ]),
    response: fields(
      {
        status: { type: 'integer', minimum: 100, maximum: 999 },
        statusText: TEXT,
        ...message,
        hasRoot: flag,
        rawDeflate: flag,
      },
      ['status', 'headers'],
    ),
    failure: fields({ name: TEXT, message: TEXT, code: TEXT, syscall: TEXT }, ['name', 'message']),
    abandoned: flag,
    late: flag,
    clock: count,
    turn: count,
    afterWaits: count,
    endsAfterWaits: count,
    pauses: listOf(fields({ event: count, requests: count }, ['event', 'requests'])),
  },
  ['request'],
);

export const CASSETTE_SHAPE = fields(
  {
    format: { enum: [1] },
    run: { type: 'object' },
    env: names,
    plainEnv: names,
    secrets: names,
    scopes: listOf(fields({ ...label, time: TEXT, seed: TEXT, waits: listOf(wait) })),
    calls: listOf(call),
  },
  ['format', 'calls'],
);
