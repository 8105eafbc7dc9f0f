import type { Coverage, FixtureReport, Report } from './model.js';
import { inline, nextLine, paint, statusLine, type TerminalOptions } from './terminal-style.js';
import { coverageSummary, headline, isNotable } from './wording.js';

/** The `terminal` reporter. It ends with the result in one line, and any command that several fixtures share. */
export async function renderTerminal(report: Report, options: TerminalOptions): Promise<string> {
  const result = paint(report.passed ? 'bold' : 'red', inline(headline(report)), options);
  const coverage = (report.coverage ?? []).map((workflow) => formatCoverage(workflow, options));
  const shared = sharedCommands(report.fixtures);
  const fixtures = report.fixtures.map((each) => (shared.has(each.next) ? { ...each, next: undefined } : each));
  const ending = [
    result,
    ...[...shared].flatMap((next) => nextLine({ next }, options)).map((line) => line.trimStart()),
  ];
  const sections = [...(await formatFixtures({ ...report, fixtures }, options)), ...coverage, ending.join('\n')];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

async function formatFixtures({ command, fixtures }: Report, options: TerminalOptions): Promise<string[]> {
  const brief = (fixture: FixtureReport) => [statusLine(fixture, options), ...nextLine(fixture, options)].join('\n');
  const listed = command === 'diff' ? fixtures.filter(isNotable) : fixtures;
  if (!fixtures.some(hasDetails)) return [listed.map(brief).join('\n')];

  // Loaded here, so that a run with nothing to show does not pay for the diff library.
  const { fixtureFormatter, formatChanges } = await import('./terminal.js');
  if (command === 'diff') return [...formatChanges(fixtures, options), listed.map(brief).join('\n')];
  const format = fixtureFormatter(options);
  const entries = fixtures.map((fixture, index) => {
    const previous = fixtures[index - 1];
    const setApart = previous !== undefined && (hasDetails(previous) || hasDetails(fixture));
    return `${setApart ? '\n' : ''}${format(fixture)}`;
  });
  return [entries.join('\n')];
}

function sharedCommands(fixtures: FixtureReport[]): Set<string | undefined> {
  const commands = fixtures.flatMap(({ next }) => next ?? []).sort();
  return new Set(commands.filter((next, index) => next === commands[index - 1]));
}

function hasDetails({ error, differences }: FixtureReport): boolean {
  return error !== undefined || differences.length > 0;
}

function formatCoverage(coverage: Coverage, options: TerminalOptions): string {
  return [
    `${paint('bold', `Coverage of ${inline(coverage.workflow)}:`, options)} ${coverageSummary(coverage)}`,
    ...coverage.missedSteps.map((step) => `  No fixture reaches step ${inline(step)}`),
    ...coverage.missedChoices.map(
      ({ step, choice }) => `  No fixture takes gate choice ${inline(`${step}=${choice}`)}`,
    ),
  ].join('\n');
}
