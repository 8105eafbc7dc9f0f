import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { createBuiltInAdapter, createDefaultRegistry } from '../adapters/built-in.js';
import { FileSystemAdapter } from '../adapters/filesystem-adapter.js';
import type { ExtensionRegistry } from '../engine/registry.js';
import { displayPath, isInside } from '../support/paths.js';
import { suggestName } from '../support/suggest.js';
import { messageOf, type Place, UserError } from '../support/user-error.js';
import type { JsonObject } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { checkInstance, type Extension, readExtensionModule } from './extension-shapes.js';
import type { ManifestEntry } from './manifest.js';
import { ModuleGraph } from './modules/module-graph.js';
import { findModuleFile } from './modules/resolve-module.js';
import { fillSecrets } from './secret-references.js';

export interface LoadOptions {
  /** Entries of realm.yaml that are not to be built, by name. */
  skip?: { adapters?: readonly string[]; handlers?: readonly string[] } | undefined;
  /** Leave out an entry whose factory throws, and go on. */
  tolerateFactoryErrors?: boolean | undefined;
}

export interface LoadedExtensions {
  registry: ExtensionRegistry;
  warnings: string[];
}

export interface ExtensionSources {
  root: string;
  workflowFile: string;
  definition: WorkflowDefinition;
  /** Every entry of realm.yaml, and those among them that the workflow uses. */
  entries: ManifestEntry[];
  used: ManifestEntry[];
  warnings: string[];
}

type Factory = (entry: { id: string; config: JsonObject }) => unknown;

const SHORTEST_REDACTED = 4;

export async function loadExtensions(
  sources: ExtensionSources,
  secretValue: (name: string) => string,
  { skip = {}, tolerateFactoryErrors = false }: LoadOptions,
): Promise<LoadedExtensions> {
  const graph = new ModuleGraph();
  const loaded: LoadedExtensions = { registry: createDefaultRegistry(), warnings: [...sources.warnings] };
  for (const extension of await declaredExtensions(sources, graph)) register(extension, loaded);

  for (const entry of sources.used) {
    const { kind, name, place } = entry;
    if ((kind === 'adapter' ? skip.adapters : skip.handlers)?.includes(name)) continue;
    const result = await build(entry, await factoryOf(entry, sources.root, graph), secretValue);
    if ('instance' in result) register({ kind, name, place, instance: result.instance }, loaded);
    else if (!tolerateFactoryErrors)
      throw new UserError(`The ${kind} '${name}' could not be built: ${result.message}`, place());
  }
  checkUsedResources(sources, loaded.registry);
  return loaded;
}

/** What the modules under the workflow's `extensions` export. */
async function declaredExtensions(sources: ExtensionSources, graph: ModuleGraph): Promise<Extension[]> {
  const { root, workflowFile, definition, entries } = sources;
  const paths = [definition.extensions ?? []].flat().map((path) => resolve(dirname(workflowFile), path));
  const files = new Set(paths.map((path) => locateModule(path, root, () => ({ file: workflowFile }))));
  const declared = new Map<string, { place(): Place }>(
    entries.map((entry) => [`${entry.kind} '${entry.name}'`, entry]),
  );
  const extensions: Extension[] = [];
  for (const file of files) {
    for (const extension of readExtensionModule((await graph.importEntry(file)).default, file)) {
      const title = `${extension.kind} '${extension.name}'`;
      const other = declared.get(title)?.place().file;
      if (other)
        throw new UserError(`The ${title} is also declared in ${displayPath(other)}.`, {
          file,
          fix: 'Rename or remove one.',
        });
      declared.set(title, extension);
      extensions.push(extension);
    }
  }
  return extensions;
}

function locateModule(path: string, root: string, namedAt: () => Place): string {
  const file = findModuleFile(path);
  if (file === undefined) {
    throw new UserError(`The module ${displayPath(path)} does not exist.`, {
      ...namedAt(),
      fix: 'Check the path, or build the project.',
    });
  }
  if (isInside(realpathSync.native(root), file)) return file;
  const fix = 'Move it inside. The root is the nearest folder that holds package.json or .git.';
  throw new UserError(`The module ${displayPath(file)} is outside the project root, ${root}.`, { ...namedAt(), fix });
}

async function factoryOf({ use, module, place }: ManifestEntry, root: string, graph: ModuleGraph): Promise<Factory> {
  if (!module) return ({ id, config }) => createBuiltInAdapter(use, id, config);
  const exports = await graph.importEntry(locateModule(module.path, root, place));
  const factory = exports[module.exportName];
  if (typeof factory === 'function') return factory as Factory;
  const functions = Object.keys(exports).filter((name) => typeof exports[name] === 'function');
  const fix =
    factory === undefined && functions.length > 0
      ? `Pick an export by adding #name to the path. ${suggestName(module.exportName, functions)}`
      : 'Export a function that takes { id, config } and returns the instance.';
  const fault = factory === undefined ? 'does not exist' : 'is not a function';
  throw new UserError(`The export '${module.exportName}' of ${displayPath(module.path)} ${fault}.`, {
    ...place(),
    fix,
  });
}

/** Only the message of a factory's error is kept, since the error itself may hold secrets. */
async function build(
  entry: ManifestEntry,
  factory: Factory,
  secretValue: (name: string) => string,
): Promise<{ instance: unknown } | { message: string }> {
  const secrets: string[] = [];
  const config = fillSecrets(entry.config, (name) => {
    const value = secretValue(name);
    if (value.length >= SHORTEST_REDACTED) secrets.push(value);
    return value;
  });
  try {
    return { instance: await factory({ id: entry.name, config }) };
  } catch (error) {
    const longestFirst = secrets.sort((a, b) => b.length - a.length);
    return { message: longestFirst.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), messageOf(error)) };
  }
}

function register(extension: Extension, { registry, warnings }: LoadedExtensions): void {
  const { kind, name, place } = extension;
  const instance = checkInstance(extension);
  const warn = (text: string): number => warnings.push(`${displayPath(place().file)}: The ${kind} '${name}' ${text}.`);
  if (instance.id !== undefined && instance.id !== name)
    warn(`has the id '${instance.id}', but workflows know it as '${name}'`);
  if (registry.has(kind, name) && !(instance instanceof FileSystemAdapter)) warn('replaces the built-in one');
  registry.register(kind, name, instance);
}

function checkUsedResources({ definition, workflowFile }: ExtensionSources, registry: ExtensionRegistry): void {
  for (const [name, { handler }] of Object.entries(definition.steps)) {
    const needed = handler === undefined ? undefined : registry.getHandler(handler)?.uses_resources;
    const absent = [needed ?? []].flat().find((step) => !Object.hasOwn(definition.steps, step));
    if (absent === undefined) continue;
    const problem = `Step '${name}': handler '${handler}' lists '${absent}' in uses_resources, but there is no such step.`;
    throw new UserError(problem, { file: workflowFile, fix: suggestName(absent, Object.keys(definition.steps)) });
  }
}
