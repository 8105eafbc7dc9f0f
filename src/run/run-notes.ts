import { randomUUID } from 'node:crypto';
import type { Cassette } from '../cassette/format.js';
import { outsideSession } from '../cassette/session.js';
import type { Entry } from '../fixture/entries.js';
import { mapOf, TEXT } from '../support/common-shapes.js';
import { jsonCopy } from '../support/json-copy.js';
import type { Shape } from '../support/shape.js';

/** What a cassette keeps about a workflow run, beside its calls. Each part is there only if the run used it. */
export type RunNotes = {
  /** The run id that handlers saw. */
  id?: string;
  /** The present, as `from_now` saw it. */
  time?: string;
  /** How long the attempts took, for steps with a `total_timeout_seconds`. */
  attempt_ms?: Record<string, number[]>;
  /** Who answered each agent step. Replay checks the fixture against this, so an edit there cannot go unnoticed. */
  agents?: Record<string, Pick<Entry, 'model' | 'tool_calls'>>;
  base_url?: string;
};

/** The notes in their place in a cassette, whose own reader does not look into them. */
export const NOTES_SHAPE: Shape = {
  type: 'object',
  properties: {
    run: {
      type: 'object',
      properties: {
        id: TEXT,
        time: TEXT,
        base_url: TEXT,
        attempt_ms: mapOf({ type: 'array', items: { type: 'number' } }),
        agents: mapOf({ type: 'object', properties: { model: TEXT, tool_calls: { type: 'array' } } }),
      },
    },
  },
};

export function notesOf(cassette: Cassette | undefined): RunNotes {
  return (cassette?.run ?? {}) as RunNotes;
}

/** A cassette with these notes, and with who answered each of these entries. */
export function withNotes(cassette: Cassette, notes: RunNotes, entries: readonly Entry[]): Cassette {
  const byModel = entries.flatMap(({ step_id, model, tool_calls }) =>
    model === undefined ? [] : [[step_id, { model, tool_calls }] as const],
  );
  const hasModel = byModel.length > 0;
  const run = jsonCopy({
    ...notes,
    base_url: hasModel ? notes.base_url : undefined,
    agents: hasModel ? Object.fromEntries(byModel) : undefined,
  });
  return { ...cassette, run: Object.keys(run).length > 0 ? run : undefined };
}

/** The id and time that a run sees. */
export interface RunIdentity {
  id(): string;
  time(): string;
}

/** Takes what `notes` has, and makes up and notes the rest when it is first asked for. */
export function freshIdentity(notes: RunNotes): RunIdentity {
  return {
    // A handler is the one to ask, and its own seeded ids must not move up by one.
    id: () => (notes.id ??= outsideSession(randomUUID)),
    time: () => (notes.time ??= new Date().toISOString()),
  };
}

/** Code that first reads the id or time after the recording gets a fixed one, so that its replays agree. */
export function recordedIdentity(notes: RunNotes): RunIdentity {
  return {
    id: () => notes.id ?? '00000000-0000-4000-8000-000000000000',
    time: () => notes.time ?? '2000-01-01T00:00:00.000Z',
  };
}
