import type { Processor, ServiceAdapter, StepHandler } from '../engine/extensions.js';
import type { ExtensionKind } from '../engine/registry.js';
import { suggestName } from '../support/suggest.js';
import { type Place, UserError } from '../support/user-error.js';
import { isObject } from '../support/values.js';
import { KINDS } from './manifest.js';

/** Something that project code offers under a name, not yet checked. */
export interface Extension {
  kind: ExtensionKind;
  name: string;
  instance: unknown;
  place(): Place;
}

const METHODS: Record<ExtensionKind, string[]> = {
  adapter: ['fetch', 'create', 'update'],
  handler: ['execute'],
  processor: ['process'],
};
const SECTIONS = KINDS.map((kind) => `${kind}s`);
const EXPORT_FIX = 'Write: export default { handlers: { name: handler }, adapters: { name: adapter } }';

/** The contents of an extension module's default export. */
export function readExtensionModule(exported: unknown, file: string): Extension[] {
  const refuse = (problem: string, fix = EXPORT_FIX): UserError => new UserError(problem, { file, fix });
  if (exported === undefined) throw refuse('The module has no default export.');
  if (!isObject(exported)) throw refuse('The default export must be a plain object.');
  if ('register' in exported || 'getAdapter' in exported)
    throw refuse('The default export must be a plain object, not a registry.');
  const unknown = Object.keys(exported).find((key) => !SECTIONS.includes(key));
  if (unknown !== undefined)
    throw refuse(`The default export has the unknown key '${unknown}'.`, suggestName(unknown, SECTIONS));
  return KINDS.flatMap((kind) => {
    const section = exported[`${kind}s`] ?? {};
    if (!isObject(section) || section instanceof Map)
      throw refuse(`'${kind}s' must be a plain object from names to ${kind}s.`);
    return Object.entries(section).map(([name, instance]) => ({ kind, name, instance, place: () => ({ file }) }));
  });
}

export function checkInstance({ kind, name, instance, place }: Extension): ServiceAdapter | StepHandler | Processor {
  const lacking = METHODS[kind].filter((method) => typeof Object(instance)[method] !== 'function');
  if (lacking.length === 0) return instance as ServiceAdapter | StepHandler | Processor;
  const fix =
    typeof instance === 'function'
      ? 'Give an instance here, not a class or a function.'
      : `Each ${kind} is an object with these methods: ${METHODS[kind].join(', ')}.`;
  throw new UserError(`The ${kind} '${name}' has no ${lacking.join(' or ')} method.`, { ...place(), fix });
}
