import type { Awaitable } from '../promises.js';
import type { InputOf, OutputOf, Schema } from '../schema.js';
import type { EventDefinition } from './event.js';
import type { EffectKind, PortOperation } from './port.js';

export type HttpMethod = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface HttpRoute {
  readonly method: HttpMethod;
  /** Such as `/notes/:id`. */
  readonly path: string;
  /** The status of a success; 200 by default. */
  readonly status?: number | undefined;
}

export interface ErrorOptions {
  /** The status of the reply; 422 by default. */
  readonly http?: number | undefined;
  readonly details?: Schema | undefined;
}

export type ErrorMap = Readonly<Record<string, Schema | ErrorOptions>>;
export type EffectMap = Readonly<Record<string, PortOperation>>;
export type QueryEffectMap = Readonly<Record<string, PortOperation & { readonly kind: Exclude<EffectKind, 'write'> }>>;
export type EventMap = Readonly<Record<string, EventDefinition>>;
/** The errors, effects or events of an operation that declares none. */
export type None = Record<never, never>;

export type DetailsSchema<Declared> = Declared extends Schema
  ? Declared
  : Declared extends { readonly details: infer Details extends Schema }
    ? Details
    : Schema<Record<string, never>>;

/** Registered by name, so that two copies of this package agree on it. */
export const FAILURE: unique symbol = Symbol.for('realm-replay.app.failure');

/** What `fail` gives, for `execute` to return. */
export interface Failure<Code = string> {
  readonly [FAILURE]: true;
  readonly code: Code;
  readonly details: unknown;
}

type DetailsArgument<Details> = None extends Details ? [details?: Details] : [details: Details];

export interface ExecutionContext<
  Input extends Schema = Schema,
  Errors extends ErrorMap = ErrorMap,
  Effects extends EffectMap = EffectMap,
  Emits extends EventMap = EventMap,
> {
  readonly input: OutputOf<Input>;
  readonly effects: {
    readonly [Alias in keyof Effects]: (
      input: InputOf<Effects[Alias]['input']>,
    ) => Promise<OutputOf<Effects[Alias]['output']>>;
  };
  readonly emit: { readonly [Alias in keyof Emits]: (payload: InputOf<Emits[Alias]['payload']>) => void };
  /** Makes a declared error. Return it; do not throw it. */
  readonly fail: <Code extends keyof Errors & string>(
    code: Code,
    ...details: DetailsArgument<InputOf<DetailsSchema<Errors[Code]>>>
  ) => Failure<Code>;
  readonly signal: AbortSignal;
}

export interface EnsureContext<Input extends Schema = Schema, Output extends Schema = Schema> {
  readonly input: OutputOf<Input>;
  readonly output: OutputOf<Output>;
}

export interface Ensure<Input extends Schema = Schema, Output extends Schema = Schema> {
  check(context: EnsureContext<Input, Output>): boolean;
}

/**
 * What `execute` may return. It is inferred as a `const` type, or TypeScript would widen `{ state: 'open' }` to
 * `{ state: string }` before it knows the output schema. That makes lists read-only, so those are accepted here.
 */
export type Returnable<Output extends Schema> = WithReadonlyLists<InputOf<Output>> | Failure;

type WithReadonlyLists<T> = T extends readonly [] | readonly [unknown, ...unknown[]] | Record<string, unknown>
  ? { readonly [Key in keyof T]: WithReadonlyLists<T[Key]> }
  : T extends readonly (infer Item)[]
    ? readonly WithReadonlyLists<Item>[]
    : T;

export interface CommandOptions<
  Input extends Schema = Schema,
  Output extends Schema = Schema,
  Errors extends ErrorMap = ErrorMap,
  Effects extends EffectMap = EffectMap,
  Emits extends EventMap = EventMap,
  Returned = Returnable<Output>,
> {
  readonly input: Input;
  readonly output: Output;
  readonly errors?: Errors;
  /** A caller needs all of them. */
  readonly permissions?: readonly string[];
  readonly http?: HttpRoute;
  readonly effects?: Effects;
  readonly emits?: Emits;
  readonly ensures?: Readonly<Record<string, Ensure<Input, Output>>>;
  execute(context: ExecutionContext<Input, Errors, Effects, Emits>): Awaitable<Returned>;
}

/** What `command` and `query` give. It gets an id when it joins a feature. */
export interface OperationDefinition<
  Kind extends 'command' | 'query' = 'command' | 'query',
  Input extends Schema = Schema,
  Output extends Schema = Schema,
  Errors extends ErrorMap = ErrorMap,
  Effects extends EffectMap = EffectMap,
  Emits extends EventMap = EventMap,
> {
  readonly descriptorType: 'operation';
  readonly kind: Kind;
  readonly input: Input;
  readonly output: Output;
  readonly errors: Errors;
  readonly permissions: readonly string[];
  readonly http?: HttpRoute;
  readonly effects: Effects;
  readonly emits: Emits;
  readonly ensures: Readonly<Record<string, { check(context: never): boolean }>>;
  execute(context: never): unknown;
}

export type Operation<Id extends string = string, Definition = OperationDefinition> = Definition & { readonly id: Id };

export type DomainError<Errors> = {
  [Code in keyof Errors & string]: {
    readonly code: Code;
    readonly details: string extends Code ? unknown : OutputOf<DetailsSchema<Errors[Code]>>;
  };
}[keyof Errors & string];

/** How a completed operation ended: with its output, or with one of its declared errors. */
export type Outcome<Of extends OperationDefinition = OperationDefinition> =
  | { readonly ok: true; readonly value: OutputOf<Of['output']> }
  | { readonly ok: false; readonly error: DomainError<Of['errors']> };
