import type { Cassette } from '../../cassette/format.js';
import { startReplay } from '../../cassette/player.js';
import type { Secrets } from '../../cassette/secrets/secrets.js';
import type { ServiceCall, StepCall, StepWorker } from '../../engine/driver.js';
import { ASKED_FIELDS, maskedField } from '../../fixture/compare-entries.js';
import type { Entry } from '../../fixture/entries.js';
import { compareValues } from '../../support/compare-values.js';
import { jsonCopy } from '../../support/json-copy.js';
import { restoreRoot } from '../../support/portable-root.js';
import type { MockReply } from '../../testing/mock-replies.js';
import { partOf } from '../cassette-parts.js';
import { type Flow, isAlwaysMocked, type StoredForms } from '../flow.js';
import { enact, TIMED_OUT } from '../outcomes.js';
import { hasTimedOut, performInScope } from '../perform-in-scope.js';
import { askedOfCode, storedDetails } from '../run-log.js';
import { type Earlier, type EarlierStep, versionsOf } from './earlier.js';

/** An attempt that needs no live call. */
export interface Reused {
  outcome(): Promise<unknown>;
  /** The calls that the attempt made again, offline. Absent where a mock answered it. */
  calls?: Cassette;
}

export interface ReuseParts {
  flow: Flow;
  worker: StepWorker;
  secrets: Secrets;
  forms: StoredForms;
  recordings: readonly Earlier[];
  /** Versions that are not tried. One is added when its trial fails after the code has seen a recorded reply. */
  ruledOut: Set<EarlierStep>;
}

/** Finds an earlier recording of this attempt that still matches it. */
export async function reuseAttempt(call: StepCall, parts: ReuseParts): Promise<Reused | undefined> {
  for (const version of versionsOf(call.step, parts.recordings)) {
    const entry = version.entries[call.attempt - 1];
    if (!entry || parts.ruledOut.has(version)) continue;
    const isMock =
      isAlwaysMocked(parts.flow, call.step) || (call.kind === 'service' ? version.mocked : entry.result !== undefined);
    const reused = isMock ? fromMock(call, entry, version, parts) : await fromCassette(call, entry, version, parts);
    if (reused) return reused;
  }
  return undefined;
}

/** The reply that this write got last time: in this attempt, even if it failed, or else wherever the operation succeeded. */
export function formerReply(call: ServiceCall, { flow, recordings }: ReuseParts): MockReply | undefined {
  const everyStep = recordings.flatMap(({ steps }) => [...steps.values()]);
  const versions = versionsOf(call.step, recordings);
  const entry = [
    ...versions.flatMap(({ entries, trusted }) => (trusted && entries[call.attempt - 1]) || []),
    ...[...versions, ...everyStep].flatMap(({ entries }) => entries).filter(({ status }) => status === 'success'),
  ].find(
    ({ call: former }) =>
      former?.service === call.service && former.method === call.method && former.operation === call.operation,
  );
  return entry?.reply && { ...restoreRoot(jsonCopy(entry.reply), flow.root), reused: true };
}

export function wasAskedTheSame(entry: Entry, asked: Partial<Entry>, forms: StoredForms): boolean {
  const now = storedDetails(asked, forms);
  return ASKED_FIELDS.every(
    (field) =>
      compareValues(maskedField(entry, field, forms.masked), maskedField(now, field, forms.masked)).length === 0,
  );
}

function fromMock(
  call: StepCall,
  entry: Entry,
  { trusted }: EarlierStep,
  { flow, forms }: ReuseParts,
): Reused | undefined {
  const outcome = entry.reply ?? entry.result;
  if (!outcome || !trusted || !wasAskedTheSame(entry, askedOfCode(call), forms)) return undefined;
  return { outcome: () => enact(restoreRoot(jsonCopy(outcome), flow.root), call) };
}

/** Only running the code shows whether it still makes the recorded calls. */
async function fromCassette(
  call: StepCall,
  entry: Entry,
  version: EarlierStep,
  parts: ReuseParts,
): Promise<Reused | undefined> {
  if (!version.cassette) return undefined;
  const { flow, worker, secrets } = parts;
  const calls = partOf(version.cassette, call.step, call.attempt);
  // The code keeps the real environment: a client that it builds now may have to make a live call later.
  const player = await startReplay({ ...calls, env: undefined }, { ...flow.config, root: flow.root, known: secrets });
  // A trial that runs out of recorded time leaves the attempt its real time.
  const trial = new AbortController();
  const expire = (): void => trial.abort();
  call.signal.addEventListener('abort', expire);
  const timedOut = new Promise<false>((resolve) => trial.signal.addEventListener('abort', () => resolve(false)));
  const attempt = Promise.resolve().then(() =>
    performInScope({ ...call, signal: trial.signal, expire }, worker, player, entry),
  );
  const succeeded = await Promise.race([
    attempt.then(
      () => true,
      () => false,
    ),
    timedOut,
  ]);
  const ranOut = trial.signal.aborted && !call.signal.aborted;
  const problems = await player.finish();
  if (problems.length === 0 && (succeeded || version.trusted)) {
    if (!ranOut) return { outcome: () => attempt, calls };
    if (hasTimedOut(entry)) return { outcome: () => enact(TIMED_OUT, call), calls };
  }
  const unused = new Set(problems.flatMap(({ call }) => call ?? []));
  if (unused.size < calls.calls.length) parts.ruledOut.add(version);
  return undefined;
}
