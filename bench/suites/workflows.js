import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import {
  BARE_NODE,
  BIN,
  CHECKOUT,
  race,
  ratioRow,
  removeCodeCaches,
  run,
  scalingRow,
  scratchFolder,
} from '../measure.js';

const command = (cwd, ...args) => ({ args: [BIN, ...args], cwd });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export default async function* workflows() {
  const replay = command(CHECKOUT, 'replay');
  yield exampleRow('Replaying the example', replay);
  yield exampleRow('The same, as the first run after installing', { ...replay, before: removeCodeCaches });
  yield exampleRow("The same, in this shell's environment", replay, process.env);

  const server = createServer((request, response) => {
    const size = Number(new URL(request.url, 'http://localhost').searchParams.get('size'));
    const lines = times(size / 50, (line) => `Line ${line} of ${request.url} `.padEnd(49, 'x'));
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ text: lines.join('\n') }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  try {
    const [one, few, many] = await Promise.all(
      [1, 20, 200].map((steps) => recordedProject(url, { steps, size: 50_000 })),
    );
    const sizes = (...args) => ({
      startUp: command(one, ...args),
      small: command(few, ...args),
      large: command(many, ...args),
    });
    yield scalingRow('`replay`, 20 to 200 steps of 50 KB', sizes('replay'));
    yield scalingRow('`record`, 20 to 200 steps of 50 KB', sizes('record', 'flow'));
    yield scalingRow('`record --changed`, 20 to 200 steps of 50 KB', sizes('record', 'flow', '--changed'));

    for (const language of ['js', 'ts']) {
      const [startUp, small, large] = await Promise.all(
        [1, 20, 200].map(async (fixtures) =>
          command(await recordedProject(url, { steps: 10, size: 2000, fixtures, language }), 'replay'),
        ),
      );
      yield scalingRow(
        `\`replay\`, 20 to 200 fixtures, with ${language === 'ts' ? 'TypeScript' : 'JavaScript'} handlers`,
        { startUp, small, large },
      );
      if (language === 'ts') continue;
      yield scalingRow(
        '`replay --update`, 20 to 200 fixtures',
        { startUp: updating(startUp), small: updating(small), large: updating(large) },
        1,
      );
    }
  } finally {
    server.close();
  }

  yield scalingRow('`import`, 1,000 to 10,000 calls', {
    startUp: importing(1),
    small: importing(1000),
    large: importing(10_000),
  });

  const [startUp, small, large] = [1, 100, 1000].map(handWritten);
  yield scalingRow('`runFixtureTests`, 100 to 1,000 hand-written fixtures', { startUp, small, large });
}

/** Node itself starts more slowly in some environments, such as where NODE_EXTRA_CA_CERTS is set. */
async function exampleRow(name, replay, env) {
  const results = await race({ node: { ...BARE_NODE, env }, replay: { ...replay, env } }, 21);
  return ratioRow(`${name}, over \`node -e 0\``, results.replay.ms / results.node.ms, { atMost: 3 }, results);
}

/** Before each turn the handler gets a new warning, so that every fixture has a change to accept. */
function updating(contender) {
  const file = join(contender.cwd, 'flow/handlers.js');
  const before = () =>
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replace(
        /return \{( warn: .*?\},)? data/,
        `return { warn: { message: '${performance.now()}' }, data`,
      ),
    );
  return { ...contender, args: [...contender.args, '--update'], before };
}

function importing(calls) {
  const entry = (index) => ({
    request: {
      method: 'GET',
      url: `https://shop.example/orders/${index}`,
      headers: [{ name: 'api-key', value: 'made-up-7Hq2xVb9Lr4TmK6w' }],
    },
    response: { status: 200, headers: [], content: { mimeType: 'text/plain', text: `Order ${index}. `.repeat(200) } },
  });
  const folder = scratchFolder({ 'calls.har': JSON.stringify({ log: { entries: times(calls, entry) } }) });
  return command(folder, 'import', 'calls.har', '--out', 'calls.json');
}

/** A chain of steps that each fetch `size` bytes: service steps and handlers in turn. */
async function recordedProject(url, { steps, size, fixtures = 1, language = 'js' }) {
  const step = (index) => ({
    description: 'Fetch a page',
    execution: 'auto',
    depends_on: index === 0 ? [] : [`step_${index - 1}`],
    input_map: { size: { $literal: size }, page: { $literal: index } },
    ...(index % 2 === 0 ? { uses_service: 'pages', operation: 'page' } : { handler: 'page' }),
  });
  const type = language === 'ts' ? ': { params: Record<string, string> }' : '';
  const folder = scratchFolder({
    'package.json': '{ "type": "module" }',
    'realm.yaml': JSON.stringify({ version: 1, adapters: { pages: { use: 'http', config: { base_url: url } } } }),
    'flow/workflow.yaml': JSON.stringify({
      id: 'pages',
      name: 'Pages',
      version: 1,
      extensions: `./handlers.${language}`,
      services: { pages: { adapter: 'pages' } },
      steps: Object.fromEntries(times(steps, (index) => [`step_${index}`, step(index)])),
    }),
    [`flow/handlers.${language}`]: `export default { handlers: { page: { async execute({ params }${type}) {
      return { data: await (await fetch('${url}/page?' + new URLSearchParams(params))).json() };
    } } } };`,
  });
  await run(command(folder, 'record', 'flow'));
  const [fixture, cassette] = ['fixtures/pages/default.yaml', 'recordings/pages/default.json'].map((file) =>
    readFileSync(join(folder, file), 'utf8'),
  );
  for (let copy = 1; copy < fixtures; copy += 1) {
    writeFileSync(join(folder, `fixtures/pages/copy-${copy}.yaml`), fixture.replaceAll('default', `copy-${copy}`));
    writeFileSync(join(folder, `recordings/pages/copy-${copy}.json`), cassette);
  }
  return folder;
}

function handWritten(count) {
  const fixture = (index) => `name: order ${index}
params: { order: A-${index}, reason: It leaks. }
mocks:
  orders:
    order: { status: 200, data: { id: A-${index}, items: [{ name: a kettle, price: ${index} }] } }
    refunds: { status: 201, data: { paid: ${index} } }
agent_responses:
  decide: { refund: true, reason: Faulty. }
expected: { final_state: completed, skipped_steps: [escalate] }
`;
  const fixturesPath = scratchFolder(Object.fromEntries(times(count, (index) => [`${index}.yaml`, fixture(index)])));
  const script = `import { runFixtureTests } from 'realm-replay';
    const results = await runFixtureTests(${JSON.stringify({ workflowPath: 'flow', fixturesPath })});
    if (results.filter(({ passed }) => passed).length !== ${count}) throw new Error(JSON.stringify(results[0]));`;
  return { args: ['--input-type=module', '-e', script], cwd: CHECKOUT };
}
