import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { foldersUpFrom } from '../project/root.js';
import { isInside, portableRelative } from '../support/paths.js';
import { readText } from '../support/read-text.js';
import { messageOf, UserError } from '../support/user-error.js';

/** How CI is to install and run the project. Paths are from the top of the repository. */
export interface Toolchain {
  install: string[];
  /** The folder of the lockfile, which in a workspace is above the project. */
  installIn: string;
  /** Runs a program from an installed package. */
  exec: string;
  /** Adds a development dependency. */
  add: string;
  isInstalled: boolean;
  nodeVersionFile: string | undefined;
}

interface Manifest {
  packageManager?: unknown;
  dependencies?: object;
  devDependencies?: object;
}

const LOCKFILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'package-lock.json': 'npm',
  'npm-shrinkwrap.json': 'npm',
};
// Corepack supplies pnpm and Yarn, at the version that package.json names. Node no longer bundles it from 25 on.
const COREPACK = ['npm install --global --force corepack', 'corepack enable'];

/** Goes by `packageManager` in package.json, or else by the nearest lockfile. */
export function findToolchain(root: string, top: string): Toolchain {
  const folders = foldersUpFrom(root).filter((folder) => isInside(top, folder));
  const nearest = (names: string[]) =>
    folders.flatMap((folder) => names.map((name) => ({ folder, name, path: join(folder, name) }))).find(exists);
  const lockfile = nearest(Object.keys(LOCKFILES));
  const home = lockfile?.folder ?? root;
  const manifests = [root, home].map(readManifest);
  const declared = /^(npm|pnpm|yarn)@(\d+)/.exec(String(manifests[1]?.packageManager));
  const manager = declared?.[1] ?? (lockfile ? LOCKFILES[lockfile.name as keyof typeof LOCKFILES] : 'npm');
  const versionFile = nearest(['.nvmrc', '.node-version']);
  const project = {
    installIn: portableRelative(top, home),
    isInstalled: manifests.some((found) => 'realm-replay' in { ...found.dependencies, ...found.devDependencies }),
    nodeVersionFile: versionFile && portableRelative(top, versionFile.path),
  };
  if (manager === 'pnpm') {
    return {
      ...project,
      install: [...COREPACK, 'pnpm install --frozen-lockfile'],
      exec: 'pnpm exec',
      add: 'pnpm add -D',
    };
  }
  if (manager === 'yarn') {
    const isModern = Number(declared?.[2]) > 1 || existsSync(join(home, '.yarnrc.yml'));
    const install = [...COREPACK, `yarn install ${isModern ? '--immutable' : '--frozen-lockfile'}`];
    return { ...project, install, exec: 'yarn run', add: 'yarn add -D' };
  }
  return { ...project, install: [lockfile ? 'npm ci' : 'npm install'], exec: 'npx --no --', add: 'npm install -D' };
}

function exists({ path }: { path: string }): boolean {
  return existsSync(path);
}

function readManifest(folder: string): Manifest {
  const file = join(folder, 'package.json');
  const text = existsSync(file) ? readText(file) : '{}';
  try {
    return JSON.parse(text) ?? {};
  } catch (cause) {
    const fix = "Repair it, and run 'realm-replay init' again.";
    throw new UserError(`The file is not valid JSON: ${messageOf(cause)}`, { file, fix, cause });
  }
}
