import { basename, dirname } from 'node:path';
import type { FixtureFile } from '../../fixture/read-fixture.js';
import type { FixtureReport, Report } from '../../report/model.js';
import { UserError } from '../../support/user-error.js';
import { reportHead } from '../fixture-report.js';
import type { Flow } from '../flow.js';
import { stemOf } from '../locations.js';
import { recordAllCommand, recordCommand } from '../next-command.js';
import type { Reviewer } from '../update/update-fixture.js';
import { CoverageLog } from './coverage.js';
import { type ReplayedFixture, replayFixture } from './replay-fixture.js';
import { type Selection, selectFixtures } from './select-fixtures.js';
import { Suite, type SuiteItem } from './suite.js';

export interface ReplayOptions extends Selection {
  /** The folder of fixtures, in place of the flow's own. */
  fixtures?: string | undefined;
  /** Accepts the changes that need no new recording. */
  update?: boolean | undefined;
  /** Lists the steps and gate choices that no fixture reaches. */
  coverage?: boolean | undefined;
}

export interface ReplayHooks {
  warn?(message: string): void;
  /** Decides on each change. With it, fixtures are updated. */
  reviewer?: Reviewer;
}

/** Replays the fixtures of these flows, or of the whole project when there are none. */
export async function replayFlows(
  paths: readonly string[],
  options: ReplayOptions,
  hooks: ReplayHooks = {},
): Promise<Report> {
  if (options.coverage && (options.shard !== undefined || options.testName !== undefined)) {
    throw new UserError('--coverage needs every fixture, so it cannot go with --shard or -t.', {
      fix: 'Run it on its own.',
    });
  }
  const suite = new Suite(paths, options.fixtures);
  for (const warning of suite.flows.flatMap((flow) => flow.warnings)) hooks.warn?.(warning);
  if (suite.flows.some(({ config }) => config.mock.length > 0))
    (await import('../mock-names.js')).checkMockNames(suite.flows);

  const coverage = new CoverageLog();
  const fixtures: FixtureReport[] = [];
  const failedByFlow = new Map<Flow, FixtureReport[]>(suite.flows.map((flow) => [flow, []]));
  for (const item of selectFixtures(suite, options)) {
    const replayed = await replayItem(item);
    if ('flow' in item && replayed.observed) coverage.add(item.flow, replayed.observed);
    const wantsUpdate = 'flow' in item && replayed.report.status === 'failed' && (options.update || hooks.reviewer);
    const report = wantsUpdate ? await update(item.flow, item.source, replayed, hooks.reviewer) : replayed.report;
    fixtures.push(report);
    if ('flow' in item && report.status === 'failed') failedByFlow.get(item.flow)?.push(report);
  }
  for (const [flow, failed] of failedByFlow) shareNextCommand(flow, failed);
  return {
    command: 'replay',
    passed: fixtures.every(({ status }) => status !== 'failed'),
    fixtures,
    ...(options.coverage && { coverage: suite.flows.map((flow) => coverage.of(flow)) }),
  };
}

export async function replayItem(item: SuiteItem): Promise<ReplayedFixture> {
  if ('flow' in item) return replayFixture(item.flow, item.source);
  const head = reportHead(basename(dirname(item.file)), stemOf(item.file), item.file);
  return { report: { ...head, status: 'failed', error: item.error.message, differences: [] } };
}

/** Several fixtures that each need recording again get one command for them all. */
function shareNextCommand(flow: Flow, failed: FixtureReport[]): void {
  const stale = failed.filter(({ name, next }) => next === recordCommand(flow, name, '--changed'));
  if (stale.length > 1) for (const report of stale) report.next = recordAllCommand(flow);
}

async function update(
  flow: Flow,
  source: FixtureFile,
  replayed: ReplayedFixture,
  reviewer?: Reviewer,
): Promise<FixtureReport> {
  const { updateFixture } = await import('../update/update-fixture.js');
  return updateFixture(flow, source, replayed, reviewer);
}
