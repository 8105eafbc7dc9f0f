import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { modelStandIn } from '../../flow/stand-ins/model.js';
import { createProject } from './project.js';
import { startServer } from './server.js';

export const TOKEN = 'tK7mQ2xVb9Lr4Hq8Wz3Nc6';
export const MODEL_KEY = 'mK4pD8sJ2wFy7Ue5Ga9Bx1';
export const FIXTURE = 'fixtures/shop/default.yaml';
export const CASSETTE = 'recordings/shop/default.json';

const WORKFLOW = `id: shop
name: Shop
version: 1
extensions: ./handlers.js
params_schema: { type: object, required: [order], properties: { order: { type: string } } }
services:
  orders: { adapter: orders_api }
steps:
  fetch:
    description: Look the order up
    execution: auto
    uses_service: orders
    operation: order
    input_map: { id: run.params.order }
  quote:
    description: Work out the amount
    execution: auto
    depends_on: [fetch]
    handler: quote
  decide:
    description: Decide
    execution: agent
    depends_on: [quote]
    prompt: 'Order {{ run.params.order }} came to {{ context.resources.quote.amount }}. Refund it?'
    output_schema: { type: object, required: [refund], properties: { refund: { type: boolean } } }
    trust: human_confirmed
    gate: { message: 'Refund {{ context.resources.quote.amount }}?' }
  pay:
    description: Pay
    execution: auto
    depends_on: [decide]
    when: decide.choice == 'approve'
    uses_service: orders
    service_method: create
    operation: refunds
    input_map: { amount: context.resources.quote.amount }
  decline:
    description: Say no
    execution: auto
    depends_on: [decide]
    when: decide.choice == 'reject'
    uses_service: orders
    service_method: create
    operation: letters
    input_map: { order: run.params.order }
`;

/** A project with a refund workflow, and its stand-in services. `routes` may replace any reply, by path. */
export async function createShop(routes = {}) {
  const replies = {
    '/order': () => ({ id: 'A-17', total: 40 }),
    '/rate': () => ({ rate: 1 }),
    '/refunds': () => ({ paid: true }),
    '/letters': () => ({ sent: true }),
    '/v1/chat/completions': modelStandIn(() => ({ answer: { refund: true } })),
    ...routes,
  };
  const server = await startServer((request, response) => replies[request.url.split('?')[0]](request, response));
  const project = createProject({
    '.env': `ORDERS_TOKEN=${TOKEN}\n`,
    'realm.yaml': `version: 1\nadapters:\n  orders_api:\n    use: http\n    config: { base_url: '${server.url}', auth: { type: bearer, token: '\${secret:ORDERS_TOKEN}' } }\n`,
    'flow/workflow.yaml': WORKFLOW,
    'flow/handlers.js': `export default { handlers: { quote: { id: 'quote', async execute(_inputs, context) {
  const { rate } = await (await fetch('${server.url}/rate')).json();
  return { data: { amount: context.resources.fetch.total * rate } };
} } } };\n`,
  });
  const record = (...flags) => project.run(['record', 'flow', ...flags], { OPENAI_API_KEY: MODEL_KEY });
  const firstFlags = [
    '--params',
    '{"order":"A-17"}',
    '--gate',
    'decide=approve',
    '--model',
    'stand-in',
    '--base-url',
    `${server.url}/v1`,
  ];
  return {
    ...project,
    server,
    replies,
    record,
    firstFlags,
    recordFirst: async (...flags) => passes(await record(...firstFlags, ...flags)),
    replay: (...flags) => project.run(['replay', ...flags]),
    /** The paths that were requested since this was last asked. */
    takeCalls: () => server.requests.splice(0).map(({ url }) => url.split('?')[0]),
    fixture: (file = FIXTURE) => parse(project.read(file)),
    saved: () => project.files('fixtures', 'recordings'),
  };
}

/** A project whose workflow has these steps, and whose handlers are given as the bodies of `execute`. */
export function createFlow(steps, handlers = {}, { workflow = {}, files = {}, prelude = '' } = {}) {
  const defined = Object.entries(handlers).map(
    ([id, body]) => `${id}: { id: '${id}', async execute(inputs, context, signal) { ${body} } }`,
  );
  const described = Object.entries(steps).map(([name, step]) => [
    name,
    { description: name, execution: 'auto', ...step },
  ]);
  return createProject({
    'flow/workflow.yaml': stringify({
      id: 'shop',
      name: 'Shop',
      version: 1,
      extensions: './handlers.js',
      ...workflow,
      steps: Object.fromEntries(described),
    }),
    'flow/handlers.js': `${prelude}\nexport default { handlers: {\n${defined.join(',\n')}\n} };\n`,
    ...files,
  });
}

export function passes(result) {
  expect(result.code, result.output).toBe(0);
  return result;
}

/** Checks the exit code, that each of `expected` is said, and that no stack trace is. */
export function fails(result, code, ...expected) {
  expect(result.code, result.output).toBe(code);
  for (const words of expected) expect(result.output).toMatch(words);
  expect(result.output).not.toMatch(/^\s+at .*:\d+:\d+\)?$/m);
  return result;
}
