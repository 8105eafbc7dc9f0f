import { realpathSync } from 'node:fs';
import { findProjectRoot } from '../project/root.js';
import type { Report } from '../report/model.js';
import { Checkout } from './checkout.js';
import { fixtureReporter } from './fixture-report.js';
import { followRenames } from './renames.js';
import { changedFixtures } from './versions.js';

/**
 * How the fixtures and cassettes of the project at `cwd` differ from those at a git ref. Only fixtures whose files
 * differ are listed. No project code runs, and whatever is found, the report counts as passed.
 */
export async function diffReport(ref = 'HEAD', cwd: string = process.cwd()): Promise<Report> {
  const folder = realpathSync(cwd);
  const checkout = new Checkout(findProjectRoot(folder), ref);
  const fixtures = followRenames(changedFixtures(checkout)).map(fixtureReporter(checkout, ref, folder));
  return { command: 'diff', passed: true, ref, fixtures };
}
