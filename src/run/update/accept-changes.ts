import type { Cassette, ScopeLabel } from '../../cassette/format.js';
import { type Entry, entriesByStep, entriesOf, fixtureOf } from '../../fixture/entries.js';
import type { TestFixture } from '../../fixture/format.js';
import { keepOnly } from '../cassette-parts.js';
import type { Flow } from '../flow.js';
import { countedProblems } from '../replay/cassette-problems.js';
import type { Verdict } from '../replay/check-recording.js';
import type { Recording } from '../replay/replay-run.js';
import { notesOf, withNotes } from '../run-notes.js';

/** A change belongs to a step, or, as `undefined`, to the run as a whole. */
export type ChangeOwner = string | undefined;

/** The recording as the replay saw it, except for the changes in `declined`, which stay as they were recorded. */
export function acceptChanges(
  flow: Flow,
  recording: Recording,
  verdict: Verdict,
  declined: ReadonlySet<ChangeOwner>,
): Recording {
  const { fixture, cassette } = recording;
  const { observed } = verdict;
  const entries = mergedEntries(entriesOf(fixture), entriesOf(observed), declined);
  const { skipped_steps: wasSkipped = [] } = fixture.expected;
  const { skipped_steps: isSkipped = [] } = observed.expected;
  const expected: TestFixture['expected'] = {
    final_state: (declined.has(undefined) ? fixture : observed).expected.final_state,
    skipped_steps: [
      ...isSkipped.filter((step) => !declined.has(step)),
      ...wasSkipped.filter((step) => declined.has(step)),
    ],
  };
  const used = new Set(entries.map(({ call }) => call?.service));
  const link = fixture.cassette && {
    ...fixture.cassette,
    services: fixture.cassette.services?.filter((service) => used.has(service)),
  };
  const asked = new Set(entries.flatMap(({ step_id, prompt }) => (prompt === undefined ? [] : step_id)));
  const agent_errors = Object.fromEntries(
    Object.entries(fixture.agent_errors ?? {}).filter(([step]) => asked.has(step)),
  );
  return {
    ...recording,
    fixture: fixtureOf({ ...fixture, cassette: link, agent_errors, expected }, entries),
    cassette:
      cassette && withNotes(withoutUnusedCalls(flow, cassette, verdict, entries, declined), notesOf(cassette), entries),
  };
}

function mergedEntries(recorded: Entry[], observed: Entry[], declined: ReadonlySet<ChangeOwner>): Entry[] {
  const [before, after] = [entriesByStep(recorded), entriesByStep(observed)];
  const order = [...after.keys()];
  for (const [position, step] of [...before.keys()].entries()) if (!after.has(step)) order.splice(position, 0, step);
  return order.flatMap((step) => {
    const source = after.get(step)?.[0]?.output_of;
    const staysAsItWas = declined.has(step) || (source !== undefined && declined.has(source) && before.has(step));
    return (staysAsItWas ? before : after).get(step) ?? [];
  });
}

function withoutUnusedCalls(
  flow: Flow,
  cassette: Cassette,
  { replay, observed }: Verdict,
  entries: Entry[],
  declined: ReadonlySet<ChangeOwner>,
): Cassette {
  const attempts = entriesByStep(entries);
  const problems = countedProblems(flow, observed, replay.problems, new Set(attempts.keys()));
  const unused = new Set<ScopeLabel | undefined>(
    problems
      .filter(({ kind, step }) => kind === 'unused' && !declined.has(step === 'run' ? undefined : step))
      .map(({ call }) => call),
  );
  const stillRuns = ({ step = 'run', attempt = 1 }: ScopeLabel): boolean =>
    step === 'run' || attempt <= (attempts.get(step)?.length ?? 0);
  return keepOnly(cassette, (label) => stillRuns(label) && !unused.has(label));
}
