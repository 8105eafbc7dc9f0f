// Starts the bundled command line from V8's compiled form, which is kept beside the bundle after a command's first
// success. Compiling is a third of a small replay, and Node 20 has no `module.enableCompileCache`.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

const bundle = fileURLToPath(new URL('cli.cjs', import.meta.url));
// V8 keeps only the functions that have run, so each command has a cache of its own.
const command = /^(?:replay|test|record|diff)$/.exec(process.argv[2] ?? '')?.[0] ?? 'other';
const cacheFile = `${bundle}.${command}-${process.version}.cache`;

const cachedData = bestEffort(() => readFileSync(cacheFile));
const source = `(function (require, __filename) {${readFileSync(bundle, 'utf8')}\n})`;
const script = new Script(source, { filename: bundle, cachedData });

if (script.cachedDataRejected !== false) {
  process.on('exit', (code) => code === 0 && bestEffort(saveCache));
}
script.runInThisContext()(createRequire(bundle), bundle);

/** Renamed into place, so that a command running beside this one never reads half a cache. */
function saveCache(): void {
  const partial = `${cacheFile}.${process.pid}`;
  writeFileSync(partial, script.createCachedData());
  renameSync(partial, cacheFile);
}

/** The cache only saves time: it may be absent, and the package's folder may be read-only. */
function bestEffort<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
