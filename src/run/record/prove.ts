import type { Cassette } from '../../cassette/format.js';
import type { Secrets } from '../../cassette/secrets/secrets.js';
import { type Entry, fixtureOf } from '../../fixture/entries.js';
import { FIXTURE_FORMAT, type TestFixture } from '../../fixture/format.js';
import type { Difference } from '../../report/model.js';
import { type Flow, handlerOf, isAlwaysMocked, serviceOf } from '../flow.js';
import { isTimeOutOf } from '../perform-in-scope.js';
import { observeWithoutSecrets } from '../replay/check-recording.js';
import { judgeRecorded } from '../replay/judge-recorded.js';
import { replayRun } from '../replay/replay-run.js';
import { withNotes } from '../run-notes.js';
import type { RecordingSession } from './live-pass.js';
import type { LiveRun } from './run-live.js';

const MOST_RULES = 10;

export interface Proof {
  /** Written from the offline run, so it is known to pass. */
  fixture: TestFixture;
  cassette: Cassette;
  /** How the offline run departs from the live one. */
  differences: Difference[];
}

/** The order of replies changes from one recording to the next, so it is kept only if the run does not replay without. */
export async function prove(session: RecordingSession, live: LiveRun): Promise<Proof> {
  const proof = await replayOffline(session, live);
  if (proof.differences.length === 0) return proof;
  const cassette = live.inReplyOrder();
  return cassette.calls.some(({ turn }) => turn !== undefined) ? replayOffline(session, { ...live, cassette }) : proof;
}

/** Replays a live run as a machine without its secrets would. */
async function replayOffline({ plan, secrets, forms }: RecordingSession, live: LiveRun): Promise<Proof> {
  const { flow, target } = plan;
  const services = servicesWithCalls(flow, live.cassette);
  // A service that runs for real in replay still has the mock answer those of its steps that made no call.
  const entries = live.entries.map((entry): Entry => {
    const needsMark = live.mockedSteps.has(entry.step_id) && services.includes(entry.call?.service ?? '');
    return needsMark && entry.reply ? { ...entry, reply: { ...entry.reply, reused: true } } : entry;
  });
  const recorded = fixtureOf(
    {
      format: FIXTURE_FORMAT,
      name: target.name,
      params: forms.portable(plan.params),
      cassette: { file: '', services },
      expected: { final_state: live.run.run_phase, skipped_steps: live.run.skipped_steps },
    },
    entries,
  );
  const cassette = withNotes(live.cassette, forms.portable(live.notes), entries);

  const replay = await replayRun(flow, { fixture: recorded, cassette }, { environment: {} });
  const offline = replay.observe((value) => secrets.cleanValue(value));
  const differences = judgeRecorded(flow, recorded, offline, replay, () => undefined);
  return { fixture: observeWithoutSecrets(replay), cassette, differences: withoutSecrets(differences, secrets) };
}

/** The config line that would cover the differences between the live run and its replay. */
export function adviceFor(flow: Flow, differences: readonly Difference[]): string {
  const refused = differences.find(({ kind }) => kind === 'error');
  const name = refused?.step && (serviceOf(flow, refused.step) ?? handlerOf(flow, refused.step));
  if (name)
    return `'${name}' uses something other than HTTP. To keep its results in the fixture instead, add --allow-writes to the next command, which runs it again, and this to realm-replay.yaml:\n  mock: [${JSON.stringify(name)}]`;
  if (differences.some(({ step, expected }) => isTimeOutOf(step, expected)))
    return "A step timed out live for a reason that a replay does not repeat. Raise its 'timeout_seconds'.";
  const paths = [...new Set(differences.flatMap(({ path }) => volatilePath(path) ?? []))].slice(0, MOST_RULES);
  const rules = paths.map((path) => `{ path: ${JSON.stringify(path)} }`).join(', ');
  return `If such a value changes on every run and means nothing, add this to realm-replay.yaml:\n  volatile: [${rules || "{ pattern: '<a regular expression for the value>' }"}]`;
}

/** Without its indexes, a path covers every item of a list. */
function volatilePath(path: string | undefined): string | undefined {
  const unindexed = path?.replaceAll(/\[\d+\]/g, '') ?? '';
  return /^(?:output|body|query|(?:reply|result)\.data|(?:call|handler)\.params)\.(.+)/.exec(unindexed)?.[1];
}

function servicesWithCalls(flow: Flow, { calls }: Cassette): string[] {
  const steps = calls.flatMap(({ step, transcript }) =>
    step === undefined || transcript || isAlwaysMocked(flow, step) ? [] : step,
  );
  return [...new Set(steps.flatMap((step) => serviceOf(flow, step) ?? []))].sort();
}

function withoutSecrets(differences: Difference[], secrets: Secrets): Difference[] {
  return secrets.cleanValue(differences).map(({ stale, ...difference }) => difference);
}
