import { isObject, type JsonObject, mapValues } from '../support/values.js';
import { type RunValues, resolveRunPath } from './paths.js';

/** Builds a step's params. A path that finds nothing leaves its key `undefined`. Values are shared, not copied. */
export function resolveInputMap(map: JsonObject, values: RunValues): JsonObject {
  return mapValues(map, (node) => {
    if (typeof node === 'string') return resolveRunPath(values, node);
    if (!isObject(node)) return undefined;
    return Object.hasOwn(node, '$literal') ? node.$literal : resolveInputMap(node, values);
  });
}
