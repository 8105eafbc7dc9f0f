import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { demandOptions } from '../define/checks.js';
import { type Feature, operationsOf } from '../define/feature.js';

export interface FindUntestedOptions {
  readonly features: readonly Feature[];
  /** The folder that holds the features' source and their tests; the working folder by default. */
  readonly root?: string | URL | undefined;
}

/** The ids of the operations that no test file is associated with, by a marker or by lying in the feature's folder. */
export async function findUntestedOperations(options: FindUntestedOptions): Promise<string[]> {
  demandOptions(options, ['features', 'root'], 'findUntestedOperations()');
  const { features, root = '.' } = options;
  const ids = operationsOf(features).map(({ id }) => id);
  const { testedOperations } = await import('./tested-operations.js');
  const tested = await testedOperations(features, resolve(typeof root === 'string' ? root : fileURLToPath(root)));
  return ids.filter((id) => !tested.has(id));
}
