import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { modelStandIn } from '../../flow/stand-ins/model.js';
import { startAgents } from '../../src/agents/start-agents.js';
import { CHECKOUT, createProject } from '../helpers/project.js';
import { startServer } from '../helpers/server.js';

export const KEY = 'made-up-key-0123456789abcdef';
export const SECRET = 'made-up-server-token-0123';
export const SCHEMA = {
  type: 'object',
  additionalProperties: false,
  required: ['ok'],
  properties: { ok: { type: 'boolean' } },
};
export const PROVIDERS = ['openai', 'anthropic'];

const nodeServer = (id, file, args) => ({ id, transport: 'stdio', command: process.execPath, args: [file, ...args] });
const realServer = (name) => join(CHECKOUT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

export const SCRIPTED = nodeServer('scripted', join(CHECKOUT, 'test/agents/scripted-server.js'), []);
export const FILES = nodeServer('files', realServer('filesystem'), ['.']);
export const EVERYTHING = nodeServer('everything', realServer('everything'), ['stdio']);
/** Started through a shell, as a launcher such as npx would, so the server is not our direct child. */
export const STUBBORN = {
  ...SCRIPTED,
  command: 'sh',
  args: ['-c', '"$0" "$1" --stubborn; true', SCRIPTED.command, ...SCRIPTED.args],
};

/** A stand-in model that takes these turns in order, and repeats the last. `seen` is what its script was given. */
export function inTurn(...turns) {
  const seen = [];
  const listener = modelStandIn((asked) => turns[Math.min(seen.push(asked), turns.length) - 1]);
  return Object.assign(listener, { seen });
}

export const calls = (...names) => ({ toolCalls: names.map((name) => ({ name, args: {} })) });

/** Starts the agents for one step, `decide`, with `model` as the local server. An answer needs a boolean `ok`. */
export async function startStep(
  model,
  { provider = 'openai', name = 'stand-in', step = {}, servers, files, ...options } = {},
) {
  const server = await startServer(model);
  const project = createProject(files);
  vi.stubEnv('OPENAI_API_KEY', KEY);
  vi.stubEnv('ANTHROPIC_API_KEY', KEY);
  onTestFinished(() => vi.unstubAllEnvs());

  const [submitted, progress, noted] = [[], [], []];
  const agents = await startAgents({
    definition: { steps: { decide: { execution: 'agent', ...step } }, mcp_servers: servers },
    steps: ['decide'],
    root: project.root,
    choice: { provider, model: name, baseUrl: `${server.url}/v1` },
    hideSecrets: (text) => text.replaceAll(SECRET, '<hidden>'),
    noteSecrets: (env) => noted.push(env),
    progress: (_step, text) => progress.push(text),
    ...options,
  });
  onTestFinished(agents.close);

  async function submit(answer, toolCalls) {
    submitted.push({ answer, toolCalls });
    if (typeof answer.ok === 'boolean') return undefined;
    return { message: 'Invalid input', errors: [{ path: '/ok', message: 'must be boolean', keyword: 'type' }] };
  }
  const question = { step: 'decide', prompt: 'Decide.', schema: SCHEMA, tools: step.tools };
  return {
    project,
    submitted,
    progress,
    noted,
    close: agents.close,
    requests: server.requests,
    bodies: () => server.requests.map(({ body }) => JSON.parse(body)),
    async answer(changes) {
      const usage = { requests: 0, inputTokens: 0, outputTokens: 0 };
      await agents.answer({ ...question, ...changes }, submit, usage);
      return usage;
    },
  };
}

/** The scripted servers that this project started and that still run. A zombie has ended. */
export function serversRunning(project) {
  const state = (pid) => spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim();
  const pids = project.read('server-pids').trim().split('\n');
  return pids.filter((pid) => /^[^Z]/.test(state(pid)));
}
