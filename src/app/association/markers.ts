import { demandDescriptor, demandText } from '../define/checks.js';
import type { Operation } from '../define/operation-types.js';

export interface OperationTest<Target extends Operation = Operation> {
  readonly kind: 'operation-test';
  readonly id: string;
  readonly operation: Target;
}

/** Marks the file that calls it as a test of the operation. `findUntestedOperations` reads the call from the source. */
export function defineOperationTest<Target extends Operation>(test: {
  readonly id: string;
  readonly operation: Target;
}): OperationTest<Target> {
  const { id, operation } = test;
  demandDescriptor(operation, 'operation', 'The tested operation', 'an operation, such as notes.operations.create');
  demandText(id, 'The id of an operation test');
  return Object.freeze({ kind: 'operation-test', id, operation });
}

/** As `defineOperationTest`, with the id `<operation id>.test` by default. */
export function associateOperationTest<Target extends Operation>(
  operation: Target,
  id = `${operation?.id}.test`,
): OperationTest<Target> {
  return defineOperationTest({ id, operation });
}
