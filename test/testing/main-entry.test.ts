import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { CHECKOUT, createProject, finished } from '../helpers/project.js';

const ENTRY = pathToFileURL(join(CHECKOUT, 'dist/index.js')).href;

function runScript(files) {
  return finished(spawn(process.execPath, ['main.js'], { cwd: createProject(files).root, env: {} }));
}

it('loads no library and no network module on import', async () => {
  const { stdout, stderr } = await runScript({
    'hooks.js': `import { writeSync } from 'node:fs';
      export function resolve(name, context, next) { writeSync(2, name + '\\n'); return next(name, context); }`,
    'main.js': `import { register } from 'node:module';
      register('./hooks.js', import.meta.url);
      console.log((await import('${ENTRY}')).VERSION);`,
  });
  const imported = stderr.trim().split('\n');
  expect(stdout.trim()).toBe(manifest.version);
  expect(imported).toContain('node:crypto');
  const libraries = imported.filter((name) =>
    Object.keys(manifest.dependencies).some((library) => `${name}/`.startsWith(`${library}/`)),
  );
  expect(libraries.filter((name) => name !== 'js-yaml')).toEqual([]);
  expect(imported.filter((name) => /^(vitest|node:(https?|http2|tls|test))$/.test(name))).toEqual([]);
});

it('keeps the process alive until a handler that never settles times out', async () => {
  const { stdout, code } = await runScript({
    'main.js': `import { advanceRun, ExtensionRegistry, InMemoryStore } from '${ENTRY}';
      const registry = new ExtensionRegistry();
      registry.register('handler', 'hang', { execute: () => new Promise(() => {}) });
      const steps = { a: { description: 'Hangs', execution: 'auto', handler: 'hang', timeout_seconds: 1 } };
      const store = new InMemoryStore();
      const { run } = await store.create({ workflowId: 'w', workflowVersion: 1, params: {} });
      console.log(...(await advanceRun(store, { id: 'w', steps }, { runId: run.id, registry })).errors);`,
  });
  expect([code, stdout]).toEqual([0, "Step 'a' timed out after 1000ms\n"]);
});

it('has the 30 values and 23 types of @sensigo/realm-testing', async () => {
  const names = (text) => text.split(/\s+/);
  const values = names(`loadFixtureFromFile loadFixtureFromString loadFixturesFromDir runFixtureTests InMemoryStore
    MockServiceRecorder createAgentDispatcher createGateResponder assertFinalState assertStepSucceeded assertStepFailed
    assertStepOutput assertEvidenceHash testStepHandler testAdapter testProcessor startGitHubMockServer
    runStoreFidelityContract settlementContract defaultSettlementFixture perRunArtifactStoreContract
    fencedTraceBufferContract createFenceRunSource fenceTestRun storeReleaseLineLaw RUN_STORE_FIDELITY_LAWS
    SETTLEMENT_LAWS ARTIFACT_STORE_LAWS FENCED_TRACE_BUFFER_LAWS VERSION`);
  const types = names(`TestFixture MockOperations RunFixtureTestsOptions TestResult RecordedCall GitHubMockServerHandle
    RunStoreFidelityContractAdapter RunStoreFidelityContractCase RunStoreFidelityLaw SettlementContractAdapter
    SettlementContractCase SettlementFixture SettlementLaw PerRunArtifactStoreContractAdapter ArtifactStoreContractCase
    ArtifactStoreLaw FencedTraceBufferContractAdapter FencedTraceBufferContractCase FencedTraceBufferLaw FenceRunSource
    FenceRunControl FenceRunPark ParkedRead`);
  expect([values.length, types.length]).toEqual([30, 23]);
  expect(Object.keys(await import(ENTRY))).toEqual(expect.arrayContaining(values));

  const declarations = JSON.stringify(join(CHECKOUT, 'dist/types/index.js'));
  const { root } = createProject({ 'main.ts': `import type { ${[...values, ...types]} } from ${declarations};` });
  const tsc = [
    join(CHECKOUT, 'node_modules/.bin/tsc'),
    '--noEmit',
    '--skipLibCheck',
    '--module',
    'nodenext',
    'main.ts',
  ];
  expect(await finished(spawn(process.execPath, tsc, { cwd: root }))).toMatchObject({ output: '', code: 0 });
});
