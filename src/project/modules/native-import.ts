import { Module } from 'node:module';

type Importer = (specifier: string, options?: ImportCallOptions) => Promise<Record<string, unknown>>;

const importers = new Map<string, Importer>();

/**
 * Node's own `import()`, as if it were written in `parent`, so that packages are found from there. Node 20 has no
 * other way to get one without a flag or a warning.
 */
export function importerAt(parent: string): Importer {
  let importer = importers.get(parent);
  if (!importer) {
    const module = new Module(parent) as Module & { _compile(code: string, file: string): void };
    module._compile('module.exports = (specifier, options) => import(specifier, options);', parent);
    importer = module.exports as Importer;
    importers.set(parent, importer);
  }
  return importer;
}
