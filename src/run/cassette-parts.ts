import type { Cassette, ScopeLabel } from '../cassette/format.js';

/** The calls and clocks of one step, or of one of its attempts. */
export function partOf(cassette: Cassette, step: string, attempt?: number): Cassette {
  const isWanted = (label: ScopeLabel): boolean =>
    label.step === step && (attempt === undefined || (label.attempt ?? 1) === attempt);
  return { ...keepOnly(cassette, isWanted), run: undefined };
}

export function keepOnly(cassette: Cassette, isWanted: (label: ScopeLabel) => boolean): Cassette {
  const scopes = cassette.scopes?.filter(isWanted);
  return { ...cassette, scopes: scopes?.length ? scopes : undefined, calls: cassette.calls.filter(isWanted) };
}

export function withStepRenamed(cassette: Cassette, from: string, to: string): Cassette {
  const renamed = <T extends ScopeLabel>(label: T): T => (label.step === from ? { ...label, step: to } : label);
  return { ...cassette, scopes: cassette.scopes?.map(renamed), calls: cassette.calls.map(renamed) };
}
