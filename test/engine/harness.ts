import { driveRun } from '../../src/engine/drive-run.js';
import { registryWorker } from '../../src/engine/registry-worker.js';
import {
  advanceRun,
  ExtensionRegistry,
  executeChain,
  executeStep,
  InMemoryStore,
  loadWorkflowFromString,
  submitHumanResponse,
  WorkflowError,
} from '../../src/index.js';

export const START = Date.parse('2026-01-01T00:00:00Z');

/** A loaded workflow. Each step is described by its name, and is an auto step unless it says otherwise. */
export function workflow(steps, top = {}, folder = undefined) {
  const filled = Object.entries(steps).map(([name, step]) => [name, { description: name, execution: 'auto', ...step }]);
  const document = { id: 'flow', name: 'Flow', version: 1, ...top, steps: Object.fromEntries(filled) };
  return loadWorkflowFromString(JSON.stringify(document), folder);
}

export const returns = (data) => async () => ({ data });
export const fails = (message) => async () => {
  throw new Error(message);
};
export const serviceError = (options = {}) =>
  new WorkflowError('busy', { code: 'BUSY', category: 'SERVICE', agentAction: 'stop', retryable: true, ...options });

const COMMON_HANDLERS = { ok: returns({}), boom: fails('boom'), quit: async () => ({ abort: { message: 'enough' } }) };

/** A new run, and the engine's calls bound to it. `drive` runs on a clock that moves only when the engine waits. */
export async function start(
  definition,
  { params = {}, handlers = {}, adapters = {}, store = new InMemoryStore() } = {},
) {
  const registry = new ExtensionRegistry();
  for (const [id, execute] of Object.entries({ ...COMMON_HANDLERS, ...handlers })) {
    registry.register('handler', id, { id, execute });
  }
  for (const [id, adapter] of Object.entries(adapters)) registry.register('adapter', id, { id, ...adapter });
  const { run } = await store.create({ workflowId: definition.id, workflowVersion: definition.version, params });
  const base = { runId: run.id, registry };
  const clock = { now: START, waits: [] };
  let ids = 0;
  const runtime = {
    now: () => new Date(clock.now),
    templateTime: () => new Date(clock.now),
    newId: () => `id-${ids++}`,
    async sleep(ms) {
      clock.waits.push(ms);
      clock.now += ms;
    },
  };
  const worker = registryWorker(definition, registry);
  return {
    store,
    registry,
    clock,
    worker,
    id: run.id,
    get: () => store.get(run.id),
    step: (command, input = {}, more = {}) => executeStep(store, definition, { ...base, command, input, ...more }),
    chain: (command, input = {}, more = {}) => executeChain(store, definition, { ...base, command, input, ...more }),
    advance: (more = {}) => advanceRun(store, definition, { ...base, ...more }),
    answer: (gateId, choice, more = {}) => submitHumanResponse(store, definition, { ...base, gateId, choice, ...more }),
    drive: ({ answers = {}, choices = {}, ...driver } = {}) =>
      driveRun(store, definition, run.id, {
        runtime,
        worker,
        answerAgent: async ({ step }, submit) => void (await submit(answers[step] ?? {})),
        answerGate: async ({ step }) => choices[step] ?? 'approve',
        ...driver,
      }),
  };
}

/** Drives a new run as far as it goes. */
export async function drive(definition, { params, handlers, adapters, ...driver } = {}) {
  const flow = await start(definition, { params, handlers, adapters });
  return { ...(await flow.drive(driver)), waits: flow.clock.waits };
}

export const order = (run) => run.evidence.map((entry) => entry.step_id);
export const entryOf = (run, step) => run.evidence.findLast((entry) => entry.step_id === step);
