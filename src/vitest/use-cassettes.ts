import {
  aroundAll,
  aroundEach,
  type RunnerTask,
  type RunnerTaskResult,
  type RunnerTestCase,
  type RunnerTestFile,
  type RunnerTestSuite,
  TestRunner,
  type WorkerGlobalState,
} from 'vitest';
import { type CassetteOptions, modeOf, type OpenCassette, openCassette } from '../cassette/open-cassette.js';
import { displayPath } from '../support/paths.js';
import { UserError } from '../support/user-error.js';
import { cassettePathOf, lineageOf, obsoleteCassettes, suitesIn } from './cassette-paths.js';
import { runUntilFailed } from './stop-early.js';
import { coverSuiteHooks } from './suite-hooks.js';

const optionsBySuite = new WeakMap<RunnerTask, CassetteOptions>();
const hookCassettes = new WeakMap<RunnerTask, OpenCassette>();
const running = new WeakSet<RunnerTestCase>();
const checkedFiles = new WeakSet<RunnerTestFile>();

/**
 * Gives each test in the file or `describe` a cassette of its own, under `__cassettes__` beside the test file. A call
 * in an inner `describe` adds its options to those of the outer one.
 */
export function useCassettes(options: CassetteOptions = {}): void {
  modeOf(options);
  if (TestRunner.getCurrentTest()) {
    throw new UserError('useCassettes was called inside a test.', {
      fix: 'Call it at the top of the file or of a describe. Inside a test, use withCassette.',
    });
  }
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads this pattern to learn which fixtures a hook needs.
  aroundAll(async (runSuite, {}, suite) => {
    const isOutermost = !lineageOf(suite).some((task) => optionsBySuite.has(task));
    optionsBySuite.set(suite, { ...optionsBySuite.get(suite), ...options });
    await (isOutermost ? runCoveredSuite(suite, runSuite) : runSuite());
  });
  aroundEach(async (runTest, { task }) => {
    if (running.has(task)) return runTest();
    running.add(task);
    await runInCassette(task, runTest).finally(() => running.delete(task));
  });
}

async function runCoveredSuite(suite: RunnerTestSuite, runSuite: () => Promise<void>): Promise<void> {
  const closers = suitesIn(suite).map((inner) => coverSuiteHooks(inner, () => open(inner)));
  await runSuite();
  listObsolete(suite.file);
  const outcomes = await Promise.allSettled(closers.map((close) => close()));
  const errors = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []));
  if (errors.length > 0) throw errors.length === 1 ? errors[0] : new AggregateError(errors);
}

async function runInCassette(test: RunnerTestCase, runTest: () => Promise<void>): Promise<void> {
  const cassette = await open(test);
  const earlierErrors = test.result?.errors?.length ?? 0;
  const wasStopped = await runUntilFailed(test, cassette, runTest);
  // `runTest` never throws: Vitest notes a failure on the task.
  const { state, pending, errors } = (test.result ?? {}) as Partial<RunnerTaskResult> & { pending?: boolean };
  // Vitest notes the stop as an error that says nothing.
  if (wasStopped && errors?.[earlierErrors]?.message === 'undefined') errors.splice(earlierErrors, 1);
  try {
    await cassette.close(!pending && state === (test.fails ? 'fail' : 'pass'), errors?.[earlierErrors]);
  } catch (error) {
    // What the test threw, such as "fetch failed", follows from the mismatch, which now carries it as its cause.
    if (error instanceof Error && error.cause !== undefined) errors?.splice(earlierErrors, 1);
    throw error;
  }
}

async function open(task: RunnerTask): Promise<OpenCassette> {
  const lineage = lineageOf(task);
  const options: CassetteOptions = Object.assign({}, ...lineage.map((outer) => optionsBySuite.get(outer)));
  const within = lineage.flatMap((outer) => hookCassettes.get(outer) ?? []);
  const cassette = await openCassette(cassettePathOf(task), options, { isOptional: true, within });
  if (task.type === 'suite') hookCassettes.set(task, cassette);
  return cassette;
}

function listObsolete(file: RunnerTestFile): void {
  if (checkedFiles.has(file) || isFiltered(file)) return;
  checkedFiles.add(file);
  const paths = obsoleteCassettes(file).map((path) => `  ${displayPath(path)}\n`);
  // Not `console`, which tests mock and which some reporters hide for a file that passes.
  if (paths.length > 0)
    process.stderr.write(`Obsolete cassettes, which no test uses and can be deleted:\n${paths.join('')}`);
}

function isFiltered({ filepath }: RunnerTestFile): boolean {
  const worker = (globalThis as { __vitest_worker__?: WorkerGlobalState }).__vitest_worker__;
  const run = worker?.ctx.files.find((file) => file.filepath === filepath);
  const lists = [worker?.config.tagsFilter, run?.testTagsFilter, run?.testLocations, run?.testIds];
  return Boolean(worker?.config.testNamePattern ?? run?.testNamePattern) || lists.some((list) => list?.length);
}
