import {
  aroundAll,
  aroundEach,
  type RunnerTask,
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
import { coverSuiteHooks } from './suite-hooks.js';

// Vitest declares this setter with the type of its getter.
const setTestFn: (test: RunnerTestCase, body: () => unknown) => void = TestRunner.setTestFn;

const optionsBySuite = new WeakMap<RunnerTask, CassetteOptions>();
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
  const body = TestRunner.getTestFn(test);
  let hasMissed = false;
  const missed = cassette.failed.then(() => {
    hasMissed = true;
  });
  // A miss ends the test at once, so that the report shows the cause rather than a client's retries or a time-out.
  setTestFn(test, () => Promise.race([missed, body()]));
  try {
    await cassette.run(runTest);
  } finally {
    setTestFn(test, body);
  }
  // `runTest` never throws: Vitest notes a failure on the task.
  const { state, pending } = (test.result ?? {}) as { state?: string; pending?: boolean };
  await cassette.close(!hasMissed && !pending && state === (test.fails ? 'fail' : 'pass'));
}

function open(task: RunnerTask): Promise<OpenCassette> {
  const options: CassetteOptions = Object.assign({}, ...lineageOf(task).map((outer) => optionsBySuite.get(outer)));
  return openCassette(cassettePathOf(task), options, true);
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
