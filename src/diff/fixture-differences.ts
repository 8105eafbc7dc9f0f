import { compareEndings, compareFixtures } from '../fixture/compare-fixtures.js';
import { entriesByStep } from '../fixture/entries.js';
import type { TestFixture } from '../fixture/format.js';
import type { Difference, DifferenceKind } from '../report/model.js';
import { compareValues } from '../support/compare-values.js';
import { isObject, mapValues, own } from '../support/values.js';

interface Section {
  path: string;
  kind: DifferenceKind;
  message: string;
  read?: (fixture: TestFixture) => unknown;
  /** Its keys are the names of steps. */
  byStep?: true;
}

/** What no evidence entry shows. */
const SETTINGS: Section[] = [
  { path: 'name', kind: 'params', message: "The fixture's name changed." },
  { path: 'agent_errors', kind: 'answer', message: "The agent's errors changed.", byStep: true },
  {
    path: 'cassette.services',
    kind: 'params',
    message: 'The services that run against the cassette changed.',
    read: ({ cassette }) => cassette?.services?.toSorted().join(', ') || undefined,
  },
];

/** A hand-written fixture need not list its evidence, so all of it is compared as it is written. */
const HAND_WRITTEN: Section[] = [
  { path: 'gate_responses', kind: 'path', message: 'The choice at the gate changed.', byStep: true },
  {
    path: 'skipped_steps',
    kind: 'path',
    message: 'The steps expected to be skipped changed.',
    read: ({ expected }) => expected.skipped_steps && (expected.skipped_steps.toSorted().join(', ') || 'none'),
  },
  { path: 'agent_responses', kind: 'answer', message: 'The answer changed.', byStep: true },
  { path: 'refused_answers', kind: 'answer', message: 'The refused answers changed.', byStep: true },
  { path: 'mocks', kind: 'output', message: 'The mock changed.' },
  { path: 'handler_results', kind: 'output', message: "The handler's result changed.", byStep: true },
  { path: 'evidence', kind: 'output', message: 'The expected evidence changed.', read: evidenceByStep, byStep: true },
  { path: 'params', kind: 'params', message: 'The params changed.' },
  { path: 'format', kind: 'params', message: "Only a fixture with 'format' must account for every step." },
];

/** How two versions of one fixture differ. Neither is being replayed, so nothing in them is stale. */
export function fixtureDifferences(
  before: TestFixture,
  after: TestFixture,
  mask: (value: unknown) => unknown,
): Difference[] {
  const compare = (sections: Section[]) => sections.flatMap((section) => compareSection(section, before, after));
  if (before.format === undefined || after.format === undefined) {
    return [...compareEndings(before, after, () => undefined), ...compare([...HAND_WRITTEN, ...SETTINGS])];
  }
  const found = compareFixtures(before, after, { mask, areBothRecorded: true });
  return [...found.map(({ stale, ...difference }) => difference), ...compare(SETTINGS)];
}

function compareSection(section: Section, before: TestFixture, after: TestFixture): Difference[] {
  const { path, kind, message, read = (fixture) => fixture[path as keyof TestFixture] } = section;
  const compare = (was: unknown, now: unknown, step?: string): Difference[] =>
    compareValues(was, now, path).map((change) => ({
      kind,
      step,
      message,
      path: change.path,
      expected: change.before,
      actual: change.after,
    }));
  if (!section.byStep) return compare(read(before), read(after));
  const [was = {}, now = {}] = [read(before), read(after)].map((steps) => (isObject(steps) ? steps : {}));
  const steps = new Set([...Object.keys(was), ...Object.keys(now)]);
  return [...steps].flatMap((step) => compare(own(was, step), own(now, step), step));
}

function evidenceByStep({ expected }: TestFixture): unknown {
  const steps = Object.fromEntries(entriesByStep(expected.evidence ?? []));
  return mapValues(steps, (entries) => (entries.length === 1 ? entries[0] : entries));
}
