// Bundles the package into dist/. What package.json lists under `dependencies` is loaded only where it is used. The
// libraries that every replay needs are inlined instead, because opening their files costs more than a replay does.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { withPlainSpreads } from './plain-spreads.js';
import { writeLicences } from './write-licences.js';
import { writeSchemas } from './write-schemas.js';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const shared = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  external: Object.keys({ ...dependencies, ...peerDependencies }),
  metafile: true,
  write: false,
  logLevel: 'warning',
};

const library = {
  entryPoints: {
    index: 'src/index.ts',
    cassette: 'src/cassette/index.ts',
    vitest: 'src/vitest/index.ts',
    app: 'src/app/index.ts',
  },
  format: 'esm',
  splitting: true,
  // Inlined CommonJS libraries require Node's built-in modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
};

// One plain script, since that is what src/cli/launch.ts can have V8 cache.
const commandLine = {
  entryPoints: { cli: 'src/cli/main.ts', launch: 'src/cli/launch.ts' },
  format: 'cjs',
  // The script is read whole on every start. Names are kept, so that a stack trace still says something.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  lineLimit: 200,
  outExtension: { '.js': '.cjs' },
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': '__fileUrl' },
  banner: { js: "'use strict'; const __fileUrl = require('node:url').pathToFileURL(__filename).href;" },
};

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([library, commandLine].map((options) => build({ ...shared, ...options })));
mkdirSync('dist');
for (const { path, text } of results.flatMap(({ outputFiles }) => outputFiles)) {
  writeFileSync(path, withPlainSpreads(text));
}
writeLicences(results.flatMap(({ metafile }) => Object.keys(metafile.inputs)));
await writeSchemas();
