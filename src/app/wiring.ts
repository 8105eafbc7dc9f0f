import { methodOf } from './define/checks.js';
import type { Subscription } from './define/event.js';
import { type Feature, operationsOf } from './define/feature.js';
import type { Operation } from './define/operation-types.js';
import type { PortAdapter } from './define/port.js';
import { routeShape } from './http/routes.js';

export interface DefinitionIssue {
  readonly code:
    | 'DUPLICATE_ID'
    | 'DUPLICATE_ADAPTER'
    | 'MISSING_ADAPTER'
    | 'INCOMPLETE_ADAPTER'
    | 'QUERY_WRITE_EFFECT'
    | 'QUERY_EMITS_EVENT'
    | 'HTTP_ROUTE_CONFLICT';
  readonly message: string;
  readonly id?: string;
}

/** Every mistake in how an application is put together. */
export class ApplicationDefinitionError extends TypeError {
  override name = 'ApplicationDefinitionError';

  constructor(readonly issues: readonly DefinitionIssue[]) {
    super(`The application is wired wrongly:${issues.map(({ code, message }) => `\n- ${code}: ${message}`).join('')}`);
  }
}

export function checkWiring(
  features: readonly Feature[],
  adapters: readonly PortAdapter[],
  subscribers: readonly Subscription[],
): void {
  const operations = [...new Set(operationsOf(features))];
  const issues = [
    ...duplicateIds(features, operations, subscribers),
    ...adapterIssues(operations, adapters),
    ...operations.filter(({ kind }) => kind === 'query').flatMap(queryIssues),
    ...routeConflicts(operations),
  ];
  if (issues.length > 0) throw new ApplicationDefinitionError(issues);
}

function duplicateIds(
  features: readonly Feature[],
  operations: readonly Operation[],
  subscribers: readonly Subscription[],
): DefinitionIssue[] {
  const effects = new Set(operations.flatMap((operation) => Object.values(operation.effects)));
  const emitted = operations.flatMap((operation) => Object.values(operation.emits));
  const events = new Set([...emitted, ...subscribers.map(({ event }) => event)]);
  const duplicates = {
    feature: clashes(features, ({ id }) => id),
    operation: clashes(operations, ({ id }) => id),
    'port operation': clashes(effects, ({ id }) => id),
    event: clashes(events, ({ id, version }) => `${id} ${version}`),
  };
  return Object.entries(duplicates).flatMap(([kind, groups]) =>
    groups.map(([{ id }]) => ({ code: 'DUPLICATE_ID', id, message: `More than one ${kind} has the id '${id}'.` })),
  );
}

function adapterIssues(operations: readonly Operation[], adapters: readonly PortAdapter[]): DefinitionIssue[] {
  const issues = new Map<string, DefinitionIssue>();
  const report = (code: DefinitionIssue['code'], id: string, message: string) => {
    if (!issues.has(`${code} ${id}`)) issues.set(`${code} ${id}`, { code, id, message });
  };
  for (const [{ portId }] of clashes(adapters, ({ portId }) => portId)) {
    report('DUPLICATE_ADAPTER', portId, `Port '${portId}' has more than one adapter. Keep one.`);
  }
  const byPort = new Map(adapters.map((adapter) => [adapter.portId, adapter]));
  for (const operation of operations) {
    for (const { id, portId, opKey } of Object.values(operation.effects)) {
      const adapter = byPort.get(portId);
      if (!adapter) {
        report('MISSING_ADAPTER', portId, `${operation.id} uses ${id}, but port '${portId}' has no adapter.`);
      } else if (!methodOf(adapter.operations, opKey)) {
        report('INCOMPLETE_ADAPTER', id, `${operation.id} uses ${id}, but the adapter has no handler '${opKey}'.`);
      }
    }
  }
  return [...issues.values()];
}

function queryIssues({ id, effects, emits }: Operation): DefinitionIssue[] {
  const issue = (code: DefinitionIssue['code'], deed: string): DefinitionIssue => ({
    code,
    id,
    message: `The query ${id} ${deed}. Make it a command.`,
  });
  const writes = Object.values(effects).filter(({ kind }) => kind === 'write');
  return [
    ...writes.map((effect) => issue('QUERY_WRITE_EFFECT', `writes through ${effect.id}`)),
    ...Object.values(emits).map((event) => issue('QUERY_EMITS_EVENT', `emits ${event.id}`)),
  ];
}

function routeConflicts(operations: readonly Operation[]): DefinitionIssue[] {
  const routes = operations.flatMap(({ id, http }) => (http ? [{ id, ...http }] : []));
  return clashes(routes, ({ method, path }) => `${method} ${routeShape(path)}`).flatMap(([first, ...others]) =>
    others.map(({ id, method, path }) => ({
      code: 'HTTP_ROUTE_CONFLICT',
      id,
      message: `${first.id} and ${id} both answer ${method} ${path}.`,
    })),
  );
}

/** The groups of two or more items that share a key. */
function clashes<T>(items: Iterable<T>, keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}
