import { LONGEST_TIMER_MS } from '../support/longest-timer.js';
import { LawViolation, showError, violation, WiringGap } from './expect.js';
import { DEFAULT_TIMEOUT_MS, Watchdog } from './watchdog.js';

/** One test of a store. `run` rejects if the store breaks the law. */
export interface ContractCase<Law extends string> {
  law: Law;
  name: string;
  run(): Promise<void>;
}

export interface ContractAdapter<Store> {
  store: Store;
  /** How long a case waits for the store before it fails. The default is 4000. */
  timeoutMs?: number;
}

/** A case before it meets a store. Tables of these are built once, so that listing a contract costs next to nothing. */
export interface Rule<Law extends string, Bench, Need extends string = never> {
  law: Law;
  name: string;
  /** What the store or the adapter must have for the case to apply. */
  needs?: readonly Need[];
  check(bench: Bench): Promise<void> | void;
}

export interface CaseSetting<Store, Bench, Need> {
  adapter: ContractAdapter<Store>;
  /** Builds what a check works with, around the watched store. */
  bench(store: Store, watchdog: Watchdog): Bench;
  /** Why a need is not met, if it is not. */
  whyUnmet?(need: Need): string | undefined;
  /** Goes before each name. */
  label?: string;
}

export function toCases<Law extends string, Store extends object, Bench, Need extends string = never>(
  rules: readonly Rule<Law, Bench, Need>[],
  { adapter, bench, whyUnmet, label = '' }: CaseSetting<Store, Bench, Need>,
): ContractCase<Law>[] {
  const timeoutMs = adapter.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  if (!(timeoutMs > 0 && timeoutMs <= LONGEST_TIMER_MS)) {
    throw new WiringGap(`${label}adapter.timeoutMs is ${timeoutMs}`, 'Pass a positive number of milliseconds.');
  }
  return rules.map(({ law, name, needs, check }) => {
    const unmet = needs?.map((need) => whyUnmet?.(need)).find((reason) => reason !== undefined);
    if (unmet) return { law, name: `SKIPPED — ${unmet}: ${label}${name}`, run: async () => {} };

    async function run(): Promise<void> {
      const watchdog = new Watchdog(timeoutMs);
      try {
        await watchdog.guard(() => check(bench(watchdog.watch(adapter.store), watchdog)));
      } catch (error) {
        if (error instanceof WiringGap) throw error;
        const failure = asViolation(error, watchdog.throwerOf(error));
        failure.message = `${law}: ${label}${name}\n${failure.message}`;
        throw failure;
      }
    }
    return { law, name: label + name, run };
  });
}

/** Throws unless the adapter has each field, with a value of that type. */
export function assertWired(contract: string, adapter: object | undefined, types: Record<string, string>): void {
  for (const [field, type] of Object.entries(types)) {
    const value: unknown = adapter && Reflect.get(adapter, field);
    if (value !== null && typeof value === type) continue;
    const found = value === undefined || value === null ? String(value) : `of type ${typeof value}`;
    throw new WiringGap(`${contract}: adapter.${field} is ${found}`, `Pass a value of type ${type}.`);
  }
}

function asViolation(error: unknown, thrower: string | undefined): LawViolation {
  if (error instanceof LawViolation) return error;
  if (thrower) return violation(`${thrower} to resolve`, `it rejected with ${showError(error)}`, error);
  return violation('the case to run to its end', `it stopped with ${showError(error)}`, error);
}
