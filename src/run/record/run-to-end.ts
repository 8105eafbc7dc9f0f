import { UserError } from '../../support/user-error.js';
import type { RunNotes } from '../run-notes.js';
import { CredentialNeeded, originOf } from './credentials.js';
import { type Earlier, versionsOf } from './earlier.js';
import { draftOf } from './journal.js';
import { type RecordingSession, SpoiltByTrial } from './live-pass.js';
import { stepsToRedact } from './newly-secret.js';
import { reusesSteps } from './options.js';
import { type LiveRun, runLive } from './run-live.js';

/**
 * Runs the workflow to its end. A reused step hands on stand-ins for the credentials that it once obtained, so when a
 * live step needs one, the run starts over with that step live, and reuses all else that it has done so far.
 */
export async function runToEnd(session: RecordingSession, onLoaded: () => void): Promise<LiveRun> {
  const { plan, journal, host, secrets, ruledOut } = session;
  let recordings: readonly Earlier[] = reusesSteps(plan.options) ? plan.earlier : [];
  for (const version of stepsToRedact(plan)) ruledOut.add(version);
  const mustBeLive = new Set<string>();
  // Reused steps saw the earlier run's id and time, so the live ones must too.
  const { id, time } = recordings.find(({ notes }) => notes.id ?? notes.time)?.notes ?? {};
  const baseUrl = plan.model && 'baseUrl' in plan.model ? plan.model.baseUrl : undefined;
  const notes: RunNotes = { id, time, base_url: baseUrl === plan.flow.config.baseUrl ? undefined : baseUrl };
  const linesBefore = journal.lines.length;
  for (;;) {
    const ruledOutBefore = ruledOut.size;
    try {
      return await runLive(session, notes, (step) => (mustBeLive.has(step) ? [] : recordings), onLoaded);
    } catch (error) {
      if (!(error instanceof CredentialNeeded || error instanceof SpoiltByTrial)) throw error;
      const soFar = draftOf(journal.lines.slice(linesBefore), 'failed');
      recordings = [soFar, ...recordings];
      if (error instanceof SpoiltByTrial) continue;

      const origin = originOf(error.standIn, soFar, mustBeLive);
      // With no origin, the stand-in may be one that a failed trial left behind, and that trial is not made again.
      if (origin === undefined && ruledOut.size === ruledOutBefore) {
        throw new UserError(`${error.message} Nothing was sent.`, {
          fix: 'Give the real value again with --params or --answer, or record without --changed, --from and --reuse-writes.',
        });
      }
      refuseSecondWrite(error, [error.step, origin], session);
      if (origin === undefined) continue;
      host.progress?.warn(`'${error.step}' needs a credential that '${origin}' obtained, so that step runs again.`);
      mustBeLive.add(origin);
      secrets.release(JSON.stringify(soFar.steps.get(origin)));
      for (const version of versionsOf(origin, plan.earlier)) ruledOut.add(version);
    }
  }
}

function refuseSecondWrite(need: CredentialNeeded, steps: (string | undefined)[], { writes }: RecordingSession): void {
  const step = steps.find((name) => name !== undefined && writes.hasSent(name));
  if (step === undefined) return;
  throw new UserError(`${need.message} To get it, '${step}' would have to send its write a second time.`, {
    fix: 'Record without --changed, --from and --reuse-writes.',
  });
}
