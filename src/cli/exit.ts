import { writeSync } from 'node:fs';
import { CommanderError } from 'commander';
import { plainText } from '../support/terminal-text.js';
import { messageOf, UserError } from '../support/user-error.js';

const EXIT = { passed: 0, failed: 1, couldNotStart: 2 } as const;

let hasFailed = false;
let failing: Promise<void> | undefined;
let onStrayError = (error: UserError): void => {
  failing ??= fail(error, EXIT.failed);
};
let isFinished = false;
let lostOutput = false;

export function setResult(passed: boolean): void {
  hasFailed ||= !passed;
}

/** Takes over errors that project code throws outside any step, which otherwise end the command at once. */
export function handleStrayErrors(handler: (error: UserError) => void): void {
  onStrayError = handler;
}

/** Runs a command and ends the process. It exits 0 only if the command itself got to its end and said all it had to. */
export function runToExit(command: () => Promise<unknown>): void {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => (lostOutput = true));
  process.on('uncaughtException', (error) =>
    onStrayError(
      new UserError(`The project's code threw outside any step: ${messageOf(error)}`, {
        fix: 'Await the promise, or catch the error, in the handler or adapter that started it.',
      }),
    ),
  );
  process.on('exit', () => {
    if (isFinished) return;
    process.exitCode = EXIT.failed;
    writeSync(
      2,
      "Error: The project's code ended the process, or waits for something that cannot happen, before the command was done.\nA handler must return or throw, and must not call process.exit().\n",
    );
  });
  command().then(
    () => failing ?? finish(hasFailed ? EXIT.failed : EXIT.passed),
    (error) =>
      error instanceof CommanderError ? finish(error.exitCode && EXIT.couldNotStart) : fail(error, EXIT.couldNotStart),
  );
}

async function fail(error: unknown, code: number): Promise<void> {
  const { Secrets } = await import('../cassette/secrets/secrets.js');
  // Only a fault of our own needs its stack, and a system error explains itself.
  const isExplained = error instanceof UserError || !(error instanceof Error) || 'code' in error;
  const text = isExplained ? messageOf(error) : `${error.stack}`;
  process.stderr.write(`Error: ${plainText(new Secrets().cleanToShow(text))}\n`);
  await finish(code);
}

/** Exits outright, since project code may have left a timer or a socket open. */
async function finish(code: number): Promise<void> {
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  );
  isFinished = true;
  process.exit(lostOutput || process.stdout.errored ? code || EXIT.failed : code);
}
