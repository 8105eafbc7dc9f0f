// Installs the package outside the checkout, from a tarball and from a git URL, and uses it there as a user would.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { startStandIns, USUAL_PORT } from '../flow/stand-ins/server.js';

const CHECKOUT = join(import.meta.dirname, '..');
const scratch = mkdtempSync(join(tmpdir(), 'realm-replay-install-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

const TYPED_TEST = `import { type TestResult, runFixtureTests } from 'realm-replay';
import { createDeterministicClock } from 'realm-replay/app';
import { withCassette } from 'realm-replay/cassette';
import { testFlow, useCassettes } from 'realm-replay/vitest';
import { describe, expect, test } from 'vitest';

testFlow('flow');

describe('the entries', () => {
  useCassettes({ mode: 'record' });

  test('work, and have their types', async () => {
    const results: TestResult[] = await runFixtureTests({ workflowPath: 'flow', fixturesPath: 'fixtures/refund' });
    // @ts-expect-error The result is a number, which only real types can tell.
    const text: string = await withCassette('empty.json', () => 1, { mode: 'record' });
    expect([results[0]?.passed, text, createDeterministicClock().calls()]).toEqual([true, 1, 0]);
  });
});
`;
const TSCONFIG = {
  compilerOptions: { strict: true, module: 'nodenext', noEmit: true, skipLibCheck: true },
  files: ['entries.test.ts'],
};

const [{ filename }] = JSON.parse(
  await run(CHECKOUT, 'npm', 'pack', '--json', '--ignore-scripts', '--pack-destination', scratch),
);
await check('a tarball', join(scratch, filename));
await check('a git URL', `git+${pathToFileURL(CHECKOUT)}`);

async function check(kind, source) {
  const project = mkdtempSync(join(scratch, 'project-'));
  const inProject = (...command) => run(project, ...command);
  const write = (name, text) => writeFileSync(join(project, name), text);
  write('package.json', '{ "type": "module", "private": true }');
  await inProject('npm', 'install', '--save-dev', source);
  const size = (await inProject('du', '-sm', 'node_modules')).split('\t')[0];

  cpSync(join(CHECKOUT, 'flow'), join(project, 'flow'), { recursive: true });
  const standIns = await startStandIns(0);
  write('flow/realm.yaml', readFileSync(join(project, 'flow/realm.yaml'), 'utf8').replace(USUAL_PORT, standIns.port));
  const inputs = ['--params', '{"order":"A-17","reason":"It leaks."}', '--gate', 'decide=approve'];
  const model = ['--model', 'stand-in', '--base-url', `http://127.0.0.1:${standIns.port}/v1`];
  await inProject(
    'env',
    'OPENAI_API_KEY=unused',
    'npx',
    '--no',
    '--',
    'realm-replay',
    'record',
    'flow/',
    ...inputs,
    ...model,
  );
  await standIns.stop();
  await inProject('npx', '--no', '--', 'realm-replay', 'replay', '--reporter', 'html=report.html');

  await inProject('npm', 'install', '--save-dev', 'vitest@4', 'typescript', '@types/node@20');
  write('entries.test.ts', TYPED_TEST);
  write('tsconfig.json', JSON.stringify(TSCONFIG));
  await inProject('npx', '--no', 'tsc');
  await inProject('npx', '--no', 'vitest', 'run');
  console.log(`Installed from ${kind} (${size} MB with its dependencies): it records, replays and imports with types.`);
}

async function run(cwd, command, ...args) {
  try {
    return (await promisify(execFile)(command, args, { cwd })).stdout;
  } catch (error) {
    console.error(`${error.message}\n${error.stdout}`);
    process.exit(1);
  }
}
