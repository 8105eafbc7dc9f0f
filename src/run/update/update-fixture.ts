import type { FixtureFile } from '../../fixture/read-fixture.js';
import type { Difference, FixtureReport } from '../../report/model.js';
import { groupBy } from '../../support/group-by.js';
import { readText } from '../../support/read-text.js';
import type { Flow } from '../flow.js';
import { fragmentIn } from '../fragment-in-files.js';
import { recordCommand } from '../next-command.js';
import { writableCassetteOf } from '../read-recording.js';
import { recordingTexts } from '../recording-texts.js';
import { checkRecording } from '../replay/check-recording.js';
import type { ReplayedFixture } from '../replay/replay-fixture.js';
import { saveTogether } from '../save-together.js';
import { unsharedFiles } from '../unshared-files.js';
import { acceptChanges, type ChangeOwner } from './accept-changes.js';
import { isAcceptable } from './follow-renames.js';

export type Decision = 'accept' | 'reject' | 'skip';

/** Decides on one change: all that differs in one step of a fixture. */
export type Reviewer = (fixture: FixtureReport, change: Difference[]) => Promise<Decision>;

/** Accepts a failed fixture's changes offline: all of them, or those that the reviewer accepts. */
export async function updateFixture(
  flow: Flow,
  source: FixtureFile,
  { report, observed, renamed }: ReplayedFixture,
  reviewer: Reviewer = async () => 'accept',
): Promise<FixtureReport> {
  const refuse = (reason: string, more: Partial<FixtureReport> = {}): FixtureReport => ({
    ...report,
    error: `Not updated: ${reason}`,
    ...more,
  });
  if (!observed) return report;
  if (!renamed) return refuse(`a hand-written fixture is edited by hand. ${report.error}`);

  const { recording, verdict, renames } = renamed;
  const next = recordCommand(flow, report.name, '--changed');
  if (!isAcceptable(verdict.differences)) {
    return refuse('a changed prompt or request makes its recorded answer stale, so it needs a new recording.', {
      differences: verdict.differences,
      next,
    });
  }
  const renamings = renames.map(
    ([from, to]): Difference => ({ kind: 'path', step: to, message: `The step was renamed from '${from}'.` }),
  );
  // The other changes are stated in the new names, so they cannot be taken without the renames.
  if (renamings.length > 0 && (await reviewer(report, renamings)) !== 'accept') return report;

  const decisions = new Map<ChangeOwner, Decision>();
  for (const [owner, change] of groupBy(verdict.differences, ({ step }) => step)) {
    decisions.set(owner, await reviewer(report, change));
  }
  const declined = new Set([...decisions.keys()].filter((owner) => decisions.get(owner) !== 'accept'));
  const left = verdict.differences.filter(({ step }) => declined.has(step));
  const stillFailing: FixtureReport = {
    ...report,
    error: tallyOf([...decisions.values()]),
    differences: left,
    next: undefined,
  };
  if (renamings.length === 0 && declined.size > 0 && declined.size === decisions.size) return stillFailing;

  const updated = acceptChanges(flow, recording, verdict, declined);
  const unsteady = declined.size > 0 ? [] : (await checkRecording(flow, updated)).differences;
  if (unsteady.length > 0) {
    return refuse(
      "two replays differ from each other. Cover the changing value with 'volatile' in realm-replay.yaml.",
      { differences: unsteady, next: undefined },
    );
  }
  const cassetteFile = writableCassetteOf(flow, source);
  if (updated.cassette && cassetteFile === undefined) return refuse('its cassette lies outside the project.', { next });
  const fixture = source.file;
  const files = cassetteFile
    ? unsharedFiles(flow, { fixture, cassette: cassetteFile })
    : { fixture, cassette: undefined };
  const texts = recordingTexts(flow, files, updated, readText(source.file));
  const fragment = fragmentIn(texts, verdict.replay.secrets.known);
  if (fragment) return refuse(fragment.message, { next: undefined });
  saveTogether(flow.root, texts);
  if (left.length > 0) return stillFailing;
  const { error, next: _, ...context } = report;
  return { ...context, status: 'updated', differences: [...renamings, ...verdict.differences] };
}

function tallyOf(decisions: readonly Decision[]): string {
  const count = (wanted: Decision): number => decisions.filter((decision) => decision === wanted).length;
  const tally = `${count('accept')} accepted, ${count('reject')} rejected, ${count('skip')} skipped.`;
  return count('reject') > 0 ? `${tally} Undo what was rejected in the workflow or its code.` : tally;
}
