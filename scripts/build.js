// Bundles the entries into dist/. Libraries on the replay path are inlined, because opening their many small files
// costs more than a replay does; the others stay ordinary dependencies and load only where they are used.
import { readFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const inlined = [
  'acorn',
  'commander',
  'diff',
  'eventsource-parser',
  'js-yaml',
  'json-stable-stringify',
  'sucrase',
  'tinyglobby',
  'yaml',
];

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: {
    index: 'src/index.ts',
    cassette: 'src/cassette/index.ts',
    vitest: 'src/vitest/index.ts',
    app: 'src/app/index.ts',
    cli: 'src/cli/main.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: ['vitest', ...Object.keys(dependencies).filter((name) => !inlined.includes(name))],
  // Inlined CommonJS libraries require Node's built-in modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
