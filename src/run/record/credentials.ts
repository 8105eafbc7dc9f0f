import { isWrite } from '../../cassette/format.js';
import { standInsIn } from '../../cassette/secrets/stand-ins.js';
import { partOf } from '../cassette-parts.js';
import { type Earlier, versionsOf } from './earlier.js';
import type { LivePass } from './live-pass.js';

/** A live step was about to send a stand-in that a reused step handed it. */
export class CredentialNeeded extends Error {
  readonly step: string;
  readonly standIn: string;

  constructor(step: string, standIn: string) {
    super(`Step '${step}' needs the secret behind ${standIn}, which no recording stores.`);
    this.step = step;
    this.standIn = standIn;
  }
}

/** A stand-in that no reused step handed on is only quoted, as in a diff of a fixture. */
export function refuseStandIns(step: string, value: unknown, { handedOn }: LivePass): void {
  const standIn = standInsIn(JSON.stringify(value)).find((found) => handedOn.has(found));
  if (standIn !== undefined) throw new CredentialNeeded(step, standIn);
}

/** Notes the stand-ins in what a step took from an earlier recording. */
export function noteHandedOn(reused: unknown, { handedOn }: LivePass): void {
  for (const standIn of standInsIn(JSON.stringify(reused))) handedOn.add(standIn);
}

/** A handler that found out only after a write that it lacks a credential would have to send that write twice. */
export function refuseForeseenStandIns(step: string, { handedOn, reusable }: LivePass): void {
  const requests = versionsOf(step, reusable(step))
    .flatMap(({ cassette }) => (cassette ? partOf(cassette, step).calls : []))
    .map(({ request }) => request);
  if (handedOn.size === 0 || !requests.some(({ method }) => isWrite(method))) return;
  // Live code reads the real value of a named secret.
  const needed = standInsIn(JSON.stringify(requests)).find(
    (mark) => handedOn.has(mark) && !mark.startsWith('__secret_'),
  );
  if (needed !== undefined) throw new CredentialNeeded(step, needed);
}

/** The first step, of those not yet made live, in which a stand-in appears. */
export function originOf(standIn: string, { steps }: Earlier, live: ReadonlySet<string>): string | undefined {
  for (const [step, { entries, cassette }] of steps) {
    const received = [
      entries.map(({ reply, result, answer, output }) => [reply, result, answer, output]),
      cassette?.calls.map(({ response }) => response),
    ];
    if (!live.has(step) && standInsIn(JSON.stringify(received)).includes(standIn)) return step;
  }
  return undefined;
}
