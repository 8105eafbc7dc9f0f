import { loadDotenvIntoEnvironment } from '../../project/dotenv.js';
import type { FixtureReport, Report } from '../../report/model.js';
import { UserError } from '../../support/user-error.js';
import { openFlow, type ProjectFlow } from '../flow.js';
import { checkMockNames } from '../mock-names.js';
import { Suite } from '../replay/suite.js';
import { finishInterruptedSaves } from '../save-together.js';
import { refuseLevelling } from './check-inputs.js';
import { recordedTargets, targetNamed } from './existing.js';
import type { RecordHost } from './host.js';
import { type RecordOptions, readOptions } from './options.js';
import { type Plan, planRecording } from './plan.js';
import { recordFixture } from './record-fixture.js';

/** Records one fixture of a flow, or all of them. With no flow named, it takes the project's. */
export async function recordFlows(
  path: string | undefined,
  options: RecordOptions,
  host: RecordHost = {},
): Promise<Report> {
  const given = readOptions(options);
  const flows = path === undefined ? projectFlows(options) : [openFlow(path)];
  checkMockNames(flows);
  loadDotenvIntoEnvironment(process.cwd());

  // Every fixture is planned before the first is recorded, so that nothing missing comes to light half-way.
  const plans: Plan[] = [];
  for (const flow of flows) {
    finishInterruptedSaves(flow.root);
    loadDotenvIntoEnvironment(flow.root);
    for (const warning of flow.warnings) host.progress?.warn(warning);
    const targets = options.all ? recordedTargets(flow) : [targetNamed(flow, options.name ?? 'default')];
    refuseLevelling(targets, given);
    for (const target of targets) plans.push(await planRecording(flow, target, options, given, host.operator));
  }
  if (plans.length === 0)
    throw new UserError('--all found no recorded fixture.', { fix: 'Record one first, without --all.' });

  const fixtures: FixtureReport[] = [];
  for (const plan of plans) if (!host.signal?.aborted) fixtures.push(await recordFixture(plan, host));
  const passed = fixtures.length === plans.length && fixtures.every(({ status }) => status !== 'failed');
  return { command: 'record', passed, fixtures };
}

function projectFlows({ all }: RecordOptions): ProjectFlow[] {
  const suite = new Suite([]);
  // Reading the fixtures finds the workflow files that only they name.
  if (all) for (const file of suite.files) suite.itemsOf(file);
  const { flows } = suite;
  if (flows.length === 1 || (all && flows.length > 0)) return flows;
  throw new UserError(
    flows.length === 0 ? 'The project has no workflow.yaml.' : 'The project has more than one flow.',
    {
      fix: 'Name the one to record: npx realm-replay record <folder or file>',
    },
  );
}
