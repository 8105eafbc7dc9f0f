import { demand, demandDescriptor, demandFunction, demandObject, demandOptions } from './define/checks.js';
import type { Subscription } from './define/event.js';
import { type Feature, type OperationOf, operationsOf } from './define/feature.js';
import type { Operation, Outcome } from './define/operation-types.js';
import { demandAdapter, type PortAdapter } from './define/port.js';
import { type CallOptions, type DispatchOptions, dispatch, type Runtime } from './dispatch/dispatcher.js';
import type { Observer } from './dispatch/observer.js';
import { type Authorize, isAllowed, type Principal } from './dispatch/permissions.js';
import { planOperation } from './dispatch/plan.js';
import { DispatchError, type DispatchResult } from './dispatch/result.js';
import { Lifecycle } from './lifecycle.js';
import type { InputOf } from './schema.js';
import { checkWiring } from './wiring.js';

const MODES = ['development', 'test', 'production'] as const;
const NO_OPTIONS = {};
export const APPLICATION_OPTIONS = ['features', 'adapters', 'mode', 'authorize', 'observer', 'subscribers'];

export type Mode = (typeof MODES)[number];

export interface ApplicationOptions<Features extends Feature = Feature, Token = unknown> {
  readonly features: readonly Features[];
  /** One for each port that an operation uses. */
  readonly adapters?: readonly PortAdapter[] | undefined;
  /** Ensures are not checked in `production`. */
  readonly mode?: Mode | undefined;
  readonly authorize?: Authorize | undefined;
  readonly observer?: Observer<Token> | undefined;
  readonly subscribers?: readonly Subscription[] | undefined;
}

/** The member of a union that has this id. */
export type WithId<Union extends { readonly id: string }, Id> = Union extends unknown
  ? Id extends Union['id']
    ? Union
    : never
  : never;

/** What every application has, whichever its operations. */
export interface AnyApplication {
  readonly mode: Mode;
  readonly operations: readonly Operation[];
  /** Never rejects: a caller's mistake or a failure is a result too. The input may be anything, since it is checked. */
  dispatch<Target extends Operation>(operation: Target, options: DispatchOptions): Promise<DispatchResult<Target>>;
  dispatch(id: string, options: DispatchOptions): Promise<DispatchResult>;
  /** Whether the principal may call the operation. */
  authorize(operation: Operation, principal?: Principal | null): boolean;
  /** Runs the adapters' `init` hooks in order, once. */
  start(): Promise<this>;
  /** Refuses new dispatches, and runs the adapters' `dispose` hooks in reverse order, once. */
  close(): Promise<void>;
}

export interface Application<Operations extends Operation = Operation> extends AnyApplication {
  readonly operations: readonly Operations[];
  dispatch<Target extends Operation>(operation: Target, options: DispatchOptions): Promise<DispatchResult<Target>>;
  dispatch<Id extends Operations['id']>(
    id: Id,
    options: DispatchOptions,
  ): Promise<DispatchResult<WithId<Operations, Id>>>;
  dispatch(id: string, options: DispatchOptions): Promise<DispatchResult>;
  /** Resolves to the outcome. Throws a `DispatchError` for a rejection or a fault. */
  call<Id extends Operations['id']>(
    id: Id,
    input: InputOf<WithId<Operations, Id>['input']>,
    options?: CallOptions,
  ): Promise<Outcome<WithId<Operations, Id>>>;
}

/** Joins features to the adapters of their ports. Throws one `ApplicationDefinitionError` for all wiring mistakes. */
export function createApplication<Features extends Feature, Token = unknown>(
  options: ApplicationOptions<Features, Token>,
): Application<OperationOf<Features>> {
  demandOptions(options, APPLICATION_OPTIONS, 'createApplication()');
  checkOptions(options);
  const { features, adapters = [], mode = modeOfEnvironment(), authorize, observer, subscribers = [] } = options;
  checkWiring(features, adapters, subscribers);

  const operations = operationsOf(features);
  const byPort = new Map(adapters.map((adapter) => [adapter.portId, adapter]));
  const plans = new Map(operations.map((each) => [each.id, planOperation(each, byPort, mode !== 'production')]));
  const lifecycle = new Lifecycle([...adapters]);
  const runtime: Runtime = { plans, lifecycle, authorize, observer, subscribers: [...subscribers] };
  const app: Application = {
    mode,
    operations,
    dispatch: (target: string | Operation, given?: DispatchOptions) =>
      dispatch(runtime, target, given?.input, given ?? NO_OPTIONS, wholeResult),
    call: (id, input, given) => dispatch(runtime, id, input, given ?? NO_OPTIONS, outcomeOrThrow),
    authorize: (operation, principal) => isAllowed(operation, principal ?? undefined, authorize),
    start: () => lifecycle.start().then(() => app),
    close: () => lifecycle.close(),
  };
  return app as AnyApplication as Application<OperationOf<Features>>;
}

export function checkOptions({ adapters = [], mode, authorize, observer, subscribers = [] }: ApplicationOptions): void {
  demand(Array.isArray(adapters), "'adapters'", 'a list', adapters);
  for (const [index, adapter] of adapters.entries()) demandAdapter(adapter, `adapters[${index}]`);
  demand(Array.isArray(subscribers), "'subscribers'", 'a list', subscribers);
  for (const [index, subscriber] of subscribers.entries()) {
    demandDescriptor(subscriber, 'subscription', `subscribers[${index}]`, 'made by subscription()');
  }
  demand(mode === undefined || MODES.includes(mode), "'mode'", `one of ${MODES.join(', ')}`, mode);
  if (authorize !== undefined) demandFunction(authorize, "'authorize'");
  if (observer !== undefined) demandObject(observer, "'observer'");
}

function modeOfEnvironment(): Mode {
  return MODES.find((mode) => mode === process.env.NODE_ENV) ?? 'development';
}

function wholeResult(result: DispatchResult): DispatchResult {
  return result;
}

function outcomeOrThrow(result: DispatchResult): Outcome {
  if (result.kind === 'completed') return result.outcome;
  throw new DispatchError(result.operationId, result);
}
