import { setTimeout as delay } from 'node:timers/promises';
import { type Cassette, isWrite } from '../../cassette/format.js';
import { startRecording } from '../../cassette/recorder.js';
import type { StepCall, StepWorker } from '../../engine/driver.js';
import { registryWorker } from '../../engine/registry-worker.js';
import type { RunRecord } from '../../engine/run-record.js';
import type { Entry } from '../../fixture/entries.js';
import { own } from '../../support/values.js';
import { handlerOf, isAlwaysMocked } from '../flow.js';
import { ObservedRun, type Performer } from '../observed-run.js';
import { freshIdentity, type RunNotes } from '../run-notes.js';
import { refuseMissingCode } from './check-inputs.js';
import { Checkpoints } from './checkpoints.js';
import { CredentialNeeded } from './credentials.js';
import type { Earlier } from './earlier.js';
import { Halt } from './halt.js';
import { answerLive } from './live-agents.js';
import { chooseLive } from './live-gates.js';
import type { LivePass, RecordingSession } from './live-pass.js';
import { prepareAttempt } from './live-steps.js';

/** A run that went to its end, without secrets. */
export interface LiveRun {
  run: RunRecord;
  /** Why the run stayed open, if it did. */
  stalled: string | undefined;
  entries: Entry[];
  cassette: Cassette;
  /** The same cassette, with the order in which overlapping calls were answered. */
  inReplyOrder(): Cassette;
  notes: RunNotes;
  mockedSteps: ReadonlySet<string>;
}

/** Drives the workflow once, with freshly loaded code. `onLoaded` is called when nothing is left that could fail to start. */
export async function runLive(
  session: RecordingSession,
  notes: RunNotes,
  reusable: (step: string) => readonly Earlier[],
  onLoaded: () => void,
): Promise<LiveRun> {
  const { plan, host, secrets, forms, usage, writes } = session;
  const { flow } = plan;
  const halt = new Halt(host.signal);
  const handedOn = new Set<string>();
  const recorder = await startRecording({
    ...flow.config,
    root: flow.root,
    known: secrets,
    handedOut: handedOn,
    beforeSend: ({ method, url, step = 'run' }) =>
      halt.guard(step, async () => {
        if (step !== 'run') usage.of(step).calls += 1;
        if (!isWrite(method)) return;
        const write = secrets.cleanToShow(`${method} ${url}`);
        if (step === 'run') await writes.clearAtLoad(write);
        else if (handlerOf(flow, step) !== undefined) await writes.clear(step, write);
      }),
  });
  const observed = new ObservedRun(flow);
  const pass: LivePass = {
    ...session,
    recorder,
    log: observed.log,
    notes,
    reusable,
    mockedSteps: new Set(),
    handedOn,
  };
  const checkpoints = new Checkpoints(pass, observed);

  let stalled: string | undefined;
  try {
    const secretValue = (name: string): string => plan.secretValues[name] as string;
    const { registry, warnings } = await halt.race(
      recorder.run({ step: 'run' }, () => flow.project.loadExtensions(secretValue)),
    );
    for (const warning of warnings) host.progress?.warn(secrets.cleanToShow(warning));
    const worker = registryWorker(flow.definition, registry);
    refuseMissingCode(flow, plan.certainSteps, worker);
    onLoaded();
    try {
      stalled = await halt.race(observed.drive(plan.params, livePerformer(pass, worker, halt, checkpoints)));
      halt.throwIfHalted();
    } finally {
      await checkpoints.save(halt.step);
    }
  } catch (error) {
    halt.stop(undefined, error);
    recorder.discard(error);
    throw error;
  }
  const cassette = await recorder.finish();
  const run = await observed.record();
  return {
    run,
    stalled,
    entries: observed.log.entries(run.evidence, forms),
    cassette,
    inReplyOrder: recorder.inReplyOrder,
    notes,
    mockedSteps: pass.mockedSteps,
  };
}

function livePerformer(pass: LivePass, worker: StepWorker, halt: Halt, checkpoints: Checkpoints): Performer {
  const { plan, notes, usage, secrets, recorder } = pass;
  /** Everything before is on disk before a step does anything that could be cut short. */
  const afterCheckpoint = <T>(step: string, work: () => Promise<T>): Promise<T> =>
    halt.guard(step, async () => {
      await checkpoints.save();
      return work();
    });
  const haltOnRefusedStandIn = (step: string): void => {
    const [refused] = recorder.refusedStandIns;
    if (refused) halt.stop(step, new CredentialNeeded(step, refused.standIn));
  };
  const perform = async (call: StepCall): Promise<unknown> => {
    const attempt = await afterCheckpoint(call.step, () => prepareAttempt(call, worker, pass));
    return attempt().finally(() => haltOnRefusedStandIn(call.step));
  };
  return {
    identity: freshIdentity(notes),
    sleep: (ms) => halt.race(delay(ms, undefined, { signal: halt.signal })),
    attemptMs: ({ step, attempt }, measured) => {
      const earlier = pass.reusable(step).map((recording) => own(recording.notes.attempt_ms, step)?.[attempt - 1]);
      const ms =
        (usage.of(step).how === 'reused' ? earlier.find((value) => value !== undefined) : undefined) ?? measured;
      const all = Object.assign(Array(attempt).fill(0), own(notes.attempt_ms, step), { [attempt - 1]: ms });
      notes.attempt_ms = { ...notes.attempt_ms, [step]: all };
      return ms;
    },
    mocksHandler: (step) => isAlwaysMocked(plan.flow, step),
    worker: { ...worker, perform },
    answerAgent: (question, submit) => afterCheckpoint(question.step, () => answerLive(question, submit, pass)),
    // The step's own work is done by now, and stays in the journal even if nobody answers.
    answerGate: (question) => afterCheckpoint('run', () => chooseLive(question, pass)),
    stepStarted: (step) => {
      halt.throwIfHalted();
      usage.started(step);
    },
    stepEnded: (step, error) => {
      if (!halt.signal.aborted) usage.ended(step, error && secrets.cleanToShow(error.message));
    },
  };
}
