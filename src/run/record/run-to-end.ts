import { standInsIn } from '../../cassette/secrets/stand-ins.js';
import { UserError } from '../../support/user-error.js';
import type { RunNotes } from '../run-notes.js';
import type { Earlier } from './earlier.js';
import { draftOf } from './journal.js';
import { CredentialNeeded, type RecordingSession } from './live-pass.js';
import { reusesSteps } from './options.js';
import { type LiveRun, runLive } from './run-live.js';

/**
 * Runs the workflow to its end. A reused step hands on stand-ins for the credentials that it once obtained, so when a
 * live step needs one, the run starts over with that step live, and reuses all else that it has done so far.
 */
export async function runToEnd(session: RecordingSession, onLoaded: () => void): Promise<LiveRun> {
  const { plan, journal, host } = session;
  let recordings: readonly Earlier[] = reusesSteps(plan.options) ? plan.earlier : [];
  const mustBeLive = new Set<string>();
  // Reused steps saw the earlier run's id and time, so the live ones must too.
  const { id, time } = recordings.find(({ notes }) => notes.id ?? notes.time)?.notes ?? {};
  const baseUrl = plan.model && 'baseUrl' in plan.model ? plan.model.baseUrl : undefined;
  const notes: RunNotes = { id, time, base_url: baseUrl === plan.flow.config.baseUrl ? undefined : baseUrl };
  for (;;) {
    try {
      return await runLive(session, notes, (step) => (mustBeLive.has(step) ? [] : recordings), onLoaded);
    } catch (error) {
      if (!(error instanceof CredentialNeeded)) throw error;
      const soFar = draftOf(journal.lines, 'failed');
      const origin = originOf(error.standIn, soFar, mustBeLive);
      if (origin === undefined) {
        throw new UserError(`${error.message} Nothing was sent.`, {
          fix: 'Give the real value again with --params or --answer, or record without --changed, --from and --reuse-writes.',
        });
      }
      host.progress?.warn(`'${error.step}' needs a credential that '${origin}' obtained, so that step runs again.`);
      mustBeLive.add(origin).add(error.step);
      recordings = [soFar, ...recordings];
    }
  }
}

/** The first step, of those not yet made live, in which a stand-in appears. */
function originOf(standIn: string, { steps }: Earlier, live: ReadonlySet<string>): string | undefined {
  for (const [step, { entries, cassette }] of steps) {
    const received = [
      entries.map(({ reply, result, answer, output }) => [reply, result, answer, output]),
      cassette?.calls.map(({ response }) => response),
    ];
    if (!live.has(step) && standInsIn(JSON.stringify(received)).includes(standIn)) return step;
  }
  return undefined;
}
