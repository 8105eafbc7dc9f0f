import type { Cassette } from '../../cassette/format.js';
import { isMocked } from '../../fixture/compare-fixtures.js';
import { type Entry, entriesByStep, entriesOf } from '../../fixture/entries.js';
import type { JsonObject } from '../../support/values.js';
import type { Recording } from '../replay/replay-run.js';
import { notesOf, type RunNotes } from '../run-notes.js';

/** One step as an earlier recording has it. */
export interface EarlierStep {
  entries: Entry[];
  cassette: Cassette | undefined;
  /** Whether its service was answered from a mock, with no HTTP to check it against. */
  mocked: boolean;
  /** False for a step that failed in a run that was not saved: that failure is what is being recorded again. */
  trusted: boolean;
}

/** An earlier recording, saved or not, from which a new one takes its inputs and the steps that still match. */
export interface Earlier {
  params: JsonObject;
  /** The model that an unsaved recording was started with. */
  model?: string | undefined;
  notes: RunNotes;
  /** True for a fixture whose cassette cannot be read. */
  hasLostNotes?: boolean;
  steps: Map<string, EarlierStep>;
}

export function earlierOf({ fixture, cassette }: Recording): Earlier {
  const entries = fixture.format === undefined ? [] : entriesOf(fixture);
  const steps = [...entriesByStep(entries)].map(([step, attempts]): [string, EarlierStep] => [
    step,
    { entries: attempts, cassette, mocked: isMocked(attempts[0] as Entry, fixture), trusted: true },
  ]);
  return { params: fixture.params, notes: notesOf(cassette), hasLostNotes: !cassette, steps: new Map(steps) };
}

/** The step in each recording that has it, in order of preference. */
export function versionsOf(step: string, recordings: readonly Earlier[]): EarlierStep[] {
  return recordings.flatMap(({ steps }) => steps.get(step) ?? []);
}

/** The step's last entry in each recording that has it. */
export function lastEntriesOf(step: string, recordings: readonly Earlier[]): Entry[] {
  return versionsOf(step, recordings).flatMap(({ entries }) => entries.at(-1) ?? []);
}
