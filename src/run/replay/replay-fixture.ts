import { existsSync } from 'node:fs';
import { isWorkflowError } from '../../engine/workflow-error.js';
import type { FixtureFile } from '../../fixture/read-fixture.js';
import type { Difference, FixtureReport } from '../../report/model.js';
import { displayPath } from '../../support/paths.js';
import { UserError } from '../../support/user-error.js';
import { reportContext, reportHead } from '../fixture-report.js';
import type { Flow } from '../flow.js';
import { recordCommand, updateCommand } from '../next-command.js';
import { readRecording, workflowFileOf } from '../read-recording.js';
import { checkRecording, type Verdict } from './check-recording.js';
import { wrongEnding } from './judge-hand-written.js';
import type { GivenCode } from './offline-code.js';
import type { Recording } from './replay-run.js';

export interface ReplayedFixture {
  report: FixtureReport;
  /** Absent when the fixture could not run. */
  checked?: { recording: Recording; verdict: Verdict };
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
  const checked = { recording, verdict: { ...verdict, differences } };
  if (differences.length === 0) return { report: { ...head, status: 'passed', differences, durationMs }, checked };

  const isRecorded = fixture.format !== undefined;
  const report: FixtureReport = {
    ...head,
    status: 'failed',
    error: summaryOf(differences[0] as Difference, isRecorded),
    differences,
    ...(isRecorded && { next: await nextCommand(flow, recording, checked.verdict) }),
    durationMs,
    ...reportContext(flow, isRecorded ? fixture : undefined, verdict.observed, recording.cassette),
  };
  return { report, checked };
}

/** Whether the fixture can take the new behaviour without a new recording. */
export function isAcceptable(differences: readonly Difference[]): boolean {
  return !differences.some(({ stale, kind }) => stale || kind === 'error');
}

/** The cheapest command that repairs the fixture: what looks stale may only belong to a step that was renamed. */
async function nextCommand(flow: Flow, recording: Recording, verdict: Verdict): Promise<string> {
  const { name } = recording.fixture;
  const { followRenames } = await import('../update/follow-renames.js');
  const { differences } = (await followRenames(flow, recording, verdict)).verdict;
  return isAcceptable(differences) ? updateCommand(flow, name) : recordCommand(flow, name, '--changed');
}

function summaryOf(first: Difference, isRecorded: boolean): string {
  if (first.kind === 'ending') return wrongEnding(first);
  const namesItsStep = first.step === undefined || (!isRecorded && first.path === undefined);
  return namesItsStep ? first.message : `Step '${first.step}': ${first.message}`;
}

function movedWorkflow(flow: Flow, source: FixtureFile): Difference[] {
  const named = workflowFileOf(source);
  if (named === undefined || existsSync(named) || !flow.project) return [];
  const message = `The fixture names the workflow ${displayPath(named)}, which does not exist; it ran on ${displayPath(flow.file)}.`;
  return [{ kind: 'params', message, line: source.lineOf(['workflow']) }];
}
