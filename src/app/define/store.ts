import type { StandardSchemaV1 } from '@standard-schema/spec';
import { isObject, mapValues } from '../../support/values.js';
import { copy } from '../copy.js';
import { isThenable } from '../promises.js';
import { defineSchema, type InputOf, type OutputOf, type Schema } from '../schema.js';
import { demand, demandOptions, demandSchema } from './checks.js';
import {
  definePort,
  type Port,
  type PortAdapter,
  type PortHandlers,
  type PortOperationDefinition,
  portOperationOfKind,
} from './port.js';

export type RecordSchema = Schema<unknown, { readonly id: unknown }>;

export type StoreDefinitions<S extends RecordSchema> = {
  get: PortOperationDefinition<
    'read',
    Schema<OutputOf<S>['id']>,
    Schema<InputOf<S> | undefined, OutputOf<S> | undefined>
  >;
  list: PortOperationDefinition<'read', Schema<Record<string, never>>, Schema<readonly InputOf<S>[], OutputOf<S>[]>>;
  save: PortOperationDefinition<'write', S, S>;
  delete: PortOperationDefinition<'write', Schema<OutputOf<S>['id']>, Schema<boolean>>;
};

export type StorePort<Id extends string, S extends RecordSchema> = Port<Id, StoreDefinitions<S>> & {
  /** A new, empty adapter that keeps its records in memory. */
  memory(): PortAdapter<PortHandlers<StoreDefinitions<S>>>;
};

// A Standard Schema does not show its fields, so there is none to check an id with.
const ANY_ID = defineSchema((value) => ({ value }));
const NO_FILTER = defineSchema((value) => (isObject(value) ? { value: {} } : expected('an object')));
const BOOLEAN = defineSchema((value) => (typeof value === 'boolean' ? { value } : expected('true or false')));

/** A port with `get`, `list`, `save` and `delete` for records that have an `id`. */
export function defineStore<const Id extends string, S extends RecordSchema>(
  id: Id,
  record: S,
  options: { readonly timeoutMs?: number | undefined } = {},
): StorePort<Id, S> {
  demandSchema(record, `The record schema of store '${id}'`);
  demandOptions(options, ['timeoutMs'], 'port.store()');
  const read = portOperationOfKind('read');
  const write = portOperationOfKind('write');
  const definitions: Record<string, PortOperationDefinition> = {
    get: read({ input: ANY_ID, output: optional(record), ...options }),
    list: read({ input: NO_FILTER, output: listOf(record), ...options }),
    save: write({ input: record, output: record, ...options }),
    delete: write({ input: ANY_ID, output: BOOLEAN, ...options }),
  };
  const port = definePort(
    id,
    mapValues(definitions, (definition) => ({ ...definition, preset: 'store' as const })),
  );
  return { ...port, memory: () => port.adapter(memoryHandlers(new Map())) } as unknown as StorePort<Id, S>;
}

/** Records are copied on the way in and out, as a database would, so that changing one later changes nothing stored. */
export function memoryHandlers(records: Map<unknown, unknown>) {
  return {
    get: (id: unknown) => copy(records.get(id)),
    list: () => Array.from(records.values(), (record) => copy(record)),
    save(record: unknown) {
      demand(isObject(record) && record.id !== undefined, 'A stored record', 'an object with an id', record);
      records.set(record.id, copy(record));
      return record;
    },
    delete: (id: unknown) => records.delete(id),
  };
}

function optional(schema: Schema): Schema {
  return defineSchema((value) => (value === undefined ? { value } : schema['~standard'].validate(value)));
}

function listOf(schema: Schema): Schema {
  return defineSchema((value) => {
    if (!Array.isArray(value)) return expected('an array');
    const results = Array.from(value, (item) => schema['~standard'].validate(item));
    return results.some(isThenable) ? Promise.all(results).then(joinResults) : joinResults(results as Result[]);
  });
}

type Result = StandardSchemaV1.Result<unknown>;

function joinResults(results: Result[]): Result {
  const issues = results.flatMap(({ issues = [] }, index) =>
    issues.map(({ message, path = [] }) => ({ message, path: [index, ...path] })),
  );
  return issues.length > 0 ? { issues } : { value: results.map((result) => (result as { value: unknown }).value) };
}

function expected(kind: string): Result {
  return { issues: [{ message: `Expected ${kind}` }] };
}
