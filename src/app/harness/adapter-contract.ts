import { inspect, types } from 'node:util';
import { demand, demandFunction, demandObject, demandText, methodOf } from '../define/checks.js';
import { NEVER_ABORTED } from '../dispatch/signals.js';

/** One call to a handler, and what must be true of its output. */
export type AdapterContractCase<Adapter> = {
  [Key in keyof Adapter & string]: Adapter[Key] extends (input: infer Input, ...rest: never[]) => infer Output
    ? { readonly id: string; readonly operation: Key; readonly input: Input; assert(output: Awaited<Output>): unknown }
    : never;
}[keyof Adapter & string];

export interface AdapterContract<Adapter> {
  readonly id: string;
  /** They run in order on one implementation, so a case may rely on those before it. */
  readonly cases: readonly AdapterContractCase<Adapter>[];
}

export interface AdapterContractResult {
  readonly contractId: string;
  readonly passedCases: readonly string[];
}

/** The handlers of a contract, which may also take `{ signal }`. */
export type ContractHandlers<Adapter> = {
  readonly [Key in keyof Adapter]: Adapter[Key] extends (input: infer Input, ...rest: never[]) => infer Output
    ? (input: Input, context: { readonly signal: AbortSignal }) => Awaited<Output> | PromiseLike<Awaited<Output>>
    : Adapter[Key];
};

type AnyCase = AdapterContractCase<Record<string, (input: unknown) => unknown>>;

/** The behaviour that every implementation of a port must have. */
export function defineAdapterContract<Adapter>(contract: AdapterContract<Adapter>): AdapterContract<Adapter> {
  const { id, cases } = contract as { id: string; cases: readonly AnyCase[] };
  demandText(id, 'The id of a contract');
  demand(Array.isArray(cases), `The cases of contract '${id}'`, 'a list', cases);
  const seen = new Set<string>();
  for (const each of cases) {
    demandText(each.id, `A case id of contract '${id}'`);
    if (seen.has(each.id)) throw new TypeError(`Contract '${id}' has more than one case '${each.id}'.`);
    demandFunction(each.assert, `The assert of case '${each.id}'`);
    seen.add(each.id);
  }
  return { id, cases: [...contract.cases] };
}

/** Runs the cases on an object of handlers, such as `adapter.operations`. Rethrows the first error, naming its case. */
export async function runAdapterContract<Adapter>(
  contract: AdapterContract<Adapter>,
  handlers: NoInfer<ContractHandlers<Adapter>>,
): Promise<AdapterContractResult> {
  demandObject(handlers, `The implementation for contract '${contract.id}'`);
  const passedCases: string[] = [];
  for (const each of contract.cases as readonly AnyCase[]) {
    const place = `Contract '${contract.id}', case '${each.id}'`;
    const handler = methodOf(handlers, each.operation);
    if (!handler) {
      const fix = 'descriptorType' in handlers ? ' Pass adapter.operations, not the adapter.' : '';
      throw new TypeError(`${place}: the implementation has no method '${each.operation}'.${fix}`);
    }
    try {
      await each.assert(await handler(each.input, { signal: NEVER_ABORTED }));
    } catch (error) {
      throw withPlace(error, place);
    }
    passedCases.push(each.id);
  }
  return { contractId: contract.id, passedCases };
}

/** Keeps the error itself where it can, since a test runner draws its diff from the error's own fields. */
function withPlace(error: unknown, place: string): unknown {
  if (!(error instanceof Error || types.isNativeError(error)))
    return new Error(`${place}: ${inspect(error)}`, { cause: error });
  const { message, stack } = error;
  const placed = `${place}: ${message}`;
  // Defined, not assigned: the message of a DOMException or a ZodError is a getter.
  const define = (key: string, value: unknown) =>
    Reflect.defineProperty(error, key, { value, writable: true, configurable: true });
  if (!define('message', placed)) return new Error(placed, { cause: error });
  const placedStack = message ? stack?.replace(message, () => placed) : stack;
  define('stack', placedStack);
  return error;
}
