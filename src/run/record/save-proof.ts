import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Secrets, standInsIn } from '../../cassette/secrets/secrets.js';
import { byImportance, compareFixtures } from '../../fixture/compare-fixtures.js';
import type { TestFixture } from '../../fixture/format.js';
import { cassetteDifferences } from '../../report/cassette-differences.js';
import type { Difference, FixtureReport } from '../../report/model.js';
import { compareValues } from '../../support/compare-values.js';
import { readText } from '../../support/read-text.js';
import { UserError } from '../../support/user-error.js';
import { reportContext } from '../fixture-report.js';
import { storedForms } from '../flow.js';
import { fragmentIn } from '../fragment-in-files.js';
import { recordingTexts } from '../recording-texts.js';
import { checkRecording } from '../replay/check-recording.js';
import { saveTogether } from '../save-together.js';
import { unsharedFiles } from '../unshared-files.js';
import type { RecordingSession } from './live-pass.js';
import { holdsSecrets } from './newly-secret.js';
import type { Plan } from './plan.js';
import type { Proof } from './prove.js';

export type Outcome = Omit<FixtureReport, 'name' | 'workflow' | 'file'>;

/** Writes a proven recording, unless the one that is there behaves the same. */
export async function saveProof({ plan, secrets }: RecordingSession, proof: Proof): Promise<Outcome> {
  const { flow, target } = plan;
  const { fixture, cassette } = proof;
  const differences = changesSince(plan, proof);
  if (differences?.length === 0 && (await mayBeKept(plan, secrets))) return { status: 'unchanged', differences };

  const replaced = existsSync(target.files.fixture) ? readText(target.files.fixture) : undefined;
  const texts = recordingTexts(flow, unsharedFiles(flow, target.files), proof, replaced);
  refuseSpelledOut(fixture, secrets);
  const fragment = fragmentIn(texts, secrets);
  if (fragment) throw fragment;
  saveTogether(flow.root, texts);
  const before = differences && target.existing?.fixture;
  return { status: 'recorded', differences: differences ?? [], ...reportContext(flow, before, fixture, cassette) };
}

/** Nothing where there was no whole recording before. */
function changesSince({ flow, target: { existing } }: Plan, { fixture, cassette }: Proof): Difference[] | undefined {
  if (existing?.fixture.format === undefined || !existing.cassette) return undefined;
  const inFixture = compareFixtures(existing.fixture, fixture, {
    areBothRecorded: true,
    mask: storedForms(flow).masked,
  });
  return byImportance([...inFixture, ...cassetteDifferences(existing.cassette, cassette, inFixture, flow.config)]);
}

/** The old files are kept only if they are clean and still replay, which a changed setting or a hand edit can prevent. */
async function mayBeKept({ flow, target: { existing, files } }: Plan, secrets: Secrets): Promise<boolean> {
  const named = existing?.fixture.workflow;
  if (!existing || named === undefined || resolve(dirname(files.fixture), named) !== flow.file) return false;
  if (holdsSecrets(flow, existing, secrets)) return false;
  return (await checkRecording(flow, existing, undefined, { environment: {} })).differences.length === 0;
}

/** Replay runs without the secrets, so it could not hide one that the workflow or its code brings in by itself. */
function refuseSpelledOut(fixture: TestFixture, secrets: Secrets): void {
  const [change] = compareValues(fixture, secrets.cleanValue(fixture));
  if (!change) return;
  const [name = 'a secret'] = standInsIn(JSON.stringify([change.after ?? change.path]));
  throw new UserError(
    `The workflow or its code spells out the value of ${name}, which would reach the fixture at ${change.path}.`,
    {
      fix: 'Read it from the environment or from ${secret:NAME}. If it is only a dummy key, choose one that appears nowhere else.',
    },
  );
}
