import { createRequire } from 'node:module';
import { dirname, isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UserError } from '../../support/user-error.js';
import { type CompiledModule, compileModule, type Host } from './compile-module.js';
import { importMetaOf } from './import-meta.js';
import { absentExport, failedImport, failedModule } from './module-errors.js';
import { connect, createNamespace, defineLive, type Namespace, namespaceOfCommonJs } from './namespaces.js';
import { importPackage } from './native-import.js';
import {
  findModuleFile,
  isTypeScript,
  type Loading,
  type Resolved,
  resolveFile,
  resolveModule,
} from './resolve-module.js';
import type { ModuleRequest } from './rewrite-module.js';

/** One evaluation of a module. For CommonJS it is also the `module` object. */
interface Instance {
  filename: string;
  exports: unknown;
  isModule: boolean;
  loaded: boolean;
  /** Older code takes a module with no parent for the main program, and starts it. */
  parent: object;
  failure?: { error: unknown } | undefined;
  evaluation?: Promise<void>;
  /** The import that it is waiting for. */
  waitsFor?: Instance | undefined;
}

interface ImportDetails {
  /** The module whose `import` statement this is. */
  importer?: Instance;
  options?: ImportCallOptions;
  /** Whether compiled CommonJS gives its own default export. */
  unwrap?: boolean;
}

/** Evaluates one module of the project afresh, and gives its exports. */
export async function importProjectModule(path: string): Promise<Namespace> {
  const file = findModuleFile(resolve(path));
  if (file === undefined) throw new UserError('There is no such module.', { file: path, fix: 'Check the path.' });
  return new ModuleGraph().importEntry(file);
}

/**
 * One evaluation of a project's own modules. Node keeps a module for the life of the process, and with it any token or
 * counter in its variables. Here each graph has its own, and they are collected with it.
 */
export class ModuleGraph {
  readonly #instances = new Map<string, Instance>();
  /** Once an `export *` has met a cycle, a name that a module lacks may yet arrive. */
  #namesMayBeLate = false;

  /** The exports of the module in `file`. Whatever goes wrong is a `UserError` with the place. */
  async importEntry(file: string): Promise<Namespace> {
    try {
      return await this.#import(resolveFile(file, 'import'), file, { unwrap: true });
    } catch (cause) {
      throw failedModule(cause, file, [...this.#instances.keys()]);
    }
  }

  async #import(
    target: Resolved,
    parent: string,
    { importer, options, unwrap = isTypeScript(parent) }: ImportDetails = {},
  ): Promise<Namespace> {
    if ('external' in target)
      return this.#adapt(target.external, await importPackage(target.external, parent, options));
    const instance = this.#instanceOf(target.file, 'import');
    if (!instance.loaded && !leadsTo(instance, importer)) {
      if (importer) importer.waitsFor = instance;
      await instance.evaluation;
    }
    if (instance.failure) throw instance.failure.error;
    return instance.isModule ? (instance.exports as Namespace) : namespaceOfCommonJs(instance.exports, unwrap);
  }

  #requireFrom(parent: string): NodeJS.Require {
    const native = createRequire(parent);
    const require = (specifier: string): unknown => {
      const target = resolveModule(specifier, parent, 'require');
      if ('external' in target) return native(target.external);
      const instance = this.#instanceOf(target.file, 'require');
      if (instance.failure) throw instance.failure.error;
      return instance.exports;
    };
    return Object.assign(require, native);
  }

  /** A `require` that the project makes for itself belongs to this graph too. */
  #adapt(specifier: string, namespace: Namespace): Namespace {
    if (specifier !== 'node:module' && specifier !== 'module') return namespace;
    const pathOf = (from: string | URL): string => (isAbsolute(String(from)) ? String(from) : fileURLToPath(from));
    return { ...namespace, createRequire: (from: string | URL) => this.#requireFrom(pathOf(from)) };
  }

  /** Starts the module's evaluation if this is the first that the graph has seen of it. */
  #instanceOf(file: string, loading: Loading): Instance {
    const known = this.#instances.get(file);
    if (known) return known;
    const compiled = compileModule(file);
    const instance: Instance = {
      filename: file,
      exports: {},
      isModule: compiled.format === 'module',
      loaded: false,
      parent: {},
    };
    this.#instances.set(file, instance);
    if (compiled.format === 'module') this.#runModule(instance, compiled, loading);
    else this.#runCommonJs(instance, compiled);
    return instance;
  }

  #runCommonJs(instance: Instance, compiled: Exclude<CompiledModule, { format: 'module' }>): void {
    const { filename: file, exports } = instance;
    try {
      if (compiled.format === 'json') instance.exports = JSON.parse(compiled.text);
      else
        compiled.run.call(exports, this.#hostOf(file), exports, this.#requireFrom(file), instance, file, dirname(file));
    } catch (error) {
      instance.failure = { error };
    }
    instance.loaded = true;
  }

  #runModule(instance: Instance, compiled: Extract<CompiledModule, { format: 'module' }>, loading: Loading): void {
    const { filename: file } = instance;
    const exports = createNamespace();
    const imports = Object.create(null);
    // TypeScript that is written with `import` is often compiled to CommonJS, and counts on its names.
    if (isTypeScript(file))
      Object.assign(imports, { require: this.#requireFrom(file), __filename: file, __dirname: dirname(file) });
    instance.exports = exports;

    const link = (getters: [string, () => unknown][]): Promise<void> | undefined => {
      for (const [name, get] of getters) defineLive(exports, name, get);
      if (loading === 'import') return this.#linkImports(instance, compiled.requests, imports);
      for (const request of compiled.requests) {
        connect(request, namespaceOfCommonJs(this.#requireFrom(file)(request.specifier), true), imports, exports);
      }
      return undefined;
    };
    instance.evaluation = new Promise((settle) => {
      const finish = (failure: Instance['failure']): void => {
        Object.assign(instance, { loaded: true, failure });
        settle();
      };
      compiled.run({ ...this.#hostOf(file), link, finish }, imports);
    });
    if (loading === 'require' && !instance.loaded) {
      throw new UserError('A module with top-level await cannot be loaded with require().', {
        file,
        fix: 'Use import.',
      });
    }
  }

  async #linkImports(instance: Instance, requests: ModuleRequest[], imports: object): Promise<void> {
    const { filename: file } = instance;
    // Lets the importer note that it waits for this module, before this module can meet it again in a cycle.
    await undefined;
    for (const request of requests) {
      const place = { file, line: request.line };
      const target = resolveModule(request.specifier, file, 'import');
      const options = request.specifier.endsWith('.json') ? { with: { type: 'json' } } : undefined;
      const from = await this.#import(target, file, { importer: instance, options }).catch((error) => {
        throw 'external' in target ? failedImport(request.specifier, error, place) : error;
      });
      instance.waitsFor = undefined;
      const absent = request.imports.find(([, name]) => name !== null && !(name in from))?.[1];
      const isInCycle = 'file' in target && !this.#instances.get(target.file)?.loaded;
      this.#namesMayBeLate ||= isInCycle && request.exportsAll;
      // In TypeScript it may be a type.
      const mayBeAbsent = isInCycle || this.#namesMayBeLate || isTypeScript(file);
      if (absent && !mayBeAbsent) throw absentExport(request.specifier, absent, from, place);
      connect(request, from, imports, instance.exports as Namespace);
    }
  }

  #hostOf(file: string): Host {
    return {
      import: async (specifier, options) =>
        this.#import(resolveModule(String(specifier), file, 'import'), file, { options }),
      meta: importMetaOf(file),
    };
  }
}

/** Whether `from` is `to` or is waiting for it. If so, `to` must not wait in turn. */
function leadsTo(from: Instance | undefined, to: Instance | undefined): boolean {
  return from !== undefined && (from === to || leadsTo(from.waitsFor, to));
}
