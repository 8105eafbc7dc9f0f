import type { ModuleRequest } from './rewrite-module.js';

export type Namespace = Record<string, unknown>;

export function createNamespace(): Namespace {
  return Object.create(null, { [Symbol.toStringTag]: { value: 'Module' } });
}

export function defineLive(target: object, name: string, get: () => unknown): void {
  Object.defineProperty(target, name, { get, enumerable: true, configurable: true });
}

/**
 * A CommonJS module as `import` sees it. With `unwrap`, code that was compiled from a module gives its own default
 * export, as TypeScript has it; Node always gives the whole of `module.exports`.
 */
export function namespaceOfCommonJs(exports: unknown, unwrap: boolean): Namespace {
  const namespace = createNamespace();
  const properties: Namespace = Object(exports);
  for (const name of Object.keys(properties)) defineLive(namespace, name, () => properties[name]);
  const isCompiled = properties.__esModule || Reflect.get(properties, Symbol.toStringTag) === 'Module';
  if (!(unwrap && isCompiled)) defineLive(namespace, 'default', () => exports);
  return namespace;
}

/** Connects what one statement imports and exports to the module that it names. */
export function connect(request: ModuleRequest, from: Namespace, imports: object, exports: Namespace): void {
  const getter = (name: string | null) => () => (name === null ? from : from[name]);
  for (const [local, name] of request.imports) defineLive(imports, local, getter(name));
  for (const [exported, name] of request.reexports) defineLive(exports, exported, getter(name));
  for (const name of request.exportsAll ? Object.keys(from) : []) {
    if (name !== 'default' && !(name in exports)) defineLive(exports, name, getter(name));
  }
}
