import { fileURLToPath } from 'node:url';
import { BARE_NODE, race, ratioRow, run, scalingRow } from '../measure.js';

const workload = (...args) => ({ args: [fileURLToPath(new URL('../workloads/app.js', import.meta.url)), ...args] });

export default async function* app() {
  for (const adapter of ['async', 'sync']) {
    // Timed inside one process: loading Zod would otherwise hide the cost of a call.
    const { plain, call } = JSON.parse((await run(workload('overhead', adapter))).stdout);
    const results = { '`app.call`': { ms: call }, 'plain function': { ms: plain } };
    yield ratioRow(`100,000 \`app.call\`s with two ${adapter} effects`, call / plain, { atMost: 2 }, results);
  }

  const logged = (calls) => workload('log', String(calls));
  yield await scalingRow('100,000 logged port calls against 10,000', {
    startUp: logged(0),
    small: logged(10_000),
    large: logged(100_000),
  });

  const entry = new URL('../../dist/app.js', import.meta.url);
  const importing = { args: ['--input-type=module', '-e', `import ${JSON.stringify(entry)}`] };
  const results = await race({ import: importing, 'node -e 0': BARE_NODE });
  yield ratioRow('Importing `realm-replay/app`', results.import.ms / results['node -e 0'].ms, { atMost: 2 }, results);
}
