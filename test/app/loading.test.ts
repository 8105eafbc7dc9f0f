import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { CHECKOUT, createProject, finished } from '../helpers/project.js';

const LOG_EACH_MODULE = `
  import { writeSync } from 'node:fs';
  export function load(url, context, next) {
    writeSync(1, url + '\\n');
    return next(url, context);
  }`;

test('importing realm-replay/app loads no library, engine, YAML or interception', async () => {
  const hooks = pathToFileURL(createProject({ 'hooks.js': LOG_EACH_MODULE }).path('hooks.js'));
  const script = `(await import('node:module')).register(${JSON.stringify(hooks)}); await import('realm-replay/app');`;
  const { stdout, code } = await finished(
    spawn(process.execPath, ['--input-type=module', '-e', script], { cwd: CHECKOUT }),
  );
  expect(code).toBe(0);

  const files = stdout.split('\n').filter((url) => url.startsWith('file:'));
  expect(files.filter((url) => !url.includes('/dist/'))).toEqual([]);
  // The bundler heads each part of a file with the path of its source.
  const sources = files.flatMap(
    (url) => readFileSync(fileURLToPath(url), 'utf8').match(/(?<=^\/\/ )(src|node_modules)\/\S+$/gm) ?? [],
  );
  expect(sources).toContain('src/app/application.ts');
  const isLight = /^src\/(app|support|cassette)\/(?!yaml|intercept|ambient|player|recorder)/;
  expect(sources.filter((source) => !isLight.test(source))).toEqual([]);
});
