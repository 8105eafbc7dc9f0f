import { existsSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isInside } from '../../support/paths.js';
import { messageOf } from '../../support/user-error.js';
import { findProjectRoot, foldersUpFrom } from '../root.js';
import { aliasedPaths } from './path-aliases.js';

export type Loading = 'import' | 'require';

/** A file of the project's own, or else what to ask Node for. */
export type Resolved = { file: string } | { external: string };

const EXTENSIONS = ['.js', '.ts', '.mjs', '.mts', '.cjs', '.cts', '.json'];
const SUFFIXES = [...EXTENSIONS, ...EXTENSIONS.map((extension) => `${sep}index${extension}`)];
/** Names that this package answers to in a project that has not installed them. */
const STANDS_IN_FOR = /^(?:(@sensigo\/realm(?:-testing)?|realm-replay)|(@sensigo\/realm-cli)\/agent)$/;

let ownEntry: string | undefined;

export function resolveModule(specifier: string, parent: string, loading: Loading): Resolved {
  const [, whole, partOf] = STANDS_IN_FOR.exec(specifier) ?? [];
  const name = whole ?? partOf;
  if (name && !isInstalled(name, parent)) return resolveFile(entryOfThisPackage(), loading);

  if (!/^(?:\.\.?(?:[\\/]|$)|file:)/.test(specifier) && !isAbsolute(specifier)) {
    const file = findByName(specifier, parent);
    return file ? resolveFile(file, loading) : { external: specifier };
  }
  const isUrl = loading === 'import' && !isAbsolute(specifier);
  const path = isUrl ? fileURLToPath(new URL(specifier, pathToFileURL(parent))) : resolve(dirname(parent), specifier);
  const file = findModuleFile(path);
  if (file) return resolveFile(file, loading);
  // Node knows a few more ways to find one, and has the error that code expects when there is none.
  return { external: specifier };
}

/** Packages, this one included, and files that are not source code are left to Node, which loads them once. */
export function resolveFile(file: string, loading: Loading): Resolved {
  if (!isAbsolute(file)) return { external: file };
  const isSource = EXTENSIONS.some((extension) => file.endsWith(extension));
  if (isSource && !file.split(sep).includes('node_modules') && !isInside(dirname(entryOfThisPackage()), file))
    return { file };
  return { external: loading === 'import' ? pathToFileURL(file).href : file };
}

/** The real file behind a path as TypeScript projects write them: without an extension, or with .js for .ts. */
export function findModuleFile(path: string): string | undefined {
  const candidates = [path, path.replace(/\.([cm]?)js$/, '.$1ts'), ...SUFFIXES.map((suffix) => path + suffix)];
  const file = candidates.find((candidate) => existsSync(candidate) && statSync(candidate).isFile());
  return file && realpathSync.native(file);
}

export function isTypeScript(file: string): boolean {
  return /\.[cm]?ts$/.test(file);
}

/** The project's file behind a name: an alias, one of package.json's `imports`, or a workspace's uncompiled package. */
function findByName(specifier: string, parent: string): string | undefined {
  const candidates = isTypeScript(parent) ? aliasedPaths(specifier, parent) : [];
  const aliased = candidates.map(findModuleFile).find((file) => file && !file.endsWith('.d.ts'));
  if (aliased) return aliased;
  const isInternal = specifier.startsWith('#');
  try {
    const file = createRequire(parent).resolve(specifier);
    return isInternal || isTypeScript(file) ? file : undefined;
  } catch (error) {
    // `imports` names the compiled .js file, where there is only the .ts one.
    const wanted = isInternal && /^Cannot find module '(.+)'/.exec(messageOf(error))?.[1];
    return wanted && isAbsolute(wanted) ? findModuleFile(wanted) : undefined;
  }
}

function isInstalled(name: string, parent: string): boolean {
  return foldersUpFrom(dirname(parent)).some((folder) =>
    existsSync(join(folder, 'node_modules', name, 'package.json')),
  );
}

/** Found on disk, since importing it here would make a cycle. */
function entryOfThisPackage(): string {
  ownEntry ??= join(findProjectRoot(dirname(fileURLToPath(import.meta.url))), 'dist', 'index.js');
  return ownEntry;
}
