import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Awaitable } from './promises.js';

/** Any Standard Schema, such as one from Zod or Valibot. */
export type Schema<Input = unknown, Output = Input> = StandardSchemaV1<Input, Output>;
/** What a schema accepts. */
export type InputOf<S extends Schema> = StandardSchemaV1.InferInput<S>;
/** What a schema gives back. */
export type OutputOf<S extends Schema> = StandardSchemaV1.InferOutput<S>;

export interface SchemaIssue {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

/** Why a value was not accepted: the schema found issues in it, or threw. */
export type Refusal = { readonly issues: readonly SchemaIssue[] } | { readonly cause: unknown };

type Result<T = unknown> = StandardSchemaV1.Result<T>;

export function isSchema(value: unknown): value is Schema {
  return typeof (value as Partial<Schema> | null | undefined)?.['~standard']?.validate === 'function';
}

/** The parsed value, in a `Promise` only if the schema is asynchronous. Throws what `refuse` makes of a bad one. */
export function parse(schema: Schema, value: unknown, refuse: (refusal: Refusal) => Error): unknown {
  let result: Awaitable<Result>;
  try {
    result = schema['~standard'].validate(value);
  } catch (cause) {
    throw refuse({ cause });
  }
  if (!('then' in result)) return unwrap(result, refuse);
  return Promise.resolve(result).then(
    (settled) => unwrap(settled, refuse),
    (cause) => Promise.reject(refuse({ cause })),
  );
}

/** Such as `title: Too small; tags.0: Expected a string`. */
export function describeIssues(issues: readonly SchemaIssue[]): string {
  return issues
    .map(({ path, message }) => (path.length ? `${path.map(String).join('.')}: ${message}` : message))
    .join('; ');
}

/** A schema of our own, for the few values that the user gives none for. */
export function defineSchema<Input, Output = Input>(
  validate: (value: unknown) => Awaitable<Result<Output>>,
): Schema<Input, Output> {
  return { '~standard': { version: 1, vendor: 'realm-replay', validate } } as Schema<Input, Output>;
}

function unwrap(result: Result, refuse: (refusal: Refusal) => Error): unknown {
  if (!result.issues) return result.value;
  // Valibot's issues and path segments hold the input itself, which must not reach an HTTP reply.
  const issues = Array.from(result.issues, ({ path = [], message }) => ({
    path: Array.from(path, (segment) => (typeof segment === 'object' ? segment.key : segment)),
    message,
  }));
  throw refuse({ issues });
}
