import { emptyCassette } from '../../cassette/cassette-file.js';
import type { Cassette } from '../../cassette/format.js';
import { type Problem, startReplay } from '../../cassette/player.js';
import type { ReplaySecrets } from '../../cassette/replay/replay-secrets.js';
import { checkParams } from '../../engine/check-params.js';
import type { RunRecord } from '../../engine/run-record.js';
import { isWorkflowError } from '../../engine/workflow-error.js';
import { fixtureOf } from '../../fixture/entries.js';
import type { TestFixture } from '../../fixture/format.js';
import { restoreRoot } from '../../support/portable-root.js';
import { type Flow, storedForms } from '../flow.js';
import { ObservedRun } from '../observed-run.js';
import { notesOf } from '../run-notes.js';
import { MockBook } from './mock-book.js';
import { type GivenCode, loadOfflineCode } from './offline-code.js';
import { NoAnswer, offlinePerformer } from './offline-performer.js';

/** A fixture and its cassette, in memory. */
export interface Recording {
  fixture: TestFixture;
  cassette: Cassette | undefined;
  cassetteFile?: string | undefined;
}

/** All that one offline run showed. Its text may still hold secrets, which `secrets` removes. */
export interface Replay {
  run: RunRecord;
  /** The run as a fixture. `clean` removes secrets before anything is hashed. */
  observe(clean?: <T>(value: T) => T): TestFixture;
  secrets: ReplaySecrets;
  problems: Problem[];
  /** Why the run stayed open. */
  stopped?: { message: string; step?: string; detail?: string } | undefined;
  stepErrors: Map<string, string>;
  unanswered: Map<string, string>;
  mocks: MockBook;
}

/** Runs a flow offline on a recording. It throws only when the run cannot start. */
export async function replayRun(flow: Flow, recording: Recording, given: GivenCode = {}): Promise<Replay> {
  const { fixture, cassette } = recording;
  const params = restoreRoot(fixture.params, flow.root);
  checkParams(flow.definition, params);

  const player = await startReplay(cassette ?? emptyCassette(), {
    ...flow.config,
    root: flow.root,
    environment: given.environment,
    file: recording.cassetteFile,
    allowLoopback: cassette === undefined,
  });
  const { secrets } = player;
  const observed = new ObservedRun(flow);
  const mocks = new MockBook(fixture);
  const stepErrors = new Map<string, string>();
  const unanswered = new Map<string, string>();
  let stopped: Replay['stopped'];
  let problems: Problem[];
  try {
    const code = await player.run({ step: 'run' }, () => loadOfflineCode(flow, fixture, cassette, secrets, given));
    const parts = { flow, fixture, notes: notesOf(cassette), player, code, mocks, log: observed.log, unanswered };
    const stepEnded = (step: string, error: { message: string } | undefined): void => {
      if (error) stepErrors.set(step, error.message);
      else stepErrors.delete(step);
    };
    stopped = await observed.drive(params, { ...offlinePerformer(parts), stepEnded }).then(stalledBy, stoppedBy);
  } finally {
    problems = await player.finish();
  }

  const run = await observed.record();
  const observe: Replay['observe'] = (clean) => {
    const expected = { final_state: run.run_phase, skipped_steps: run.skipped_steps };
    return fixtureOf({ ...fixture, expected }, observed.log.entries(run.evidence, storedForms(flow, clean)));
  };
  return { run, observe, secrets, problems, stopped, stepErrors, unanswered, mocks };
}

function stalledBy(message: string | undefined): Replay['stopped'] {
  return message === undefined ? undefined : { message };
}

function stoppedBy(error: unknown): Replay['stopped'] {
  if (error instanceof NoAnswer) return { message: error.message, step: error.step, detail: error.detail };
  if (isWorkflowError(error)) return { message: error.message };
  throw error;
}
