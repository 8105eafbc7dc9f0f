import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Cassette } from '../../cassette/format.js';
import type { Secrets } from '../../cassette/secrets/secrets.js';
import type { Entry } from '../../fixture/entries.js';
import { tryParseJson } from '../../support/try-parse-json.js';
import { isObject, type JsonObject } from '../../support/values.js';
import { cannotWrite, writeFiles } from '../../support/write-files.js';
import type { Flow } from '../flow.js';
import { folderNameOf, stemOf } from '../locations.js';
import type { RunNotes } from '../run-notes.js';
import { prepareWorkFolder, workFolder } from '../work-folder.js';
import type { Earlier } from './earlier.js';
import type { Target } from './existing.js';

/** A later line about the same thing replaces an earlier one. */
export type JournalLine =
  | { params: JsonObject; answers?: Record<string, JsonObject>; model?: string | undefined }
  | { notes: RunNotes }
  | { step: string; sending: string; finished?: boolean }
  | { ended: true }
  | { step: string; entries: Entry[]; cassette?: Cassette; mocked?: boolean };

/** What a recording that was interrupted, or not saved, had got. */
export interface Draft extends Earlier {
  /** From `--answer`, whether or not the run got that far. */
  answers?: Record<string, JsonObject>;
  /** By step: the writes of a run that was cut short. One that is not `finished` may or may not have arrived. */
  writes: Map<string, { sending: string; finished?: boolean }>;
  lines: JournalLine[];
}

export function readDraft(flow: Flow, target: Target, expectedEnding: string | undefined): Draft | undefined {
  const file = journalFile(flow, target);
  if (!existsSync(file)) return undefined;
  // The last line is torn if the process was killed while writing it.
  const lines = readFileSync(file, 'utf8').split('\n').map(tryParseJson).filter(isJournalLine);
  return draftOf(lines, expectedEnding);
}

export function draftOf(lines: readonly JournalLine[], expectedEnding: string | undefined): Draft {
  const draft: Draft = { params: {}, notes: {}, steps: new Map(), writes: new Map(), lines: [...lines] };
  const wantsFailures = expectedEnding !== undefined && expectedEnding !== 'completed';
  for (const line of lines) {
    if ('params' in line) Object.assign(draft, line);
    else if ('notes' in line) draft.notes = line.notes;
    else if ('sending' in line) draft.writes.set(line.step, line);
    else if ('ended' in line) draft.writes.clear();
    else {
      const { step, entries, cassette, mocked = false } = line;
      const write = draft.writes.get(step);
      if (write) draft.writes.set(step, { ...write, finished: true });
      draft.steps.set(step, {
        entries,
        cassette,
        mocked,
        trusted: wantsFailures || entries.at(-1)?.status !== 'error',
      });
    }
  }
  return draft;
}

/** Notes a recording's progress on disk as it goes, so that nothing paid for or posted has to be repeated. */
export class Journal {
  readonly #file: string;
  readonly #secrets: Secrets;
  #lines: JournalLine[];
  /** How many secrets were known when the file was last written whole. */
  #cleanedFor = -1;

  constructor(flow: Flow, target: Target, secrets: Secrets, kept: readonly JournalLine[]) {
    prepareWorkFolder(flow.root);
    this.#file = journalFile(flow, target);
    this.#secrets = secrets;
    this.#lines = [...kept];
  }

  get lines(): readonly JournalLine[] {
    return this.#lines;
  }

  add(...lines: JournalLine[]): void {
    const added = lines.flatMap((line) => this.#withoutFragments(line));
    this.#lines.push(...added);
    if (this.#cleanedFor === this.#secrets.count) {
      this.#append(
        textOf(added),
        lines.some((line) => 'sending' in line),
      );
      return;
    }
    // A value in an earlier line may only now have turned out to be a secret.
    this.#lines = this.#lines.map((line) => this.#secrets.cleanValue(line));
    writeFiles([{ file: this.#file, content: textOf(this.#lines) }]);
    this.#cleanedFor = this.#secrets.count;
  }

  remove(): void {
    rmSync(this.#file, { force: true });
  }

  /** Of a step that holds a piece of a secret, only the fact that it ended is kept. */
  #withoutFragments(line: JournalLine): JournalLine[] {
    if (this.#secrets.findFragments(JSON.stringify(line)).length === 0) return [line];
    if ('sending' in line) return [{ step: line.step, sending: 'a request' }];
    return 'entries' in line ? [{ step: line.step, entries: [] }] : [];
  }

  #append(text: string, mustReachDisk: boolean): void {
    try {
      appendFileSync(this.#file, text, { flush: mustReachDisk });
    } catch (cause) {
      throw cannotWrite(this.#file, cause);
    }
  }
}

export function journalFile(flow: Flow, { files }: Target): string {
  return join(workFolder(flow.root), folderNameOf(flow), `${stemOf(files.fixture)}.jsonl`);
}

function isJournalLine(line: unknown): line is JournalLine {
  return isObject(line) && ['params', 'notes', 'sending', 'entries', 'ended'].some((key) => key in line);
}

function textOf(lines: readonly JournalLine[]): string {
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}
