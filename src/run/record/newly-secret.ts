import type { Call } from '../../cassette/format.js';
import { exchangeOf } from '../../cassette/messages.js';
import { Secrets } from '../../cassette/secrets/secrets.js';
import { partOf } from '../cassette-parts.js';
import type { Flow } from '../flow.js';
import type { Recording } from '../replay/replay-run.js';
import type { EarlierStep } from './earlier.js';
import type { Plan } from './plan.js';

// A rule or a secret's name is usually added after its value was seen in a recording, which then must not be kept.

/** The earlier steps that hold a value which `redact` now covers. */
export function stepsToRedact({ flow, earlier }: Plan): EarlierStep[] {
  if (!flow.config.redact?.length) return [];
  return earlier
    .flatMap(({ steps }) => [...steps])
    .filter(([step, { entries, cassette }]) => needsRedacting(flow, entries, cassette && partOf(cassette, step).calls))
    .map(([, version]) => version);
}

export function holdsSecrets(flow: Flow, { fixture, cassette }: Recording, known: Secrets): boolean {
  const stored = [fixture, cassette?.calls];
  return (
    JSON.stringify(known.cleanValue(stored)) !== JSON.stringify(stored) ||
    needsRedacting(flow, fixture, cassette?.calls)
  );
}

function needsRedacting({ config: { redact } }: Flow, value: unknown, calls: readonly Call[] = []): boolean {
  if (!redact?.length) return false;
  const found = new Secrets({ redact }, {});
  found.learnValue(value, 'stored');
  for (const call of calls) found.learnExchange(exchangeOf(call));
  return found.count > 0;
}
