import { createRequire } from 'node:module';
import { inspect } from 'node:util';
import type * as FastCheck from 'fast-check';
import { demandDescriptor, demandOptions } from '../define/checks.js';
import type { Ensure, EnsureContext, Operation } from '../define/operation-types.js';

type ContextOf<Target extends Operation> = EnsureContext<Target['input'], Target['output']>;

export class EnsureViolationError extends Error {
  override name = 'EnsureViolationError';

  constructor(
    readonly operationId: string,
    readonly violated: readonly string[],
    readonly context: EnsureContext,
  ) {
    super(`${operationId} violates ${violated.join(', ')} with ${inspect(context, { depth: 6 })}`);
  }
}

/** The names of the ensures that do not hold for this input and output, in declared order. Nothing is parsed. */
export function checkEnsures<Target extends Operation>(
  operation: Target,
  context: NoInfer<ContextOf<Target>>,
): string[] {
  demandDescriptor(operation, 'operation', 'The operation', 'made by command() or query()');
  const ensures = Object.entries(operation.ensures as Record<string, Ensure>);
  return ensures.filter(([, ensure]) => ensure.check(context) !== true).map(([name]) => name);
}

export function assertEnsures<Target extends Operation>(operation: Target, context: NoInfer<ContextOf<Target>>): void {
  const violated = checkEnsures(operation, context);
  if (violated.length > 0) throw new EnsureViolationError(operation.id, violated, context);
}

export interface EnsuresPropertyOptions<Target extends Operation> {
  readonly operation: Target;
  /** A fast-check arbitrary of `{ input, output }`. */
  readonly contexts: FastCheck.Arbitrary<NoInfer<ContextOf<Target>>>;
  /** For fast-check. By default the seed is fixed, and there are 100 runs. */
  readonly parameters?: FastCheck.Parameters<[NoInfer<ContextOf<Target>>]> | undefined;
}

/** Asserts the ensures over generated contexts. Throws fast-check's error, which shows the smallest counterexample. */
export function checkEnsuresProperty<Target extends Operation>(options: EnsuresPropertyOptions<Target>): void {
  demandOptions(options, ['operation', 'contexts', 'parameters'], 'checkEnsuresProperty()');
  const { operation, contexts, parameters } = options;
  // Loaded on first use, and with `require` because this function is synchronous.
  const fastCheck: typeof FastCheck = createRequire(import.meta.url)('fast-check');
  const property = fastCheck.property(contexts, (context) => assertEnsures(operation, context));
  fastCheck.assert(property, { seed: 20260723, numRuns: 100, ...parameters });
}
