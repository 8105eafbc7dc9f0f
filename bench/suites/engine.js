// The engine alone, through the built library: a line of handler steps, each with a 50 KB output of small objects.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CHECKOUT, scalingRow, scratchFolder } from '../measure.js';

const SCRIPT = `
import { advanceRun, assertFinalState, ExtensionRegistry, InMemoryStore } from '${pathToFileURL(join(CHECKOUT, 'dist/index.js'))}';

const steps = {};
for (let n = 0; n < Number(process.argv[2]); n += 1) {
  const after = n > 0 && { depends_on: ['s' + (n - 1)], when: 's' + (n - 1) + '.rows.length > 0' };
  steps['s' + n] = { description: 'Lists rows', execution: 'auto', handler: 'rows', config: { n }, ...after };
}
const registry = new ExtensionRegistry();
registry.register('handler', 'rows', {
  async execute(_, { config, resources }) {
    const before = resources['s' + (config.n - 1)]?.rows.length;
    const row = (_, id) => ({ id, text: 'row ' + id + ' of step ' + config.n + ', with a little more' });
    return { data: { before, rows: Array.from({ length: 900 }, row) } };
  },
});
const store = new InMemoryStore();
const { run } = await store.create({ workflowId: 'line', workflowVersion: 1, params: {} });
await advanceRun(store, { id: 'line', name: 'Line', version: 1, steps }, { runId: run.id, registry });
assertFinalState(await store.get(run.id), 'completed');
`;

export default async function* engine() {
  const cwd = scratchFolder({ 'line.mjs': SCRIPT });
  const line = (steps) => ({ args: ['line.mjs', String(steps)], cwd });
  yield await scalingRow('Engine: 200 steps of 50 KB against 20', {
    startUp: line(1),
    small: line(20),
    large: line(200),
  });
}
