import { entriesByStep } from '../../fixture/entries.js';
import { partOf } from '../cassette-parts.js';
import type { ObservedRun } from '../observed-run.js';
import type { JournalLine } from './journal.js';
import type { LivePass } from './live-pass.js';

/** Puts each step into the journal once it has done its work, and again once its gate is answered. */
export class Checkpoints {
  readonly #pass: LivePass;
  readonly #observed: ObservedRun;
  /** How many evidence entries of each step are in the journal. */
  readonly #noted = new Map<string, number>();
  #notes = '';

  constructor(pass: LivePass, observed: ObservedRun) {
    this.#pass = pass;
    this.#observed = observed;
  }

  /** `unfinished` is a step that was stopped part of the way, and whose failure is not its own. */
  async save(unfinished?: string): Promise<void> {
    const { journal, recorder, log, forms, notes, mockedSteps } = this.#pass;
    const { evidence } = await this.#observed.record();
    const lines: JournalLine[] = [];
    for (const [step, snapshots] of entriesByStep(evidence)) {
      if (step === unfinished || this.#noted.get(step) === snapshots.length) continue;
      this.#noted.set(step, snapshots.length);
      // The calls come first, since it is from them that the step's secrets are learnt.
      const cassette = partOf(await recorder.snapshot(step), step);
      const entries = log.entries(snapshots, forms);
      const mocked = mockedSteps.has(step) || (cassette.calls.length === 0 && entries.some(({ call }) => call));
      lines.push({ step, entries, cassette, mocked });
    }
    const notesText = JSON.stringify(notes);
    if (notesText !== this.#notes) lines.push({ notes: forms.portable(notes) });
    this.#notes = notesText;
    if (lines.length > 0) journal.add(...lines);
  }
}
