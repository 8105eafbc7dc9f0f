import { ASKED_FIELDS } from '../../fixture/compare-entries.js';
import { byImportance, compareFixtures } from '../../fixture/compare-fixtures.js';
import { entriesOf } from '../../fixture/entries.js';
import type { TestFixture } from '../../fixture/format.js';
import type { LineOf } from '../../fixture/lines.js';
import type { Difference } from '../../report/model.js';
import { type Flow, storedForms } from '../flow.js';
import { countedProblems, differencesOfProblem } from './cassette-problems.js';
import type { Replay } from './replay-run.js';

const ANSWER_SECTIONS = ['agent_responses', 'refused_answers', 'gate_responses', 'handler_results'] as const;

/** Every way in which a replay departs from a recorded fixture, less what merely follows from an earlier one. */
export function judgeRecorded(
  flow: Flow,
  fixture: TestFixture,
  observed: TestFixture,
  replay: Replay,
  lineOf: LineOf,
): Difference[] {
  const ran = new Set(observed.expected.evidence?.map(({ step_id }) => step_id));
  const problems = countedProblems(flow, fixture, replay.problems, ran);
  const lineOfStep = (step: string | undefined): number | undefined => {
    const index = fixture.expected.evidence?.findIndex(({ step_id }) => step_id === step) ?? -1;
    return lineOf(index < 0 ? ['expected'] : ['expected', 'evidence', index]);
  };
  const causes: Difference[] = [
    ...problems.flatMap(differencesOfProblem),
    ...gapsIn(fixture, replay),
    ...unchosenGates(fixture, observed),
  ].map((cause) => ({
    ...cause,
    line: lineOfStep(cause.step),
  }));
  const compared = compareFixtures(fixture, observed, { mask: storedForms(flow).masked, lineOf });

  const blocking = causes.filter(({ kind, stale }) => stale || kind === 'error');
  if (blocking.length === 0)
    return byImportance([...compared, ...causes, ...unusedParts(fixture, observed, replay, lineOf)]);

  // A step that got no reply failed only for that reason, and the steps after it ran on its failure.
  const blocked = new Set(blocking.map(({ step }) => step));
  const downstream = stepsAfter(flow, blocked);
  const { completed_steps, failed_steps, skipped_steps } = replay.run;
  const settled = new Set([...completed_steps, ...failed_steps, ...skipped_steps]);
  const isOwnChange = ({ step, path }: Difference): boolean => {
    if (step === undefined || downstream.has(step)) return false;
    if (blocked.has(step)) return path === undefined ? ran.has(step) : isAsked(path);
    return settled.has(step) || !Object.hasOwn(flow.definition.steps, step);
  };
  const isCause = (cause: Difference): boolean =>
    blocked.has(cause.step)
      ? !downstream.has(cause.step ?? '') && (blocking.includes(cause) || !cause.step)
      : isOwnChange(cause);
  return byImportance(withMissesFolded(compared.filter(isOwnChange), causes.filter(isCause)));
}

/** A service call that changed misses the cassette for that reason, so the change alone is shown, as stale. */
function withMissesFolded(changes: Difference[], causes: Difference[]): Difference[] {
  const isCall = ({ path }: Difference): boolean => path?.startsWith('call.') === true;
  const called = new Set(changes.filter(isCall).map(({ step }) => step));
  const isFolded = ({ step, stale }: Difference): boolean => stale === true && called.has(step);
  const missed = new Set(causes.filter(isFolded).map(({ step }) => step));
  return [
    ...changes.map((change) => (isCall(change) && missed.has(change.step) ? { ...change, stale: true } : change)),
    ...causes.filter((cause) => !isFolded(cause)),
  ];
}

function isAsked(path: string): boolean {
  return ASKED_FIELDS.some((field) => field === /^\w+/.exec(path)?.[0]);
}

/** Where the fixture had nothing to answer with, or the run could not go on. */
function gapsIn(fixture: TestFixture, { unanswered, stopped, run }: Replay): Difference[] {
  const gaps: Difference[] = [...unanswered].map(([step, message]) => ({
    kind: 'request',
    step,
    message,
    stale: true,
  }));
  if (stopped?.step !== undefined)
    gaps.push({ kind: 'answer', step: stopped.step, message: stopped.detail ?? '', stale: true });
  else if (stopped && run.run_phase !== fixture.expected.final_state)
    gaps.push({ kind: 'error', message: stopped.message });
  return gaps;
}

/** Accepting the default at a new gate would store an approval that nobody gave, and `record` would then act on it. */
function unchosenGates(fixture: TestFixture, observed: TestFixture): Difference[] {
  const known = new Set(fixture.expected.evidence?.flatMap(({ step_id, gate }) => (gate ? step_id : [])));
  return Object.keys(observed.gate_responses ?? {})
    .filter((step) => !known.has(step) && !Object.hasOwn(fixture.gate_responses ?? {}, step))
    .map((step) => ({
      kind: 'gate',
      step,
      message: `Nobody has chosen at this gate yet. Record it with --gate ${step}=<choice>, or add your choice under 'gate_responses'.`,
      stale: true,
    }));
}

function stepsAfter({ definition }: Flow, steps: ReadonlySet<string | undefined>): Set<string> {
  const dependents = new Map<string, string[]>();
  for (const [name, step] of Object.entries(definition.steps)) {
    const sources =
      step.execution === 'finalizer'
        ? [...steps].filter((other) => other !== name && definition.steps[other ?? '']?.execution !== 'finalizer')
        : step.depends_on;
    for (const source of sources ?? []) dependents.set(source ?? '', [...(dependents.get(source ?? '') ?? []), name]);
  }
  const after = new Set([...steps].flatMap((step) => dependents.get(step ?? '') ?? []));
  for (const step of after) for (const next of dependents.get(step) ?? []) after.add(next);
  return after;
}

/** What a person added to the fixture and the run never used. */
function unusedParts(fixture: TestFixture, observed: TestFixture, replay: Replay, lineOf: LineOf): Difference[] {
  const [recorded, ran] = [fixture, observed].map(
    ({ expected }) => new Set(expected.evidence?.map(({ step_id }) => step_id)),
  );
  const isUnused = (section: (typeof ANSWER_SECTIONS)[number], step: string): boolean =>
    !Object.hasOwn(observed[section] ?? {}, step) && (ran?.has(step) === true || !recorded?.has(step));
  const used = new Set([fixture, observed].flatMap((run) => entriesOf(run).map(({ call }) => call?.service)));
  const places = [
    ...(fixture.cassette?.services ?? [])
      .filter((name) => !used.has(name))
      .map((name) => ['cassette', 'services', name]),
    ...Object.keys(fixture.agent_errors ?? {})
      .filter((step) => !Object.hasOwn(observed.agent_responses, step) && !replay.run.failed_steps.includes(step))
      .map((step) => ['agent_errors', step]),
    ...replay.mocks.unused().map((place) => ['mocks', ...place]),
    ...ANSWER_SECTIONS.flatMap((section) =>
      Object.keys(fixture[section] ?? {})
        .filter((step) => isUnused(section, step))
        .map((step) => [section, step]),
    ),
  ];
  return places.map((place) => ({
    kind: 'output',
    message: `The run never uses '${place.join('.')}'.`,
    line: lineOf(place),
  }));
}
