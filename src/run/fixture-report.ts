import type { Cassette } from '../cassette/format.js';
import type { TestFixture } from '../fixture/format.js';
import { runPathOf } from '../fixture/run-path.js';
import { graphOf } from '../report/graph-of.js';
import type { FixtureReport } from '../report/model.js';
import { transcriptOf } from '../report/transcript-of.js';
import { portableRelative } from '../support/paths.js';
import type { Flow } from './flow.js';

export function reportHead(
  workflow: string,
  name: string,
  file: string,
): Pick<FixtureReport, 'name' | 'workflow' | 'file'> {
  return { name, workflow, file: portableRelative(process.cwd(), file) };
}

/** What a reviewer needs beside the differences: the workflow, the two paths through it, and the model's words. */
export function reportContext(
  flow: Flow,
  before: TestFixture | undefined,
  after: TestFixture,
  cassette: Cassette | undefined,
): Partial<FixtureReport> {
  return {
    graph: graphOf(flow.definition),
    ...(before && { before: runPathOf(before) }),
    after: runPathOf(after),
    ...(cassette && { transcript: transcriptOf(cassette) }),
  };
}
