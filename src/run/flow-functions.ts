import type { Report } from '../report/model.js';
import type { RecordOptions } from './record/options.js';
import type { ReplayOptions } from './replay/replay-flows.js';
import type { RunFixtureTestsOptions, TestResult } from './run-fixture-tests.js';

// Each function loads its code when it is called, so that importing the package loads no interception.

/** What `realm-replay record` does. It never asks: whatever is missing is an error. */
export async function recordFlow(flow: string, options: RecordOptions = {}): Promise<Report> {
  const { recordFlows } = await import('./record/record-flow.js');
  return recordFlows(flow, options);
}

export interface ReplayFlowOptions extends ReplayOptions {
  /** Each is `name=FILE`, or a name alone for standard output. Nothing is printed without it. */
  reporter?: string | string[] | undefined;
}

/** What `realm-replay replay` does. With no flow, it covers the whole project. */
export async function replayFlow(flow?: string | string[], options: ReplayFlowOptions = {}): Promise<Report> {
  const [{ replayFlows }, { parseReporters, printReport }] = await Promise.all([
    import('./replay/replay-flows.js'),
    import('../report/reporters.js'),
  ]);
  const named = [options.reporter ?? []].flat();
  const reporters = parseReporters(named).filter(({ name, file }) => file !== undefined || named.includes(name));
  const report = await replayFlows([flow ?? []].flat(), options);
  if (reporters.length > 0) await printReport(report, reporters);
  return report;
}

/** Runs a workflow once for each fixture in a folder. */
export async function runFixtureTests(options: RunFixtureTestsOptions): Promise<TestResult[]> {
  return (await import('./run-fixture-tests.js')).runFixtureTests(options);
}
