import { existsSync } from 'node:fs';
import { isWorkflowError } from '../../engine/workflow-error.js';
import type { TestFixture } from '../../fixture/format.js';
import type { FixtureFile } from '../../fixture/read-fixture.js';
import type { Difference, FixtureReport } from '../../report/model.js';
import { displayPath } from '../../support/paths.js';
import { UserError } from '../../support/user-error.js';
import { reportContext, reportHead } from '../fixture-report.js';
import type { Flow } from '../flow.js';
import { readRecording, workflowFileOf } from '../read-recording.js';
import type { Renamed } from '../update/follow-renames.js';
import { checkRecording, type Verdict } from './check-recording.js';
import { wrongEnding } from './judge-hand-written.js';
import type { GivenCode } from './offline-code.js';
import type { Recording } from './replay-run.js';

export interface ReplayedFixture {
  report: FixtureReport;
  /** Absent when the fixture could not run. */
  observed?: TestFixture;
  /** For a recorded fixture that failed: how it stands once renamed steps are followed. */
  renamed?: Renamed;
}

/** Replays one fixture file. A fault in the fixture or its cassette fails that fixture alone. */
export async function replayFixture(flow: Flow, source: FixtureFile, given?: GivenCode): Promise<ReplayedFixture> {
  const { file, fixture, lineOf } = source;
  const started = process.uptime();
  const head = reportHead(flow.definition.id, fixture.name, file);
  const failure = (error: Error): ReplayedFixture => ({
    report: { ...head, status: 'failed', error: error.message, differences: [] },
  });

  let recording: Recording;
  try {
    recording = readRecording(flow, source);
  } catch (error) {
    if (error instanceof UserError) return failure(error);
    throw error;
  }
  let verdict: Verdict;
  try {
    verdict = await checkRecording(flow, recording, lineOf, given);
  } catch (error) {
    if (isWorkflowError(error) && error.code === 'VALIDATION_INPUT_SCHEMA') return failure(error);
    throw error;
  }

  const differences = [...verdict.differences, ...movedWorkflow(flow, source)];
  const durationMs = Math.round((process.uptime() - started) * 1000);
  const { observed } = verdict;
  if (differences.length === 0) return { report: { ...head, status: 'passed', differences, durationMs }, observed };

  const isRecorded = fixture.format !== undefined;
  const report: FixtureReport = {
    ...head,
    status: 'failed',
    error: summaryOf(differences[0] as Difference, isRecorded),
    differences,
    durationMs,
    ...reportContext(flow, isRecorded ? fixture : undefined, observed, recording.cassette),
  };
  if (!isRecorded) return { report, observed };

  // What looks stale may only belong to a step that was renamed.
  const [{ followRenames }, { adviceOn }] = await Promise.all([
    import('../update/follow-renames.js'),
    import('../update/advice.js'),
  ]);
  const renamed = await followRenames(flow, recording, { ...verdict, differences });
  return { report: { ...report, ...adviceOn(flow, renamed) }, observed, renamed };
}

function summaryOf(first: Difference, isRecorded: boolean): string {
  if (first.kind === 'ending') return wrongEnding(first);
  const namesItsStep = first.step === undefined || (!isRecorded && first.path === undefined);
  return namesItsStep ? first.message : `Step '${first.step}': ${first.message}`;
}

function movedWorkflow(flow: Flow, source: FixtureFile): Difference[] {
  const named = workflowFileOf(source);
  if (named === undefined || named === flow.file || existsSync(named) || !flow.project) return [];
  const message = `The fixture names the workflow ${displayPath(named)}, which does not exist; it ran on ${displayPath(flow.file)}.`;
  return [{ kind: 'params', message, line: source.lineOf(['workflow']) }];
}
