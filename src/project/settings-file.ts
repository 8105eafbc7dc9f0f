import { checkShape, refuseProblems, type Shape } from '../support/shape.js';
import { isObject } from '../support/values.js';
import { readYaml, type YamlDocument } from '../support/yaml-document.js';

/** Reads a YAML file of settings and refuses what does not fit. A key with nothing under it counts as absent. */
export function readSettings<Settings>(file: string, shape: Shape): { settings: Settings; document: YamlDocument } {
  const document = readYaml(file);
  const value = document.value ?? {};
  const isBlank = ([key, item]: [string, unknown]): boolean =>
    item === null && Object.hasOwn(shape.properties ?? {}, key);
  const settings = isObject(value)
    ? Object.fromEntries(Object.entries(value).filter((entry) => !isBlank(entry)))
    : value;
  refuseProblems(checkShape(shape, settings), document, file);
  return { settings: settings as Settings, document };
}
