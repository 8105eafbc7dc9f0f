// 200 fixtures of 10 calls each, beside the same calls as 200 Vitest tests, in one file, under each peer.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { withService } from '../cassette/prepare.js';
import { PEERS } from '../cassette/tools.js';
import { BIN, CHECKOUT, race, ratioRow, run, scratchFolder } from '../measure.js';

const TESTS = 200;
const SHAPE = { calls: 10, size: 2000 };
const moduleUrl = (name) => pathToFileURL(join(CHECKOUT, 'bench/cassette', name)).href;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const WORKFLOWS = { 'one handler': oneHandler, 'ten service steps': serviceSteps };

export default async function* fixturesAndPeers() {
  const contenders = await withService(SHAPE, async (url) => {
    const recorded = {};
    for (const [name, filesOf] of Object.entries(WORKFLOWS)) recorded[name] = await recordedFixtures(filesOf(url));
    for (const tool of ['useCassettes', ...PEERS]) recorded[tool] = await recordedTests(tool, url);
    return recorded;
  });
  const results = await race(contenders, 9);
  const peers = Object.fromEntries(PEERS.map((peer) => [peer, results[peer]]));
  const best = Math.min(...PEERS.map((peer) => results[peer].ms));
  for (const name of Object.keys(WORKFLOWS)) {
    const title = `200 fixtures of 10 calls, in ${name}: times as fast as Vitest under the fastest peer`;
    yield ratioRow(title, best / results[name].ms, { atLeast: 2 }, { 'realm-replay': results[name], ...peers });
  }
  const { useCassettes } = results;
  yield ratioRow(
    'The same 200 tests under `useCassettes`: times as fast as under the fastest peer',
    best / useCassettes.ms,
    { atLeast: 1 },
    { useCassettes, ...peers },
  );
}

function oneHandler(url) {
  return {
    'flow/workflow.yaml': workflowOf({ calls: { handler: 'calls' } }, { extensions: './handlers.js' }),
    'flow/work.js': readFileSync(join(CHECKOUT, 'bench/cassette/work.js')),
    'flow/handlers.js': `import { makeCalls } from './work.js';
      export default { handlers: { calls: { async execute({ params }) {
        await makeCalls('${url}', ${JSON.stringify(SHAPE)}, params.first);
        return {};
      } } } };`,
  };
}

/** Each call is a step, so its request and reply are also pinned in the fixture, compared and hashed. */
function serviceSteps(url) {
  const step = (index) => ({
    uses_service: 'chat',
    service_method: 'create',
    operation: 'chat',
    depends_on: index === 0 ? [] : [`call_${index - 1}`],
    input_map: { index: { $literal: index }, prompt: 'run.params.prompt' },
  });
  const steps = Object.fromEntries(times(SHAPE.calls, (index) => [`call_${index}`, step(index)]));
  return {
    'flow/workflow.yaml': workflowOf(steps, { services: { chat: { adapter: 'chat' } } }),
    'realm.yaml': JSON.stringify({
      version: 1,
      adapters: { chat: { use: 'http', config: { base_url: url.replace('/chat', '') } } },
    }),
  };
}

function workflowOf(steps, fields) {
  const described = Object.entries(steps).map(([name, step]) => [
    name,
    { description: name, execution: 'auto', ...step },
  ]);
  return JSON.stringify({ id: 'calls', name: 'Calls', version: 1, ...fields, steps: Object.fromEntries(described) });
}

async function recordedFixtures(files) {
  const cwd = scratchFolder({ 'package.json': '{ "type": "module" }', ...files });
  const script = `import { recordFlow } from '${pathToFileURL(join(CHECKOUT, 'dist/index.js'))}';
    import { requestBody } from '${moduleUrl('work.js')}';
    for (let test = 0; test < ${TESTS}; test += 1) {
      const { prompt } = JSON.parse(requestBody(test, ${SHAPE.size}));
      const params = ${'realm.yaml' in files} ? { prompt } : { first: test * ${SHAPE.calls} };
      const report = await recordFlow('flow', { name: 'test ' + test, params });
      if (!report.passed) throw new Error(JSON.stringify(report));
    }`;
  await run({ args: ['--input-type=module', '-e', script], cwd });
  return { args: [BIN, 'replay'], cwd };
}

async function recordedTests(tool, url) {
  const cwd = scratchFolder({
    'package.json': '{ "type": "module" }',
    // Node loads the tools and the work itself, as it would from node_modules.
    'vitest.config.js': 'export default { test: { server: { deps: { external: [/bench.cassette/, /dist/] } } } };',
  });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  const setUp =
    tool === 'useCassettes'
      ? `import { useCassettes } from '${pathToFileURL(join(CHECKOUT, 'dist/vitest.js'))}';
        useCassettes({ mode });
        const underCassette = (_name, work) => work();`
      : `import { loadTool } from '${moduleUrl('tools.js')}';
        const underCassette = await loadTool('${tool}', { mode, shape, folder: ${JSON.stringify(join(cwd, 'cassettes'))} });`;
  writeFileSync(
    join(cwd, 'calls.test.js'),
    `import { test } from 'vitest';
    import { makeCalls } from '${moduleUrl('work.js')}';
    const [mode, shape] = [process.env.CASSETTES, ${JSON.stringify(SHAPE)}];
    ${setUp}
    for (let index = 0; index < ${TESTS}; index += 1) {
      test('test ' + index, () => underCassette('test-' + index, () => makeCalls('${url}', shape, index * shape.calls)));
    }`,
  );
  const vitest = (mode) => ({
    args: [join(CHECKOUT, 'node_modules/vitest/vitest.mjs'), 'run'],
    cwd,
    env: { CASSETTES: mode },
  });
  await run(vitest('record'));
  return vitest('replay');
}
