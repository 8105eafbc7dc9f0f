// Workflows that were recorded through a model and MCP tools. The model is a stand-in, and the tool server is real.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { modelStandIn } from '../../flow/stand-ins/model.js';
import { BARE_NODE, BIN, CHECKOUT, race, ratioRow, run, scalingRow, scratchFolder } from '../measure.js';

const FILESYSTEM_SERVER = join(CHECKOUT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
const ANSWER = { verdict: 'fine' };
const SIZES = {
  'prompt, 100 KB to 1 MB': [{ promptKb: 100 }, { promptKb: 1000 }],
  'tool calls, 20 to 200, one in each turn': [{ toolCalls: 20 }, { toolCalls: 200 }],
};

export default async function* () {
  const server = createServer(modelStandIn(readThenAnswer));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model = [
    '--provider',
    'openai',
    '--model',
    'stand-in',
    '--base-url',
    `http://127.0.0.1:${server.address().port}/v1`,
  ];
  try {
    const byModel = await recordedProject({ toolCalls: 5 }, model);
    const byHand = await recordedProject({ toolCalls: 5 }, ['--answer', `review=${JSON.stringify(ANSWER)}`]);
    const results = await race({ 'model and tools': byModel.replay, '--answer': byHand.replay }, 15);
    const ratio = results['model and tools'].ms / results['--answer'].ms;
    yield ratioRow('Replay of a model and tools, against --answer', ratio, { atMost: 1.1 }, results);

    const least = await recordedProject({}, model);
    for (const [name, sizes] of Object.entries(SIZES)) {
      const [small, large] = [await recordedProject(sizes[0], model), await recordedProject(sizes[1], model)];
      for (const command of ['record', 'replay', 'diff']) {
        // A recording's own start-up varies by more than the small size costs, so only Node's is taken off it.
        const startUp = command === 'record' ? BARE_NODE : least[command];
        const contenders = { startUp, small: small[command], large: large[command] };
        // The small replay is only a few milliseconds longer than its start-up, which takes many turns to measure.
        yield await scalingRow(`${command}: ${name}`, contenders, command === 'replay' ? 21 : 3);
      }
    }
  } finally {
    server.close();
  }
}

function readThenAnswer({ prompt, toolResults }) {
  const wanted = Number(/^Read (\d+)/.exec(prompt)[1]);
  if (toolResults.length >= wanted) return { answer: ANSWER };
  return { toolCalls: [{ name: 'read_text_file', args: { path: 'page.txt', head: toolResults.length + 1 } }] };
}

/** The contenders of a project whose working tree holds a recording, and whose last commit holds a different one. */
async function recordedProject({ promptKb = 1, toolCalls = 1 }, flags) {
  const lines = Array.from({ length: promptKb * 20 }, (_, index) =>
    `Line ${index} of the text under review.`.padEnd(49),
  );
  const cwd = scratchFolder({
    'package.json': '{}',
    'flow/workflow.yaml': workflow(toolCalls, lines),
    'page.txt': 'A page.',
  });
  const command = (...args) => ({ args: [BIN, ...args], cwd, env: { OPENAI_API_KEY: 'the-stand-in-takes-any-key' } });
  const record = (tone) => ({
    ...command('record', 'flow', '--params', JSON.stringify({ tone }), ...flags),
    before() {
      for (const folder of ['fixtures', 'recordings']) rmSync(join(cwd, folder), { recursive: true, force: true });
    },
  });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@localhost', ...args], { cwd });

  await run(record('strict'));
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'Record');
  await run(record('kind'));
  return { record: record('kind'), replay: command('replay'), diff: command('diff') };
}

function workflow(toolCalls, lines) {
  const review = {
    description: 'Review the text.',
    execution: 'agent',
    prompt: [`Read ${toolCalls} pages, and be {{ run.params.tone }}.`, ...lines.map((line) => `${line}.`)].join('\n'),
    tools: ['files:read_text_file'],
    max_tool_calls: toolCalls + 1,
    input_schema: { type: 'object', required: ['verdict'], properties: { verdict: { type: 'string' } } },
  };
  const files = { id: 'files', transport: 'stdio', command: process.execPath, args: [FILESYSTEM_SERVER, '.'] };
  return JSON.stringify({ id: 'review', name: 'Review', version: 1, mcp_servers: [files], steps: { review } });
}
