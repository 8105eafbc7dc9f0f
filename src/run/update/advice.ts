import { entriesByStep, entriesOf } from '../../fixture/entries.js';
import type { FixtureReport } from '../../report/model.js';
import { type Flow, handlerOf } from '../flow.js';
import { recordCommand, replayCommand } from '../next-command.js';
import { isAcceptable, type Renamed } from './follow-renames.js';

/** The cheapest command that repairs a recorded fixture. A handler that has begun to fail is repaired in its code. */
export function adviceOn(flow: Flow, renamed: Renamed): Pick<FixtureReport, 'next' | 'error'> {
  const { name } = renamed.recording.fixture;
  const failure = newHandlerFailure(flow, renamed);
  if (failure) {
    const fix = 'Correct the handler. If it is meant to fail here, add --update to the next command.';
    return { error: `${failure}\n${fix}`, next: replayCommand(flow, name) };
  }
  const isOffline = isAcceptable(renamed.verdict.differences);
  return { next: isOffline ? replayCommand(flow, name, '--update') : recordCommand(flow, name, '--changed') };
}

function newHandlerFailure(flow: Flow, { recording, verdict }: Renamed): string | undefined {
  const recorded = entriesByStep(entriesOf(recording.fixture));
  for (const [step, attempts] of entriesByStep(entriesOf(verdict.observed))) {
    const { status, error, result } = attempts.at(-1) ?? {};
    const isNewFailure = status === 'error' && recorded.get(step)?.at(-1)?.status !== 'error';
    const ranItsCode = handlerOf(flow, step) !== undefined && result === undefined;
    // A step that lacks a recorded reply fails for that reason, and those after it have no differences of their own.
    const own = verdict.differences.filter((difference) => difference.step === step);
    if (isNewFailure && ranItsCode && own.length > 0 && isAcceptable(own)) return `Step '${step}' now fails: ${error}`;
  }
  return undefined;
}
