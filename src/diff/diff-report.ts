import { realpathSync } from 'node:fs';
import { Secrets } from '../cassette/secrets/secrets.js';
import { loadConfig } from '../project/config.js';
import { findProjectRoot } from '../project/root.js';
import type { FixtureReport, Report } from '../report/model.js';
import { Checkout } from './checkout.js';
import { fixtureReporter } from './fixture-report.js';
import { joinRenamed } from './renames.js';
import { changedFixtures } from './versions.js';

/**
 * How the fixtures and cassettes of the project at `cwd` differ from those at a git ref. Only fixtures whose files
 * differ are listed. No project code runs, and whatever is found, the report counts as passed.
 */
export async function diffReport(ref: string, cwd: string): Promise<Report> {
  const folder = realpathSync(cwd);
  const root = findProjectRoot(folder);
  const checkout = new Checkout(root, ref);
  const fixtures = joinRenamed(changedFixtures(checkout)).map(fixtureReporter(checkout, ref, folder));
  return { command: 'diff', passed: true, ref, fixtures: withoutSecrets(fixtures, root) };
}

/** Recordings hold no secrets, but a hand-written fixture may, and so may a version from before a `redact` rule. */
function withoutSecrets(fixtures: FixtureReport[], root: string): FixtureReport[] {
  const secrets = new Secrets(loadConfig(root));
  for (const { differences, file } of fixtures) {
    for (const { path = 'value', expected, actual } of differences) {
      // A value is judged by the keys that lead to it, as `password` or `user.email`.
      const keys = path.split(/[.[\]]+/).filter(Boolean);
      const inPlace = (value: unknown) => keys.reduceRight((inner, key) => ({ [key]: inner }), value);
      secrets.learnValue([expected, actual].map(inPlace), file);
    }
  }
  return fixtures.map(({ differences, ...fixture }) => ({
    ...fixture,
    ...secrets.cleanToShow({ error: fixture.error, transcript: fixture.transcript }),
    differences: differences.map(({ kind, ...content }) => ({ kind, ...secrets.cleanToShow(content) })),
  }));
}
