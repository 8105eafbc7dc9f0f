import { groupBy } from '../support/group-by.js';
import { differencesOf } from './changes.js';
import { type Markup, markup } from './markup.js';
import type { FixtureReport, Report } from './model.js';
import { formatFixture } from './terminal.js';
import { isNotable, shorten } from './wording.js';

/** The `junit` reporter: a suite for each workflow, and a case for each fixture. */
export function renderJunit({ command, fixtures }: Report): string {
  const workflows = groupBy(fixtures, ({ workflow }) => workflow);
  const suites = [...workflows].map(
    ([name, cases]) => markup`  <testsuite name="${name}" ${totals(cases)}>\n${cases.map(testCase)}  </testsuite>\n`,
  );
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="realm-replay ${command}" ${totals(fixtures)}>
${suites}</testsuites>
`.text;
}

function totals(fixtures: FixtureReport[]): Markup {
  const failures = fixtures.filter(({ status }) => status === 'failed').length;
  return markup`tests="${fixtures.length}" failures="${failures}" errors="0" time="${seconds(fixtures)}"`;
}

function testCase(fixture: FixtureReport): Markup {
  const { name, workflow, file } = fixture;
  const start = markup`    <testcase name="${name}" classname="${workflow}" file="${file}" time="${seconds([fixture])}"`;
  return isNotable(fixture) ? markup`${start}>\n      ${outcome(fixture)}\n    </testcase>\n` : markup`${start}/>\n`;
}

/** A change that `diff` found or `--update` accepted is output, not a failure. */
function outcome(fixture: FixtureReport): Markup {
  const details = formatFixture(fixture, { color: false });
  if (fixture.status !== 'failed') return markup`<system-out>${details}</system-out>`;
  const [first] = differencesOf(fixture);
  const message = shorten(fixture.error ?? first?.message ?? 'The fixture failed.', 500);
  return markup`<failure type="${first?.kind ?? 'error'}" message="${message}">${details}</failure>`;
}

function seconds(fixtures: FixtureReport[]): string {
  return (fixtures.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0) / 1000).toFixed(3);
}
