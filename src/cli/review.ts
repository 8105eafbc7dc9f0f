import { printReport } from '../report/reporters.js';
import { formatDifference } from '../report/terminal.js';
import { replayFlows } from '../run/replay/replay-flows.js';
import type { Decision, Reviewer } from '../run/update/update-fixture.js';
import { plainText, wantsColor } from '../support/terminal-text.js';
import { UserError } from '../support/user-error.js';
import { setResult } from './exit.js';
import { hasTerminal, terminalOperator } from './operator.js';
import { warn } from './warn.js';

const DECISIONS: Decision[] = ['accept', 'reject', 'skip'];

export async function review(flows: string[]): Promise<void> {
  if (!hasTerminal()) {
    throw new UserError('review asks about each change, so it needs a terminal.', {
      fix: 'To accept every change without being asked, run: npx realm-replay replay --update',
    });
  }
  const color = wantsColor(process.stdout);
  let hasQuit = false;
  const reviewer: Reviewer = async ({ name, file }, change) => {
    if (hasQuit) return 'skip';
    const shown = change.map((difference) => formatDifference(difference, { color })).join('\n');
    process.stdout.write(`\n${plainText(`${name} (${file})`)}\n${shown}\n`);
    // After Ctrl-C, what was accepted so far is still saved.
    const decision = await terminalOperator.choose('Is this change intended?', DECISIONS).catch(() => undefined);
    hasQuit = decision === undefined;
    return (decision as Decision | undefined) ?? 'skip';
  };
  const report = await replayFlows(flows, {}, { warn, reviewer });
  await printReport(report, [{ name: 'terminal' }]);
  setResult(report.passed);
}
