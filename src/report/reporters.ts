import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { suggestName } from '../support/suggest.js';
import { wantsColor } from '../support/terminal-text.js';
import { messageOf, UserError } from '../support/user-error.js';
import type { Report } from './model.js';
import { renderTerminal } from './terminal-report.js';
import type { TerminalOptions } from './terminal-style.js';

type Render = (report: Report, options: TerminalOptions) => Promise<string>;

const REPORTERS = {
  terminal: renderTerminal,
  markdown: async (report) => (await import('./markdown.js')).renderMarkdown(report),
  html: async (report) => (await import('./html/page.js')).renderHtml(report),
  junit: async (report) => (await import('./junit.js')).renderJunit(report),
  json: async (report) => (await import('./json.js')).renderJson(report),
} satisfies Record<string, Render>;

export interface ReporterChoice {
  name: keyof typeof REPORTERS;
  /** Absent for standard output. */
  file?: string;
}

/** Reads `--reporter` values, each `R` or `R=FILE`. Exactly one of the choices goes to standard output. */
export function parseReporters(specs: string[]): ReporterChoice[] {
  const choices = [...new Set(specs)].map(parseReporter);
  const targets = new Map<string | undefined, ReporterChoice>();
  for (const choice of choices) {
    const target = choice.file && resolve(choice.file);
    const rival = targets.get(target);
    if (rival) {
      const place = choice.file ?? 'standard output';
      throw new UserError(`The reporters ${rival.name} and ${choice.name} would both write to ${place}.`, {
        fix: `Give one a file of its own: --reporter ${choice.name}=FILE`,
      });
    }
    targets.set(target, choice);
  }
  return targets.has(undefined) ? choices : [{ name: 'terminal' }, ...choices];
}

/** Prints or writes the report with each reporter. On GitHub Actions it also annotates the fixtures that failed. */
export async function printReport(report: Report, choices: ReporterChoice[]): Promise<void> {
  // Standard output comes first, so that a file that cannot be written does not hide the result.
  const printed = choices.find(({ file }) => file === undefined);
  await annotate(report, printed?.name === 'terminal' ? process.stdout : process.stderr);
  if (printed) await print(process.stdout, await render(printed, report, wantsColor(process.stdout)));
  for (const choice of choices) {
    if (choice.file !== undefined) save(choice.file, await render(choice, report, false));
  }
}

function parseReporter(spec: string): ReporterChoice {
  const [given = '', ...rest] = spec.split('=');
  if (!Object.hasOwn(REPORTERS, given)) {
    throw new UserError(`There is no reporter named '${given}'.`, { fix: suggestName(given, Object.keys(REPORTERS)) });
  }
  const name = given as ReporterChoice['name'];
  if (rest.length === 0) return { name };
  const file = rest.join('=');
  if (file !== '') return { name, file };
  throw new UserError(`--reporter ${spec} names no file.`, {
    fix: `Use --reporter ${name} or --reporter ${name}=FILE.`,
  });
}

function render({ name }: ReporterChoice, report: Report, color: boolean): Promise<string> {
  const reporter: Render = REPORTERS[name];
  return reporter(report, { color });
}

async function annotate(report: Report, stream: NodeJS.WriteStream): Promise<void> {
  const failed = report.fixtures.filter(({ status }) => status === 'failed');
  if (process.env.GITHUB_ACTIONS !== 'true' || report.passed || failed.length === 0) return;
  const { renderAnnotations } = await import('./annotations.js');
  await print(stream, renderAnnotations(failed, process.env.GITHUB_WORKSPACE ?? process.cwd()));
}

/** Resolves once the text has left the process, so that the caller may exit. */
function print(stream: NodeJS.WriteStream, text: string): Promise<void> {
  return new Promise((done) => stream.write(text, () => done()));
}

function save(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (cause) {
    const fix = 'Give --reporter the path of a file that you may write.';
    throw new UserError(`The report cannot be written: ${messageOf(cause)}`, { file, fix, cause });
  }
}
