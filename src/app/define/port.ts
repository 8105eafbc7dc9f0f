import { mapValues } from '../../support/values.js';
import type { Awaitable } from '../promises.js';
import type { InputOf, OutputOf, Schema } from '../schema.js';
import {
  demand,
  demandDescriptor,
  demandFunction,
  demandId,
  demandKey,
  demandObject,
  demandOptions,
  demandSchema,
  methodOf,
} from './checks.js';

export type EffectKind = 'read' | 'write' | 'time' | 'random' | 'external';

export interface PortOperationOptions<Input extends Schema = Schema, Output extends Schema = Schema> {
  readonly input: Input;
  readonly output: Output;
  readonly timeoutMs?: number | undefined;
}

/** What `port.read` and its siblings give. It gets an id when it joins a port. */
export interface PortOperationDefinition<
  Kind extends EffectKind = EffectKind,
  Input extends Schema = Schema,
  Output extends Schema = Schema,
> extends PortOperationOptions<Input, Output> {
  readonly descriptorType: 'port-operation';
  readonly kind: Kind;
  readonly preset?: 'store';
}

export type PortOperation<
  PortId extends string = string,
  Key extends string = string,
  Definition extends PortOperationDefinition = PortOperationDefinition,
> = Definition & { readonly id: `${PortId}.${Key}`; readonly portId: PortId; readonly opKey: Key };

export interface EffectContext {
  /** Aborts when the caller's signal does, or when the operation's `timeoutMs` has passed. */
  readonly signal: AbortSignal;
}

export type EffectHandler<Operation extends PortOperationOptions = PortOperationOptions> = (
  input: OutputOf<Operation['input']>,
  context: EffectContext,
) => Awaitable<InputOf<Operation['output']>>;

export type PortDefinitions = Readonly<Record<string, PortOperationDefinition>>;

export type PortHandlers<Definitions extends PortDefinitions> = {
  readonly [Key in keyof Definitions]: EffectHandler<Definitions[Key]>;
};

export interface AdapterHooks {
  readonly init?: (() => unknown) | undefined;
  readonly dispose?: (() => unknown) | undefined;
}

export type AnyHandlers = Readonly<Record<string, (input: never, context: EffectContext) => unknown>>;

export interface PortAdapter<Handlers extends object = AnyHandlers> extends AdapterHooks {
  readonly descriptorType: 'port-adapter';
  readonly portId: string;
  readonly operations: Handlers;
}

export type PortOperations<Id extends string, Definitions extends PortDefinitions> = {
  readonly [Key in keyof Definitions & string]: PortOperation<Id, Key, Definitions[Key]>;
};

export type Port<Id extends string, Definitions extends PortDefinitions> = PortOperations<Id, Definitions> & {
  readonly id: Id;
  readonly operations: PortOperations<Id, Definitions>;
  adapter(handlers: PortHandlers<Definitions>, hooks?: AdapterHooks): PortAdapter<PortHandlers<Definitions>>;
};

const RESERVED_KEYS = ['id', 'operations', 'adapter'];

export function definePort<const Id extends string, Definitions extends PortDefinitions>(
  id: Id,
  definitions: Definitions,
): Port<Id, Definitions> {
  demandId(id, 'The id of a port');
  demandObject(definitions, `The operations of port '${id}'`);
  const operations = mapValues(definitions, (definition, opKey) => {
    demandKey(opKey, `A key of port '${id}'`);
    demand(!RESERVED_KEYS.includes(opKey), `A key of port '${id}'`, `none of ${RESERVED_KEYS.join(', ')}`, opKey);
    demandDescriptor(
      definition,
      'port-operation',
      `${id}.${opKey}`,
      'made by port.read, write, time, random or external',
    );
    return { ...definition, id: `${id}.${opKey}`, portId: id, opKey };
  });
  const adapter = (handlers: object, hooks: AdapterHooks = {}) => createAdapter(id, operations, handlers, hooks);
  return { ...operations, id, operations, adapter } as unknown as Port<Id, Definitions>;
}

export function portOperationOfKind<Kind extends EffectKind>(kind: Kind) {
  return <Input extends Schema, Output extends Schema>(
    options: PortOperationOptions<Input, Output>,
  ): PortOperationDefinition<Kind, Input, Output> => {
    demandOptions(options, ['input', 'output', 'timeoutMs'], `port.${kind}()`);
    const { input, output, timeoutMs } = options;
    demandSchema(input, `The input of port.${kind}()`);
    demandSchema(output, `The output of port.${kind}()`);
    const definition = { descriptorType: 'port-operation', kind, input, output } as const;
    if (timeoutMs === undefined) return definition;
    demand(Number.isFinite(timeoutMs) && timeoutMs > 0, 'timeoutMs', 'a finite number above 0', timeoutMs);
    return { ...definition, timeoutMs };
  };
}

export function demandAdapter(adapter: PortAdapter<object>, subject: string): void {
  demandDescriptor(adapter, 'port-adapter', subject, "made by a port's adapter() or memory()");
  demandObject(adapter.operations, `The operations of the adapter for '${adapter.portId}'`);
}

/** The same adapter, hooks included, with each handler replaced by what `wrap` makes of it. */
export function wrapHandlers<Adapter extends PortAdapter<object>>(
  adapter: Adapter,
  wrap: (handler: EffectHandler, effectId: string) => EffectHandler,
): Adapter {
  const operations = mapValues(adapter.operations as Record<string, EffectHandler>, (handler, key) =>
    typeof handler === 'function' ? wrap(handler.bind(adapter.operations), `${adapter.portId}.${key}`) : handler,
  );
  return { ...adapter, operations };
}

function createAdapter(portId: string, declared: PortDefinitions, handlers: object, hooks: AdapterHooks): PortAdapter {
  demandObject(handlers, `The handlers for port '${portId}'`);
  demandOptions(hooks, ['init', 'dispose'], `${portId}.adapter()`);
  for (const [name, hook] of Object.entries(hooks)) {
    if (hook !== undefined) demandFunction(hook, `The ${name} hook for port '${portId}'`);
  }
  const operations = mapValues(declared, (_, key) => methodOf(handlers, key));
  const missing = Object.keys(operations).filter((key) => operations[key] === undefined);
  if (missing.length > 0)
    throw new TypeError(`The adapter for port '${portId}' needs a handler for: ${missing.join(', ')}.`);
  return { descriptorType: 'port-adapter', portId, operations: operations as AnyHandlers, ...hooks };
}
