import type { TestFixture } from '../../fixture/format.js';
import type { LineOf } from '../../fixture/lines.js';
import type { Difference } from '../../report/model.js';
import type { Flow } from '../flow.js';
import { judgeHandWritten } from './judge-hand-written.js';
import { judgeRecorded } from './judge-recorded.js';
import type { GivenCode } from './offline-code.js';
import { type Recording, type Replay, replayRun } from './replay-run.js';

export interface Verdict {
  /** None when the fixture passes. They hold no secret. */
  differences: Difference[];
  observed: TestFixture;
  replay: Replay;
}

/** Replays a recording and compares the run with what its fixture expects. */
export async function checkRecording(
  flow: Flow,
  recording: Recording,
  lineOf: LineOf = () => undefined,
  given: GivenCode = {},
): Promise<Verdict> {
  const { fixture } = recording;
  const replay = await replayRun(flow, recording, given);
  const judge = fixture.format === undefined ? judgeHandWritten : judgeRecorded;

  // The run is compared as it is first, so that a secret which is set only on this machine cannot fail it.
  const raw = replay.observe();
  if (judge(flow, fixture, raw, replay, () => undefined).length === 0)
    return { differences: [], observed: raw, replay };

  const observed = observeWithoutSecrets(replay, raw);
  const differences = judge(flow, fixture, observed, replay, lineOf);
  return { differences: replay.secrets.known.cleanToShow(differences), observed, replay };
}

/** The run as a fixture that is safe to show, even where the workflow or its code spells out a credential. */
export function observeWithoutSecrets(
  { secrets: { known: secrets }, observe }: Replay,
  raw: TestFixture = observe(),
): TestFixture {
  for (const { step_id, call, handler, config, output, prompt, profile } of raw.expected.evidence ?? []) {
    for (const value of [call?.params, handler?.params, config, output, prompt, profile])
      secrets.learnValue(value, step_id);
  }
  return observe((value) => secrets.cleanValue(value));
}
