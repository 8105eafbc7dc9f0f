import { compareEntries } from '../../fixture/compare-entries.js';
import { compareEndings } from '../../fixture/compare-fixtures.js';
import { entriesOf, outputsOf } from '../../fixture/entries.js';
import type { TestFixture } from '../../fixture/format.js';
import type { LineOf } from '../../fixture/lines.js';
import type { Difference } from '../../report/model.js';
import { type Flow, storedForms } from '../flow.js';
import { countedProblems, differencesOfProblem } from './cassette-problems.js';
import type { Replay } from './replay-run.js';

/** Checks only what a fixture without `format` states. The first difference's message is the fixture's error. */
export function judgeHandWritten(
  flow: Flow,
  fixture: TestFixture,
  observed: TestFixture,
  replay: Replay,
  lineOf: LineOf,
): Difference[] {
  const ran = new Set(observed.expected.evidence?.map(({ step_id }) => step_id));
  const failures = [
    ...countedProblems(flow, fixture, replay.problems, ran).flatMap(differencesOfProblem),
    ...unexpectedErrors(flow, fixture, replay),
  ];
  if (failures.length > 0) return failures;
  return [
    ...compareEndings(fixture, observed, lineOf).map((ending) => ({ ...ending, message: wrongEnding(ending) })),
    ...compareSkips(fixture, observed, lineOf),
    ...compareEvidence(flow, fixture, observed, lineOf),
  ];
}

export function wrongEnding({ expected, actual }: Difference): string {
  return `assertFinalState: expected phase '${expected}' but run is in phase '${actual}'`;
}

function unexpectedErrors({ definition }: Flow, fixture: TestFixture, replay: Replay): Difference[] {
  const { evidence = [], final_state } = fixture.expected;
  const isExpected = (step: string): boolean => {
    if (evidence.some(({ step_id, status, error }) => step_id === step && (status === 'error' || error !== undefined)))
      return true;
    // A missing mock is a fault of the fixture, not the failure that it means to test.
    if (replay.unanswered.has(step)) return false;
    const { execution } = definition.steps[step] ?? {};
    return final_state === 'failed' || execution === 'guard' || execution === 'finalizer';
  };
  const errors = [...replay.stepErrors].filter(([step]) => !isExpected(step));
  const { stopped } = replay;
  return [
    ...errors.map(([step, message]): Difference => ({ kind: 'error', step, message })),
    ...(stopped ? [{ kind: 'error' as const, step: stopped.step, message: stopped.message }] : []),
    ...(stopped?.detail ? [{ kind: 'answer' as const, step: stopped.step, message: stopped.detail }] : []),
  ];
}

function compareSkips(fixture: TestFixture, observed: TestFixture, lineOf: LineOf): Difference[] {
  if (!fixture.expected.skipped_steps) return [];
  const [expected, actual] = [fixture, observed].map(({ expected }) =>
    JSON.stringify([...new Set(expected.skipped_steps)].sort()),
  );
  if (expected === actual) return [];
  return [
    {
      kind: 'path',
      message: `Expected skipped_steps ${expected} but got ${actual}`,
      line: lineOf(['expected', 'skipped_steps']),
    },
  ];
}

function compareEvidence(flow: Flow, fixture: TestFixture, observed: TestFixture, lineOf: LineOf): Difference[] {
  const entries = entriesOf(observed);
  const outputs = outputsOf(entries);
  return (fixture.expected.evidence ?? []).flatMap((item, index): Difference[] => {
    const { step_id: step, status } = item;
    const candidates = entries.filter(
      (entry) => entry.step_id === step && (status === undefined || entry.status === status),
    );
    if (candidates.length === 0) {
      const message = `Expected evidence for step '${step}'${status === undefined ? '' : ` with status '${status}'`} not found`;
      return [{ kind: 'path', step, message, line: lineOf(['expected', 'evidence', index]) }];
    }
    const comparisons = candidates.map((entry) =>
      compareEntries(item, entry, {
        complete: false,
        mask: storedForms(flow).masked,
        isMocked: true,
        outputs: { before: item.output, after: outputs.get(entry) },
        lineOf: (field) => lineOf(['expected', 'evidence', index, field]),
      }),
    );
    return comparisons.find((differences) => differences.length === 0) ?? (comparisons.at(-1) as Difference[]);
  });
}
