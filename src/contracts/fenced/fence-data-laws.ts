import type { RunRecord } from '../../engine/run-record.js';
import { evaluateFence, type TraceFence } from '../../stores/fence.js';
import { expectFields, expectRejection, expectSame, show } from '../expect.js';
import type { TraceKey } from './adapter.js';
import {
  AFTER,
  EMPTY,
  type FencedBench,
  type FencedFunction,
  type FencedRule,
  needsOf,
  PASSING,
  UNTOUCHED,
  unlessBusy,
} from './bench.js';
import { fenceTestRun } from './run-source.js';

const STATES = {
  absent: () => null,
  live: ({ runId }) => fenceTestRun(runId),
  ended: ({ runId }) => fenceTestRun(runId, { terminal: true }),
  'live, with a stale phase': ({ runId }) => fenceTestRun(runId, { run_phase: 'completed' }),
  'at version 3': ({ runId }) => fenceTestRun(runId, { version: 3 }),
  'at version 4': ({ runId }) => fenceTestRun(runId, { version: 4 }),
  'running another step': ({ runId, stepId }) => fenceTestRun(runId, { in_progress_steps: [`${stepId}-sibling`] }),
  'running the step': ({ runId, stepId }) => fenceTestRun(runId, { in_progress_steps: [stepId] }),
  'past the completed step': ({ runId, stepId }) => fenceTestRun(runId, { completed_steps: [stepId] }),
  'past the failed step': ({ runId, stepId }) => fenceTestRun(runId, { failed_steps: [stepId] }),
  'past the skipped step': ({ runId, stepId }) => fenceTestRun(runId, { skipped_steps: [stepId] }),
} satisfies Record<string, (key: TraceKey) => RunRecord | null>;

type State = keyof typeof STATES;

interface Scenario {
  fence: TraceFence;
  holds: [State, ...State[]];
  fails: [State, ...State[]];
}

const STEP_SCENARIOS: Scenario[] = [
  {
    fence: { kind: 'step_open_for_trace', run_version: 1 },
    holds: ['live', 'at version 4', 'running another step'],
    fails: [
      'running the step',
      'absent',
      'ended',
      'past the completed step',
      'past the failed step',
      'past the skipped step',
    ],
  },
  {
    fence: { kind: 'step_not_in_progress' },
    holds: ['live', 'running another step', 'past the completed step'],
    fails: ['running the step', 'absent'],
  },
];

const RUN_SCENARIOS: Scenario[] = [
  { fence: { kind: 'run_absent' }, holds: ['absent'], fails: ['live', 'ended'] },
  {
    fence: { kind: 'run_absent_or_terminal' },
    holds: ['ended', 'absent'],
    fails: ['live', 'live, with a stale phase'],
  },
  { fence: { kind: 'run_at_version', version: 3 }, holds: ['at version 3'], fails: ['at version 4', 'live', 'absent'] },
];

const MALFORMED: { name: string; fences: unknown[]; only?: FencedFunction }[] = [
  { name: 'a fence that is no object', fences: [undefined, null, 'run_absent', async () => {}] },
  { name: 'a fence of an unknown kind', fences: [{ kind: 'always' }, { kind: 'constructor' }, {}] },
  { name: 'a fence with an extra field', fences: [{ kind: 'run_absent', version: 1 }] },
  {
    name: 'a fence with a negative or fractional number',
    fences: [-1, 1.5, Number.NaN].map((version) => ({ kind: 'run_at_version', version })),
  },
  {
    name: 'a fence whose number is missing or is text',
    fences: [{ kind: 'run_at_version' }, { kind: 'step_open_for_trace', run_version: '1' }],
  },
  {
    name: 'a step fence on the run-wide function',
    fences: STEP_SCENARIOS.map(({ fence }) => fence),
    only: 'deleteAllForRunFenced',
  },
];

const PER_KEY_FUNCTIONS: FencedFunction[] = ['appendFenced', 'deleteFenced', 'sealFenced'];

export const FENCE_DATA_RULES: FencedRule[] = [
  ...PER_KEY_FUNCTIONS.flatMap((fenced) =>
    [...STEP_SCENARIOS, ...RUN_SCENARIOS].flatMap((each) => [verdictRule(fenced, each), raceRule(fenced, each)]),
  ),
  ...RUN_SCENARIOS.map((scenario) => verdictRule('deleteAllForRunFenced', scenario)),
  ...MALFORMED.map(
    ({ name, fences, only }): FencedRule => ({
      law: 'FENCE_DATA',
      name: `${name} is refused with ENGINE_INTERNAL before the run is read`,
      needs: ['fenced'],
      async check(bench) {
        const key = await bench.seededKey();
        const readCount = () => bench.adapter.fenceRuns.readCount(key.runId);
        const before = readCount();
        for (const fenced of only ? [only] : bench.fencedFunctions) {
          for (const fence of fences) await expectMalformed(bench, fenced, key, fence);
        }
        expectSame('the number of reads of the run', readCount() - before, 0);
        await bench.expectContents('after the refusals', key, UNTOUCHED);
      },
    }),
  ),
  ...[...PER_KEY_FUNCTIONS, 'deleteAllForRunFenced' as const].map(
    (fenced): FencedRule => ({
      law: 'FENCE_DATA',
      name: `${fenced} refuses a malformed fence at once, without waiting for a held key`,
      needs: needsOf(fenced, 'park'),
      async check(bench) {
        const key = await bench.seededKey();
        await bench.whileHeld('appendFenced', key, PASSING, () => expectMalformed(bench, fenced, key, { kind: '?' }));
        await bench.expectContents('after the held append', key, AFTER.appendFenced);
      },
    }),
  ),
];

function verdictRule(fenced: FencedFunction, { fence, holds, fails }: Scenario): FencedRule {
  return {
    law: 'FENCE_DATA',
    name: `${fenced} acts when ${fence.kind} holds, and otherwise throws evaluateFence's error and writes nothing`,
    needs: needsOf(fenced),
    async check(bench) {
      const otherRun = await bench.seededKey();
      for (const state of holds) {
        const key = await bench.seededKey();
        const sibling = await bench.seededSibling(key);
        await bench.setRun(key, STATES[state](key));
        await bench.call(fenced, key, fence);
        await bench.expectContents(`when the run is ${state}`, key, AFTER[fenced]);
        await bench.expectContents('of another step', sibling, fenced === 'deleteAllForRunFenced' ? EMPTY : UNTOUCHED);
      }
      await bench.expectContents('of another run', otherRun, UNTOUCHED);
      const key = await bench.seededKey();
      for (const state of fails) {
        await bench.setRun(key, STATES[state](key));
        await expectRefusal(bench, fenced, key, fence, state);
        await bench.expectContents(`when the run is ${state}`, key, UNTOUCHED);
      }
    },
  };
}

function raceRule(fenced: FencedFunction, { fence, holds: [before], fails: [after] }: Scenario): FencedRule {
  return {
    law: 'FENCE_DATA',
    name: `${fenced} checks ${fence.kind} inside the key's lock: a reader waits, the call lands, the next is refused`,
    needs: needsOf(fenced, 'park'),
    async check(bench) {
      const key = await bench.seededKey();
      await bench.setRun(key, STATES[before](key));
      const { read } = await bench.whileHeld(fenced, key, fence, async () => {
        const read = bench.read(key);
        await bench.expectWaiting({ read });
        await bench.setRun(key, STATES[after](key));
        return { read };
      });
      const seen = await unlessBusy(read);
      if (seen) expectSame('the events that the waiting reader saw', seen, AFTER[fenced].live);
      await expectRefusal(bench, fenced, key, fence, after);
      await bench.expectContents('after one call landed and one was refused', key, AFTER[fenced]);
    },
  };
}

async function expectRefusal(
  bench: FencedBench,
  fenced: FencedFunction,
  key: TraceKey,
  fence: TraceFence,
  state: State,
): Promise<void> {
  const evaluate = async () => evaluateFence(fence, STATES[state](key), key.runId, key.stepId);
  const { name, message, code, retryable, details } = await evaluate().catch((error) => error);
  const error = await expectRejection(`${fenced}, when the run is ${state},`, bench.call(fenced, key, fence), code);
  expectFields(`the error when the run is ${state}`, error, { name, message, retryable, details });
}

async function expectMalformed(bench: FencedBench, fenced: FencedFunction, key: TraceKey, fence: unknown) {
  const call = bench.call(fenced, key, fence as TraceFence);
  await expectRejection(`${fenced} with ${show(fence)} for a fence`, call, 'ENGINE_INTERNAL');
}
