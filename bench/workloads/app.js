// `overhead sync|async` prints the milliseconds for app.call and for a plain function. `log N` makes N logged port calls.
import { command, createApplication, createTestApplication, feature, port } from 'realm-replay/app';
import { z } from 'zod';

const Note = z.object({ id: z.string().min(1), title: z.string().min(1), body: z.string() });
const Id = z.string();
const MaybeNote = Note.optional();
const Storage = port('storage', {
  get: port.read({ input: Id, output: MaybeNote }),
  save: port.write({ input: Note, output: Note }),
});
const notes = feature('notes', {
  operations: {
    put: command({
      input: Note,
      output: Note,
      effects: { get: Storage.get, save: Storage.save },
      async execute({ input, effects }) {
        const old = await effects.get(input.id);
        const saved = await effects.save({ id: input.id, title: input.title, body: old?.body ?? input.body });
        return saved;
      },
    }),
  },
});

const records = new Map();
const get = (id) => records.get(id);
const save = (note) => records.set(note.id, note) && note;
const HANDLERS = { sync: { get, save }, async: { get: async (id) => get(id), save: async (note) => save(note) } };
const noteFor = (index) => ({ id: `n${index % 100}`, title: 'A title', body: 'A body' });

const [job, argument] = process.argv.slice(2);
if (job === 'overhead') console.log(JSON.stringify(await overhead(HANDLERS[argument])));
else await log(Number(argument));

async function overhead(handlers) {
  const app = createApplication({ features: [notes], adapters: [Storage.adapter(handlers)] });
  async function plain(raw) {
    const input = check(Note, raw);
    const old = check(MaybeNote, await handlers.get(check(Id, input.id)));
    const note = check(Note, { id: input.id, title: input.title, body: old?.body ?? input.body });
    const saved = check(Note, await handlers.save(note));
    return { ok: true, value: check(Note, saved) };
  }
  const contenders = { plain, call: (input) => app.call('notes.put', input) };
  const best = { plain: Infinity, call: Infinity };
  // Many short turns, of which the fastest counts: it is the one that other processes disturbed least.
  for (let round = 0; round < 40; round += 1) {
    for (const [name, contender] of Object.entries(contenders)) {
      const started = performance.now();
      for (let index = 0; index < 5000; index += 1) await contender(noteFor(index));
      best[name] = Math.min(best[name], (performance.now() - started) * 20);
    }
  }
  return best;
}

function check(schema, value) {
  const result = schema['~standard'].validate(value);
  if (result.issues) throw new Error(result.issues[0].message);
  return result.value;
}

async function log(count) {
  const { app, calls } = createTestApplication({ features: [notes], adapters: [Storage.adapter(HANDLERS.async)] });
  for (let index = 0; index < count / 2; index += 1) await app.call('notes.put', noteFor(index));
  if (calls.all().length !== count || calls.of('storage.save').length !== count / 2)
    throw new Error('Calls are missing.');
}
