import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { displayPath } from '../support/paths.js';
import { describePath } from '../support/shape.js';
import { UserError } from '../support/user-error.js';
import { own } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { type Config, loadConfig } from './config.js';
import { readDotenv } from './dotenv.js';
import { type LoadedExtensions, type LoadOptions, loadExtensions } from './load-extensions.js';
import { findNearest, type Manifest, type ManifestEntry, readManifest } from './manifest.js';
import { findProjectRoot } from './root.js';
import { findSecretReferences } from './secret-references.js';

export { loadDotenvIntoEnvironment } from './dotenv.js';
export { importProjectModule } from './modules/module-graph.js';

interface SecretReference {
  name: string;
  /** Such as `adapters.github.config.auth.token`. */
  place: string;
}

interface ProjectSecrets {
  values: Record<string, string>;
  missing: SecretReference[];
  /** Everything in the .env file, referred to or not. */
  dotenv: Record<string, string>;
}

/** What surrounds one workflow. */
export interface Project {
  root: string;
  config: Config;
  /** For the references in those entries of realm.yaml that the workflow uses. */
  readSecrets(): ProjectSecrets;
  /** The `use` of an adapter in realm.yaml. */
  adapterSource(name: string): string | undefined;
  /** Evaluates the project's own modules afresh, and builds the adapters and handlers that the workflow uses. */
  loadExtensions(secretValue: (name: string) => string, options?: LoadOptions): Promise<LoadedExtensions>;
}

export function openProject(workflowFile: string, definition: WorkflowDefinition): Project {
  const folder = dirname(resolve(workflowFile));
  const root = findProjectRoot(folder);
  const manifestFile = findNearest('realm.yaml', folder, root);
  const manifest = manifestFile === undefined ? undefined : readManifest(manifestFile);
  const entries = manifest?.entries ?? [];
  const used = usedEntries(entries, definition);
  const misnamed = manifest ? undefined : findNearest('realm.yml', folder, root);
  const warnings = misnamed ? [`${displayPath(misnamed)}: This file is not read. Rename it to realm.yaml.`] : [];
  const sources = { root, workflowFile: resolve(workflowFile), definition, entries, used, warnings };
  return {
    root,
    config: loadConfig(root),
    readSecrets: () => readSecrets(used.flatMap(referencesOf), manifest, root),
    adapterSource: (name) => entries.find((entry) => entry.kind === 'adapter' && entry.name === name)?.use,
    loadExtensions: (secretValue, options = {}) => loadExtensions(sources, secretValue, options),
  };
}

function usedEntries(entries: ManifestEntry[], { steps, services }: WorkflowDefinition): ManifestEntry[] {
  const wanted = new Set<string>();
  for (const { execution, uses_service, handler } of Object.values(steps)) {
    if (execution === 'agent') continue;
    if (uses_service !== undefined) wanted.add(`adapter ${own(services, uses_service)?.adapter}`);
    else if (handler !== undefined) wanted.add(`handler ${handler}`);
  }
  return entries.filter(({ kind, name }) => wanted.has(`${kind} ${name}`));
}

function referencesOf(entry: ManifestEntry): SecretReference[] {
  const found = findSecretReferences(entry.config, [`${entry.kind}s`, entry.name, 'config']);
  return found.flatMap(({ name, path }) => (name ? { name, place: describePath(path) } : []));
}

function readSecrets(references: SecretReference[], manifest: Manifest | undefined, root: string): ProjectSecrets {
  const { sources = ['dotenv'], dotenv: named } = manifest?.secrets ?? {};
  const file = resolve(manifest ? dirname(manifest.file) : root, named ?? '.env');
  if (named !== undefined && sources.includes('dotenv') && !existsSync(file)) {
    const fix = "Create it, or correct 'secrets.dotenv'.";
    throw new UserError(`The secrets file ${displayPath(file)} does not exist.`, { file: manifest?.file, fix });
  }
  const dotenv = readDotenv(file);
  const secrets: ProjectSecrets = { values: {}, missing: [], dotenv };
  for (const reference of references) {
    // A blank counts as unset: it is what a copied example file holds, and what CI gives for a secret that it lacks.
    const value = sources.map((source) => (source === 'env' ? process.env : dotenv)[reference.name]).find(Boolean);
    if (value === undefined) secrets.missing.push(reference);
    else secrets.values[reference.name] = value;
  }
  return secrets;
}
