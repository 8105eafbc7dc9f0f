import { VERSION } from '../support/version.js';
import { OWN_RELEASE_LINE, RELEASE_LINE_KEY, type ReleaseLine } from './release-mark.js';
import { workflowError } from './workflow-error.js';

export type { ReleaseLine };

/** The release line of an instance or a class, if it has one. Never throws. */
export function releaseLineOf(value: unknown): ReleaseLine | undefined {
  try {
    const line = (markTarget(value) as Record<symbol, ReleaseLine | undefined>)[RELEASE_LINE_KEY];
    return typeof line?.generation === 'string' ? line : undefined;
  } catch {
    return undefined;
  }
}

/** Says that a store, or every instance of a class, was written against this copy of the engine. */
export function declareReleaseLine(classOrObject: object): void {
  if (releaseLineOf(classOrObject)) {
    assertReleaseLine(classOrObject);
    return;
  }
  if (!Reflect.defineProperty(markTarget(classOrObject) as object, RELEASE_LINE_KEY, { value: OWN_RELEASE_LINE })) {
    throw workflowError(
      'ENGINE_INTERNAL',
      'A frozen object cannot be marked. Call declareReleaseLine before freezing.',
    );
  }
}

/** Throws unless the store was declared against this version of the engine. */
export function assertReleaseLine(store: unknown, role = 'store'): void {
  const line = releaseLineOf(store);
  if (!line) {
    throw workflowError(
      'ENGINE_RELEASE_LINE_UNDECLARED',
      `The ${role} declares no release line. Call declareReleaseLine on its class, or on the object.`,
    );
  }
  if (line.generation !== VERSION) {
    throw workflowError(
      'ENGINE_RELEASE_LINE_MISMATCH',
      `The ${role} belongs to ${line.package} ${line.generation}, but this engine is ${VERSION}. Install one version only.`,
      { details: { expected: OWN_RELEASE_LINE, actual: line } },
    );
  }
}

function markTarget(value: unknown): unknown {
  return typeof value === 'function' ? (value.prototype ?? value) : value;
}
