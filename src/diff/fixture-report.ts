import { basename, dirname, resolve } from 'node:path';
import { parseCassette } from '../cassette/cassette-file.js';
import type { Cassette } from '../cassette/format.js';
import type { CassetteSettings } from '../cassette/rules.js';
import { maskVolatile } from '../cassette/volatile.js';
import { byImportance } from '../fixture/compare-fixtures.js';
import { runPathOf } from '../fixture/run-path.js';
import { loadConfig } from '../project/config.js';
import { findProjectRoot } from '../project/root.js';
import { cassetteDifferences } from '../report/cassette-differences.js';
import { graphOf } from '../report/graph-of.js';
import type { Difference, FixtureReport, RunPath } from '../report/model.js';
import { transcriptOf } from '../report/transcript-of.js';
import { CASSETTE_LIMIT } from '../support/limits.js';
import { portableRelative } from '../support/paths.js';
import { UserError } from '../support/user-error.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { loadWorkflowFromFile } from '../workflow/load-workflow.js';
import type { Checkout, End } from './checkout.js';
import { editedReplies } from './edited-replies.js';
import { fixtureDifferences } from './fixture-differences.js';
import { cassetteOf, type Pair, type Version, workflowBeside } from './versions.js';

/** A version together with its cassette. */
type Recording = Version & { cassette?: Cassette | undefined };

/** Reports on pairs in turn, reading each workflow and config once. Paths are given from `cwd`. */
export function fixtureReporter(checkout: Checkout, ref: string, cwd: string): (pair: Pair) => FixtureReport {
  const definitionAt = cached(tryLoadWorkflow);
  const configIn = cached((folder) => loadConfig(findProjectRoot(folder)));
  return (pair) => {
    const after = withCassette(pair.after, 'after', checkout);
    const before = withCassette(pair.before, 'before', checkout);
    const latest = (after ?? before) as Recording;
    const readable = latest.fixture ? latest : (before ?? latest);
    const workflowFile = workflowOf(readable);
    const definition = workflowFile === undefined ? undefined : definitionAt(workflowFile);
    const differences = before && after ? compare(before, after, configIn(dirname(after.file))) : [];
    const moved = before !== undefined && before.file !== latest.file;
    const error = problemOf(before, after, ref);
    const report: FixtureReport = {
      name: readable.fixture?.name ?? basename(latest.file).replace(/\.ya?ml$/, ''),
      workflow: definition?.id ?? folderName(latest.file),
      file: portableRelative(cwd, latest.file),
      status: error === undefined ? statusOf(before, after, differences) : 'failed',
      renamedFrom: moved ? portableRelative(cwd, before.file) : undefined,
      error,
      differences: moved ? differences.filter(({ path }) => path !== 'name') : differences,
    };
    if (report.status === 'unchanged') return report;
    const paths = { before: pathOf(before), after: pathOf(after) };
    const graph = definition && (paths.before || paths.after) && graphOf(definition);
    return { ...report, graph, ...paths, transcript: latest.cassette && transcriptOf(latest.cassette) };
  };
}

function withCassette(version: Version | undefined, end: End, checkout: Checkout): Recording | undefined {
  const file = cassetteOf(version, checkout);
  if (!version || file === undefined) return version;
  try {
    const text = checkout.read(file, end, CASSETTE_LIMIT);
    if (text !== undefined) return { ...version, cassette: parseCassette(text, file) };
    const fix = 'Restore it from git, or record the fixture again.';
    return { ...version, problem: new UserError("The fixture's cassette is missing.", { file, fix }) };
  } catch (problem) {
    if (problem instanceof UserError) return { ...version, problem };
    throw problem;
  }
}

function compare(before: Recording, after: Recording, settings: CassetteSettings): Difference[] {
  if (!before.fixture || !after.fixture) return [];
  const found = fixtureDifferences(before.fixture, after.fixture, (value) => maskVolatile(value, settings.volatile));
  if (!before.cassette || !after.cassette) return byImportance(found);
  const requests = cassetteDifferences(before.cassette, after.cassette, found, settings);
  return byImportance([
    ...found,
    ...requests,
    ...editedReplies(before.cassette, after.cassette, after.fixture, settings),
  ]);
}

function problemOf(before: Recording | undefined, after: Recording | undefined, ref: string): string | undefined {
  if (!after || after.problem || !before?.problem) return after?.problem?.message;
  const [fault] = before.problem.message.split('\n');
  const fix = 'The working copy is sound. To see what changed, compare with a commit at which this was too.';
  return `The version at ${ref} cannot be read: ${fault}\n${fix}`;
}

function statusOf(
  before: Version | undefined,
  after: Version | undefined,
  found: Difference[],
): FixtureReport['status'] {
  if (!before) return 'added';
  if (!after) return 'removed';
  if (before.file !== after.file) return 'renamed';
  return found.length > 0 ? 'changed' : 'unchanged';
}

/** Only a recorded fixture lists every step that ran. */
function pathOf(version: Version | undefined): RunPath | undefined {
  return version?.fixture?.format === undefined ? undefined : runPathOf(version.fixture);
}

function workflowOf({ file, fixture }: Version): string | undefined {
  return fixture?.workflow === undefined ? workflowBeside(file) : resolve(dirname(file), fixture.workflow);
}

/** The workflow gives the report its graph. Without one, because it is gone or broken, the changes still stand. */
function tryLoadWorkflow(file: string): WorkflowDefinition | undefined {
  try {
    return loadWorkflowFromFile(file);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

function folderName(file: string): string {
  const folder = dirname(file);
  return basename(basename(folder) === 'fixtures' ? dirname(folder) : folder);
}

function cached<T>(compute: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as T;
  };
}
