import { command, createApplication, event, feature, port, query, subscription } from 'realm-replay/app';
import * as v from 'valibot';
import { expectTypeOf } from 'vitest';
import { z } from 'zod';
import { type Note, NoteStorage, notes } from '../../../examples/notes/notes.js';

const Digits = v.pipe(v.string(), v.transform(Number));
const Rates = port('rates', { convert: port.external({ input: Digits, output: Digits }) });
const Priced = event('priced', 1, z.object({ total: z.number() }));

export const prices = feature('prices', {
  operations: {
    quote: command({
      input: v.object({ amount: Digits }),
      output: z.object({ state: z.enum(['firm', 'open']), total: z.number().default(0) }),
      errors: { TOO_HIGH: z.object({ limit: z.number() }), CLOSED: { http: 503 } },
      effects: { convert: Rates.convert },
      emits: { priced: Priced },
      ensures: { grows: { check: ({ input, output }) => output.total >= input.amount } },
      async execute({ input, effects, emit, fail }) {
        expectTypeOf(input).toEqualTypeOf<{ amount: number }>();
        expectTypeOf(effects.convert).toEqualTypeOf<(input: string) => Promise<number>>();
        // @ts-expect-error: not a declared effect
        effects.save;
        // @ts-expect-error: the payload is wrong
        emit.priced({ total: '1' });
        // @ts-expect-error: not a declared error
        fail('OTHER');
        // @ts-expect-error: the details are missing
        fail('TOO_HIGH');
        // @ts-expect-error: it declares no details
        fail('CLOSED', { why: 'lunch' });
        if (input.amount > 9) return fail('TOO_HIGH', { limit: 9 });
        return input.amount ? { state: 'firm' } : fail('CLOSED');
      },
    }),
    bare: query({
      input: z.void(),
      output: z.literal('a'),
      execute({ effects, emit, fail }) {
        // @ts-expect-error: it has no effects
        effects.convert;
        // @ts-expect-error: it has no events
        emit.priced;
        // @ts-expect-error: it has no errors
        fail('CLOSED');
        return 'a';
      },
    }),
  },
});

const Rows = z.array(z.object({ state: z.enum(['firm', 'open']), tags: z.array(z.string()) }));
query({ input: z.string(), output: Rows, execute: ({ input }) => [{ state: 'firm', tags: [input] }] });
query({ input: z.string(), output: Rows, execute: async ({ input }) => [{ state: 'firm', tags: [input] }] });
query({ input: z.string(), output: Rows, execute: async () => [{ state: 'firm', tags: [] }] });
query({
  input: z.string(),
  output: z.void(),
  async execute({ input }) {
    input.trim();
  },
});
// @ts-expect-error: not one of the states
query({ input: z.string(), output: Rows, execute: ({ input }) => [{ state: 'shut', tags: [input] }] });

query({ input: z.string(), output: z.json(), execute: ({ input }) => ({ nested: [input, { deep: [1] }] }) });
query({ input: z.string(), output: z.object({ at: z.date() }), execute: ({ input }) => ({ at: new Date(input) }) });

query({ input: z.string(), output: z.tuple([z.string(), z.number()]), execute: ({ input }) => [input, 1] });
query({ input: z.string(), output: z.unknown(), execute: ({ input }) => input });

const io = { input: z.string(), output: z.string() };
// @ts-expect-error: the output is wrong
command({ ...io, execute: async () => 1 });
// @ts-expect-error: a query cannot write
query({ ...io, effects: { save: NoteStorage.save }, execute: () => '' });
// @ts-expect-error: a query cannot emit
query({ ...io, emits: { priced: Priced }, execute: () => '' });
// @ts-expect-error: a record needs an id
port.store('s', z.object({ name: z.string() }));
// @ts-expect-error: a handler is missing
NoteStorage.adapter({ get: () => undefined });
// @ts-expect-error: a handler gives what the output schema takes
Rates.adapter({ convert: (amount) => amount });

const app = createApplication({
  features: [notes, prices],
  adapters: [NoteStorage.memory(), Rates.adapter({ convert: (amount) => amount.toFixed(2) })],
  subscribers: [subscription(Priced, (payload) => expectTypeOf(payload).toEqualTypeOf<{ total: number }>())],
  observer: { dispatchStarted: () => 7, dispatchSettled: ({ token }) => expectTypeOf(token).toEqualTypeOf<number>() },
});

const quote = await (await app.start()).call('prices.quote', { amount: '3' });
if (quote.ok) expectTypeOf(quote.value).toEqualTypeOf<{ state: 'firm' | 'open'; total: number }>();
else if (quote.error.code === 'TOO_HIGH') expectTypeOf(quote.error.details).toEqualTypeOf<{ limit: number }>();
else expectTypeOf(quote.error.code).toEqualTypeOf<'CLOSED'>();

// @ts-expect-error: no such operation
app.call('prices.quot', { amount: '3' });
// @ts-expect-error: the input is what the schema takes, not what it gives
app.call('prices.quote', { amount: 3 });
// @ts-expect-error: the input of another operation
app.call('notes.create', { amount: '3' });

for (const result of [
  await app.dispatch('notes.list', { input: {} }),
  await app.dispatch(notes.operations.list, { input: {} }),
]) {
  if (result.kind === 'completed' && result.outcome.ok) expectTypeOf(result.outcome.value).toEqualTypeOf<Note[]>();
  if (result.kind === 'rejected' && result.error.code === 'INVALID_INPUT') result.error.issues;
  // @ts-expect-error: only a completed dispatch has an outcome
  result.outcome;
}
