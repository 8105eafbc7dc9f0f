import { resolve } from 'node:path';
import type { ExtensionRegistry } from '../engine/registry.js';
import { readFixture, requireFixtureFiles } from '../fixture/read-fixture.js';
import { loadConfig } from '../project/config.js';
import { findProjectRoot } from '../project/root.js';
import type { Difference } from '../report/model.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { type Flow, openFlow } from './flow.js';
import { checkMockNames } from './mock-names.js';
import { replayFixture } from './replay/replay-fixture.js';

export interface RunFixtureTestsOptions {
  /** The workflow file, or the folder that holds `workflow.yaml`. */
  workflowPath: string;
  fixturesPath: string;
  /** Handlers and adapters of your own, used where a fixture has no mock. */
  registry?: ExtensionRegistry;
  /** The project's code, already loaded. Without it or `definition`, the code is loaded afresh for each fixture. */
  extensions?: ExtensionRegistry | { registry: ExtensionRegistry };
  /** A workflow already loaded. With it, `workflowPath` is not read. */
  definition?: WorkflowDefinition;
}

export interface TestResult {
  name: string;
  passed: boolean;
  error?: string;
  /** The values that differ, when there are any to show. */
  differences?: Difference[];
}

export async function runFixtureTests(options: RunFixtureTestsOptions): Promise<TestResult[]> {
  const { registry, extensions, definition } = options;
  const flow = definition ? flowOf(definition, options) : openFlow(options.workflowPath);
  // A caller that brings its own definition may have others, which no file shows.
  if (!definition) checkMockNames([flow]);
  const given = { registry, extensions: extensions && 'registry' in extensions ? extensions.registry : extensions };
  const results: TestResult[] = [];
  for (const file of requireFixtureFiles(options.fixturesPath)) {
    const source = readFixture(resolve(file));
    const { name, status, error, differences } = (await replayFixture(flow, source, given)).report;
    const showsMore =
      source.fixture.format !== undefined ||
      differences.some(({ path, kind }) => path !== undefined && kind !== 'ending');
    results.push(
      status === 'passed' ? { name, passed: true } : { name, passed: false, error, ...(showsMore && { differences }) },
    );
  }
  return results;
}

function flowOf(definition: WorkflowDefinition, { workflowPath, fixturesPath }: RunFixtureTestsOptions): Flow {
  const root = findProjectRoot(resolve(fixturesPath));
  return { file: resolve(workflowPath ?? '.'), definition, root, config: loadConfig(root), warnings: [] };
}
