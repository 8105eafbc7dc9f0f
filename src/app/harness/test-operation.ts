import type { AnyApplication } from '../application.js';
import { demandDescriptor, demandOptions } from '../define/checks.js';
import type { Operation } from '../define/operation-types.js';
import type { Principal } from '../dispatch/permissions.js';
import type { DispatchResult } from '../dispatch/result.js';
import type { InputOf } from '../schema.js';

export interface TestOperationOptions<Target extends Operation> {
  readonly application: AnyApplication;
  readonly operation: Target;
  readonly input: NoInfer<InputOf<Target['input']>>;
  /** By default, one that holds just the operation's permissions. `null` calls anonymously. */
  readonly principal?: Principal | null | undefined;
  /** On by default. */
  readonly trace?: boolean | undefined;
}

/** Dispatches a command, with a trace and a principal who may call it. */
export function testCommand<Target extends Operation & { readonly kind: 'command' }>(
  options: TestOperationOptions<Target>,
): Promise<DispatchResult<Target>> {
  return testOperation('command', 'testCommand()', options);
}

/** Dispatches a query, with a trace and a principal who may call it. */
export function testQuery<Target extends Operation & { readonly kind: 'query' }>(
  options: TestOperationOptions<Target>,
): Promise<DispatchResult<Target>> {
  return testOperation('query', 'testQuery()', options);
}

async function testOperation<Target extends Operation>(
  kind: Operation['kind'],
  subject: string,
  options: TestOperationOptions<Target>,
): Promise<DispatchResult<Target>> {
  demandOptions(options, ['application', 'operation', 'input', 'principal', 'trace'], subject);
  const { application, operation, input, trace = true } = options;
  demandDescriptor(operation, 'operation', "'operation'", 'an operation of a feature, such as notes.operations.create');
  if (operation.kind !== kind)
    throw new TypeError(`${subject} takes a ${kind}, but ${operation.id} is a ${operation.kind}.`);
  const { principal = { id: 'test-principal', permissions: [...operation.permissions] } } = options;
  return application.dispatch(operation, { input, principal, trace });
}
