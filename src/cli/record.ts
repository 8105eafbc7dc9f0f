import { printReport } from '../report/reporters.js';
import type { RecordOptions } from '../run/record/options.js';
import { recordFlows } from '../run/record/record-flow.js';
import { UserError } from '../support/user-error.js';
import { handleStrayErrors, setResult } from './exit.js';
import { hasTerminal, terminalOperator } from './operator.js';
import { terminalProgress } from './progress.js';

export async function record(flow: string | undefined, options: RecordOptions): Promise<void> {
  // The first signal lets the recording stop its tool servers and note its progress. A second one ends the process.
  const interrupt = new AbortController();
  // The listener has to stay after the first: signal-exit ends the process when it finds itself the only one.
  const onSignal = (signal: NodeJS.Signals): void => {
    if (interrupt.signal.aborted) process.off(signal, onSignal).kill(process.pid, signal);
    else interrupt.abort(new UserError('The recording was interrupted.'));
  };
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, onSignal);
  handleStrayErrors((error) => interrupt.abort(error));

  const operator = hasTerminal() ? terminalOperator : undefined;
  const report = await recordFlows(flow, options, { operator, progress: terminalProgress(), signal: interrupt.signal });
  await printReport(report, [{ name: 'terminal' }]);
  setResult(report.passed);
}
