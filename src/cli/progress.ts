import { inline, paint } from '../report/terminal-style.js';
import type { Progress, StepUsage } from '../run/record/host.js';
import { wantsColor } from '../support/terminal-text.js';
import { warn } from './warn.js';

/** Shows each step of a recording as it runs, a line for each event, and ends with what each step cost. */
export function terminalProgress(): Progress {
  const options = { color: wantsColor(process.stdout) };
  const print = (line: string): void => void process.stdout.write(`${line}\n`);
  return {
    warn,
    fixtureStarted: (workflow, name) => print(paint('bold', `Recording ${inline(workflow)}: ${inline(name)}`, options)),
    stepStarted: (step) => print(paint('dim', `  › ${inline(step)}`, options)),
    stepStatus: (step, text) => print(paint('dim', `    ${inline(step)}: ${inline(text)}`, options)),
    stepEnded: ({ step, how, failed }, detail) => {
      const mark = failed ? paint('red', '✗', options) : paint('green', '✓', options);
      print(`  ${mark} ${inline(step)}${how === 'live' ? '' : ` (${how})`}${detail ? `: ${inline(detail)}` : ''}`);
    },
    runEnded: (usage) => {
      if (usage.length > 0) print(`\n${usageTable(usage)}\n`);
    },
  };
}

function usageTable(steps: readonly StepUsage[]): string {
  const sum = (key: 'calls' | 'inputTokens' | 'outputTokens' | 'ms'): number =>
    steps.reduce((total, usage) => total + usage[key], 0);
  const total = {
    step: 'total',
    calls: sum('calls'),
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    ms: sum('ms'),
  };
  const rows = [
    ['step', 'calls', 'tokens in', 'tokens out', 'time'],
    ...[...steps, total].map(({ step, calls, inputTokens, outputTokens, ms }) => [
      inline(step),
      ...[calls, inputTokens, outputTokens].map((count) => String(count || '-')),
      ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`,
    ]),
  ];
  const widths = (rows[0] as string[]).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const pad = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[0] ?? 0) : cell.padStart(widths[column] ?? 0);
  return rows.map((row) => `  ${row.map(pad).join('  ')}`).join('\n');
}
