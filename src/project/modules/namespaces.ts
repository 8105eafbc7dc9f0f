import type { ModuleRequest } from './rewrite-module.js';

export type Namespace = Record<string, unknown>;

/** Those that `export *` from a module. In a cycle of imports, it can gain names after they have looked. */
const starExporters = new WeakMap<Namespace, Namespace[]>();

export function createNamespace(): Namespace {
  const namespace = Object.create(null, { [Symbol.toStringTag]: { value: 'Module' } });
  starExporters.set(namespace, []);
  return namespace;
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
  for (const [exported, name] of request.reexports) addExport(exports, exported, getter(name));
  if (!request.exportsAll) return;
  starExporters.get(from)?.push(exports);
  for (const name of Object.keys(from)) passOn(name, from, exports);
}

function addExport(exports: Namespace, name: string, get: () => unknown): void {
  defineLive(exports, name, get);
  for (const exporter of starExporters.get(exports) ?? []) passOn(name, exports, exporter);
}

function passOn(name: string, from: Namespace, to: Namespace): void {
  if (name !== 'default' && !(name in to)) addExport(to, name, () => from[name]);
}
