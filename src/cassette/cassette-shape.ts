import type { Shape } from '../support/shape.js';

const text: Shape = { type: 'string' };
const lines: Shape = { type: ['string', 'array'], items: text };
const count: Shape = { type: 'integer', minimum: 0 };
const flag: Shape = { enum: [true] };
const names: Shape = { type: 'object', additionalProperties: text };
const label = { step: text, attempt: count };

const wait = map({ ms: count, requests: count }, ['ms', 'requests']);

const message = {
  headers: { type: 'object', additionalProperties: lines },
  body: map({
    json: {},
    indent: text,
    spaced: flag,
    end: text,
    // These lists can be very long, so their items are checked apart, in a cheaper way.
    events: { type: 'array' },
    text: { type: ['string', 'array'] },
    base64: text,
  }),
} satisfies Record<string, Shape>;

const call = map(
  {
    ...label,
    transcript: flag,
    request: map({ method: text, url: text, ...message, partialHeaders: flag, missingBody: flag }, [
      'method',
      'url',
      'headers',
    ]),
    response: map(
      {
        status: { type: 'integer', minimum: 100, maximum: 999 },
        statusText: text,
        ...message,
        hasRoot: flag,
        rawDeflate: flag,
      },
      ['status', 'headers'],
    ),
    failure: map({ name: text, message: text, code: text, syscall: text }, ['name', 'message']),
    abandoned: flag,
    clock: count,
    turn: count,
    afterWaits: count,
    endsAfterWaits: count,
    pauses: listOf(map({ event: count, requests: count }, ['event', 'requests'])),
  },
  ['request'],
);

export const CASSETTE_SHAPE = map(
  {
    format: { enum: [1] },
    run: { type: 'object' },
    env: names,
    plainEnv: names,
    secrets: names,
    scopes: listOf(map({ ...label, time: text, seed: text, waits: listOf(wait) })),
    calls: listOf(call),
  },
  ['format', 'calls'],
);

function map(properties: Record<string, Shape>, required: string[] = []): Shape {
  return { type: 'object', properties, required, additionalProperties: false };
}

function listOf(items: Shape): Shape {
  return { type: 'array', items };
}
