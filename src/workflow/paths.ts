import type { JsonObject } from '../support/values.js';

/** What conditions, templates and `input_map` can read of a run. */
export interface RunValues {
  params: JsonObject;
  resources: JsonObject;
}

/** Walks a dotted path through objects and arrays. Anything else on the way gives `undefined`. */
export function resolvePath(root: unknown, path: string): unknown {
  let value = root;
  for (const key of path.split('.')) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as JsonObject)[key];
  }
  return value;
}

/** Resolves a path that starts with `run.params` or `context.resources`. */
export function resolveRunPath({ params, resources }: RunValues, path: string): unknown {
  return resolvePath({ run: { params }, context: { resources } }, path);
}
