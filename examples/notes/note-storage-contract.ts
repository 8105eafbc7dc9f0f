import { defineAdapterContract } from 'realm-replay/app';
import { expect } from 'vitest';
import type { Note } from './notes.js';

const first = { id: 'b', title: 'First', body: "It's quoted; -- and not a comment" };
const second = { id: 'a', title: 'Second', body: '' };
const edited = { ...first, title: 'Edited' };

/** What the notes feature relies on, whichever adapter keeps its notes. The cases build on each other. */
export const noteStorageContract = defineAdapterContract<{
  get(id: string): Note | undefined;
  list(filter: Record<string, never>): readonly Note[];
  save(note: Note): Note;
  delete(id: string): boolean;
}>({
  id: 'note-storage',
  cases: [
    { id: 'misses-an-unknown-id', operation: 'get', input: 'b', assert: (note) => expect(note).toBeUndefined() },
    { id: 'returns-what-it-saves', operation: 'save', input: first, assert: (note) => expect(note).toEqual(first) },
    { id: 'finds-what-it-saved', operation: 'get', input: 'b', assert: (note) => expect(note).toEqual(first) },
    { id: 'saves-another', operation: 'save', input: second, assert: (note) => expect(note).toEqual(second) },
    { id: 'replaces-by-id', operation: 'save', input: edited, assert: (note) => expect(note).toEqual(edited) },
    { id: 'lists-oldest-first', operation: 'list', input: {}, assert: (all) => expect(all).toEqual([edited, second]) },
    { id: 'deletes', operation: 'delete', input: 'b', assert: (deleted) => expect(deleted).toBe(true) },
    { id: 'deletes-only-once', operation: 'delete', input: 'b', assert: (deleted) => expect(deleted).toBe(false) },
  ],
});
