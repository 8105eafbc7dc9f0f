import type { Recorder } from '../../cassette/recorder.js';
import type { Secrets } from '../../cassette/secrets/secrets.js';
import { standInsIn } from '../../cassette/secrets/stand-ins.js';
import type { StoredForms } from '../flow.js';
import type { RunLog } from '../run-log.js';
import type { RunNotes } from '../run-notes.js';
import type { Earlier } from './earlier.js';
import type { RecordHost } from './host.js';
import type { Journal } from './journal.js';
import type { Models } from './models.js';
import type { Plan } from './plan.js';
import type { UsageLog } from './usage-log.js';
import type { WriteGuard } from './write-guard.js';

/** What lasts for the whole of one fixture's recording. */
export interface RecordingSession {
  plan: Plan;
  host: RecordHost;
  secrets: Secrets;
  forms: StoredForms;
  journal: Journal;
  writes: WriteGuard;
  models: Models;
  usage: UsageLog;
}

/** One pass through the workflow. There is another only when a reused step turns out to be needed live. */
export interface LivePass extends RecordingSession {
  recorder: Recorder;
  log: RunLog;
  notes: RunNotes;
  /** The recordings from which this step may be taken, if it still matches. */
  reusable(step: string): readonly Earlier[];
  /** The service steps that a mock answered. */
  mockedSteps: Set<string>;
}

/** A live step was about to send a stand-in that a reused step handed it. */
export class CredentialNeeded extends Error {
  readonly step: string;
  readonly standIn: string;

  constructor(step: string, standIn: string) {
    super(`Step '${step}' needs the secret behind ${standIn}, which no recording stores.`);
    this.step = step;
    this.standIn = standIn;
  }
}

export function refuseStandIns(step: string, value: unknown): void {
  const [standIn] = standInsIn(JSON.stringify(value));
  if (standIn !== undefined) throw new CredentialNeeded(step, standIn);
}
