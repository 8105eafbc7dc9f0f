import { demand, demandOptions } from '../define/checks.js';

export interface DeterministicIdOptions {
  /** `id-` by default. */
  readonly prefix?: string | undefined;
  /** The first number; 1 by default. */
  readonly start?: number | undefined;
  /** The least number of digits. */
  readonly padding?: number | undefined;
  /** Ids to hand out before the counting begins. */
  readonly values?: readonly string[] | undefined;
}

export interface DeterministicIdGenerator {
  next(): string;
  /** What `next()` will give. */
  peek(): string;
  reset(): void;
  /** How often `next()` was called. */
  calls(): number;
}

/** Hands out `id-1`, `id-2` and so on. */
export function createDeterministicIdGenerator(options: DeterministicIdOptions = {}): DeterministicIdGenerator {
  demandOptions(options, ['prefix', 'start', 'padding', 'values'], 'createDeterministicIdGenerator()');
  const { prefix = 'id-', start = 1, padding = 0, values = [] } = options;
  demand(Number.isSafeInteger(start), "'start'", 'an integer', start);
  demand(Number.isSafeInteger(padding) && padding >= 0, "'padding'", 'an integer from 0', padding);
  demand(Array.isArray(values), "'values'", 'a list', values);
  const first = [...values];
  let calls = 0;
  const peek = () => first[calls] ?? `${prefix}${String(start + calls - first.length).padStart(padding, '0')}`;
  return {
    next() {
      const id = peek();
      calls += 1;
      return id;
    },
    peek,
    reset() {
      calls = 0;
    },
    calls: () => calls,
  };
}
