import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

const SOURCES = `
  export { FIXTURE_SCHEMA as fixture } from './src/fixture/fixture-schema.ts';
  export { CONFIG_SCHEMA as config } from './src/project/config.ts';
`;

/** Writes out the JSON Schemas that the package itself checks files with, for editors. */
export async function writeSchemas() {
  const outfile = 'dist/schemas/sources.cjs';
  mkdirSync('dist/schemas', { recursive: true });
  await build({
    stdin: { contents: SOURCES, resolveDir: '.' },
    outfile,
    bundle: true,
    platform: 'node',
    packages: 'external',
    logLevel: 'error',
  });
  const schemas = createRequire(import.meta.url)(`../${outfile}`);
  rmSync(outfile);
  for (const [name, schema] of Object.entries(schemas)) {
    writeFileSync(`dist/schemas/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);
  }
}
