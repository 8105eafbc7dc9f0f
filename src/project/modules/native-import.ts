import { createRequire, Module } from 'node:module';
import { type Namespace, namespaceOfCommonJs } from './namespaces.js';
import { isTypeScript } from './resolve-module.js';

type Importer = (specifier: string, options?: ImportCallOptions) => Promise<Namespace>;

const NEEDS_REQUIRE = ['ERR_MODULE_NOT_FOUND', 'ERR_UNSUPPORTED_DIR_IMPORT', 'ERR_PACKAGE_PATH_NOT_EXPORTED'];

const importers = new Map<string, Importer>();

/** Imports what is left to Node. TypeScript is mostly written to be compiled to `require`, and sees packages that way. */
export async function importPackage(
  specifier: string,
  parent: string,
  options?: ImportCallOptions,
): Promise<Namespace> {
  const importing = importerAt(parent)(specifier, options);
  if (!isTypeScript(parent)) return importing;
  try {
    return withCommonJsNames(await importing);
  } catch (error) {
    // Such as `lodash/get`, which has no extension.
    if (!NEEDS_REQUIRE.includes(Object(error).code) || !canRequire(specifier, parent)) throw error;
    return namespaceOfCommonJs(createRequire(parent)(specifier), true);
  }
}

/** Node finds only some of a CommonJS package's names, and hides the default export of a compiled one. */
function withCommonJsNames(namespace: Namespace): Namespace {
  const exports = Object(namespace.default);
  if (exports.__esModule && 'default' in exports) return namespaceOfCommonJs(exports, true);
  return new Proxy(namespace, {
    get: (found, name) => Reflect.get(name in found || !Object.hasOwn(exports, name) ? found : exports, name),
  });
}

function canRequire(specifier: string, parent: string): boolean {
  try {
    return Boolean(createRequire(parent).resolve(specifier));
  } catch {
    return false;
  }
}

/**
 * Node's own `import()`, as if it were written in `parent`, so that packages are found from there. Node 20 has no
 * other way to get one without a flag or a warning.
 */
function importerAt(parent: string): Importer {
  let importer = importers.get(parent);
  if (!importer) {
    const module = new Module(parent) as Module & { _compile(code: string, file: string): void };
    module._compile('module.exports = (specifier, options) => import(specifier, options);', parent);
    importer = module.exports as Importer;
    importers.set(parent, importer);
  }
  return importer;
}
