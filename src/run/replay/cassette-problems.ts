import type { Problem } from '../../cassette/player.js';
import type { TestFixture } from '../../fixture/format.js';
import type { Difference } from '../../report/model.js';
import { type Flow, isAlwaysMocked, serviceOf } from '../flow.js';

/** The problems that count. Calls recorded for code that a mock now stands in for are not expected. */
export function countedProblems(
  flow: Flow,
  fixture: TestFixture,
  problems: readonly Problem[],
  ran: Set<string>,
): Problem[] {
  const standsIn = (step: string): boolean => {
    const service = serviceOf(flow, step);
    return isAlwaysMocked(flow, step) || (service !== undefined && !fixture.cassette?.services?.includes(service));
  };
  return problems.filter(({ kind, step = '' }) => kind !== 'unused' || !ran.has(step) || !standsIn(step));
}

export function differencesOfProblem({ kind, step, message, write, changes = [] }: Problem): Difference[] {
  const refused = kind === 'connection' || kind === 'program';
  const difference: Difference = {
    kind: refused ? 'error' : write ? 'write' : 'request',
    ...(step !== undefined && step !== 'run' && { step }),
    message,
    ...(!refused && kind !== 'unused' && { stale: true }),
  };
  if (changes.length === 0) return [difference];
  // The whole message lists every change, so the later ones repeat only its first line.
  const [headline = ''] = message.split('\n', 1);
  return changes.map(({ path, before, after }, index) => ({
    ...difference,
    message: index === 0 ? message : headline,
    path,
    expected: before,
    actual: after,
  }));
}
