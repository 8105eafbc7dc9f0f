import { diffReport } from '../diff/diff-report.js';
import { findProjectRoot } from '../project/root.js';
import { parseReporters, printReport } from '../report/reporters.js';
import { finishInterruptedSaves } from '../run/save-together.js';

export async function diff(ref: string, flags: { reporter?: string[] }): Promise<void> {
  const reporters = parseReporters(flags.reporter ?? []);
  finishInterruptedSaves(findProjectRoot(process.cwd()));
  await printReport(await diffReport(ref, process.cwd()), reporters);
}
