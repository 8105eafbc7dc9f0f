import { parseReporters, printReport } from '../report/reporters.js';
import { type ReplayOptions, replayFlows } from '../run/replay/replay-flows.js';
import { setResult } from './exit.js';
import { warn } from './warn.js';

interface ReplayFlags extends ReplayOptions {
  watch?: boolean;
  reporter?: string[];
}

export async function replay(flows: string[], flags: ReplayFlags): Promise<void> {
  const reporters = parseReporters(flags.reporter ?? []);
  if (flags.watch) return (await import('./watch.js')).watch(flows, flags.fixtures, reporters);

  // What project code logs must not land inside JSON or XML on standard output.
  const { write } = process.stdout;
  const isForPeople = reporters.some(({ name, file }) => name === 'terminal' && file === undefined);
  if (!isForPeople) process.stdout.write = process.stderr.write.bind(process.stderr);
  const report = await replayFlows(flows, flags, { warn }).finally(() => {
    process.stdout.write = write;
  });
  await printReport(report, reporters);
  setResult(report.passed);
}
