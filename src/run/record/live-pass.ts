import type { Recorder } from '../../cassette/recorder.js';
import type { Secrets } from '../../cassette/secrets/secrets.js';
import type { StoredForms } from '../flow.js';
import type { RunLog } from '../run-log.js';
import type { RunNotes } from '../run-notes.js';
import type { Earlier, EarlierStep } from './earlier.js';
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
  /** The earlier steps that are not to be tried or reused. */
  ruledOut: Set<EarlierStep>;
}

/** One pass through the workflow. There is another only when reusing or trying a step got in a live one's way. */
export interface LivePass extends RecordingSession {
  recorder: Recorder;
  log: RunLog;
  notes: RunNotes;
  /** The recordings from which this step may be taken, if it still matches. */
  reusable(step: string): readonly Earlier[];
  /** The service steps that a mock answered. */
  mockedSteps: Set<string>;
  /** The stand-ins that reused steps got in place of credentials. */
  handedOn: Set<string>;
}

/** A trial failed part of the way, and may have left a recorded reply, such as a token, in a module's variable. */
export class SpoiltByTrial extends Error {}
