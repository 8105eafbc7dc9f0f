import {
  ExtensionRegistry,
  GitHubAdapter,
  loadWorkflowFromFile,
  runFixtureTests,
  startGitHubMockServer,
} from 'realm-replay';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { createProject } from '../helpers/project.js';
import { passes } from '../helpers/shop.js';

const FETCH = {
  description: 'Fetch',
  execution: 'auto',
  uses_service: 'orders',
  operation: 'get_order',
  input_map: { id: 'run.params.order' },
};
const DECIDE = {
  description: 'Decide',
  execution: 'agent',
  depends_on: ['fetch'],
  trust: 'human_confirmed',
  input_schema: { type: 'object', required: ['refund'] },
};
const APPROVED = {
  name: 'approved refund',
  params: { order: 'A-17' },
  mocks: { orders: { get_order: { status: 200, data: { total: 40 } } } },
  agent_responses: { decide: { refund: true } },
  gate_responses: { decide: 'approve' },
  expected: { final_state: 'completed', evidence: [{ step_id: 'fetch', status: 'success' }, { step_id: 'decide' }] },
};
const expecting = (expected) => ({ expected: { final_state: 'completed', ...expected } });

function projectWith(fixture, { steps = {}, files = {}, ...workflow } = {}) {
  const project = createProject({
    'flow/workflow.yaml': stringify({
      id: 'refund',
      name: 'Refund',
      version: 1,
      services: { orders: { adapter: 'orders_api' } },
      steps: { fetch: FETCH, decide: DECIDE, ...steps },
      ...workflow,
    }),
    'flow/fixtures/case.yaml': stringify({ ...APPROVED, ...fixture }),
    ...files,
  });
  const paths = { workflowPath: project.path('flow'), fixturesPath: project.path('flow/fixtures') };
  return { ...project, paths, result: async (options) => (await runFixtureTests({ ...paths, ...options }))[0] };
}

function registryWith(kind, name, instance) {
  const registry = new ExtensionRegistry();
  registry.register(kind, name, instance);
  return registry;
}

test('a hand-written fixture passes, in the library and on the command line', async () => {
  const project = projectWith({});

  expect(await project.result()).toStrictEqual({ name: 'approved refund', passed: true });
  passes(await project.run(['test', 'flow', '-f', 'flow/fixtures']));
});

test.each([
  [expecting({ final_state: 'failed' }), "assertFinalState: expected phase 'failed' but run is in phase 'completed'"],
  [
    expecting({ evidence: [{ step_id: 'fetch', status: 'error' }] }),
    "Expected evidence for step 'fetch' with status 'error' not found",
  ],
  [expecting({ evidence: [{ step_id: 'nope' }] }), "Expected evidence for step 'nope' not found"],
  [expecting({ skipped_steps: ['fetch'] }), 'Expected skipped_steps ["fetch"] but got []'],
  [{ agent_responses: {} }, "Invalid input for step 'decide'"],
  [{ agent_responses: { decide: { other: 1 } } }, "Invalid input for step 'decide'"],
  [
    { mocks: {} },
    "Adapter 'orders_api' for service 'orders' is not registered. Declare this adapter under 'adapters:' in realm.yaml at your deployment root.",
  ],
  [{ mocks: { orders: {} } }, "MockServiceRecorder: no response configured for operation 'get_order'"],
  [
    { mocks: { orders: {} }, ...expecting({ final_state: 'failed' }) },
    "MockServiceRecorder: no response configured for operation 'get_order'",
  ],
  [{ mocks: { orders: { get_order: { error: 'down' } } } }, "Adapter 'orders_api' threw: down"],
  [{ gate_responses: { decide: 'maybe' } }, "Choice 'maybe' is not valid. Expected one of: approve, reject"],
])('%j fails with its message', async (fixture, error) => {
  expect(await projectWith(fixture).result()).toStrictEqual({ name: 'approved refund', passed: false, error });
});

test.each([
  [expecting({ evidnce: [] }), /case\.yaml:\d+: .*Did you mean 'evidence'/s],
  [{ mocks: { order: {} } }, /case\.yaml:\d+: .*Did you mean 'orders'/s],
  [{ gate_responses: { decid: 'reject' } }, /Did you mean 'decide'/],
  [{ skipped_steps: [] }, /Move it under 'expected'/],
])('%j would check nothing, so it is an error', async (fixture, error) => {
  expect((await projectWith(fixture).result()).error).toMatch(error);
});

test('a failed precondition stalls the run', async () => {
  const steps = { compute: { description: 'Compute', execution: 'auto', preconditions: ['run.params.ok == true'] } };

  expect((await projectWith({}, { steps }).result()).error).toBe(
    "Workflow stalled: nothing else can run.\n'compute' cannot run (precondition): Precondition failed for step 'compute'. Precondition failed: 'run.params.ok == true'. Resolved value: undefined.",
  );
});

test('the params are checked', async () => {
  expect((await projectWith({}, { params_schema: { type: 'object', required: ['shop'] } }).result()).error).toMatch(
    /^Invalid params for workflow 'refund'/,
  );
});

test('an agent step with no schema and no answer is named', async () => {
  const steps = { decide: { ...DECIDE, input_schema: undefined } };

  expect((await projectWith({ agent_responses: {} }, { steps }).result()).error).toBe(
    "createAgentDispatcher: no pre-built response for agent step 'decide'",
  );
});

test('an agent step fails with each of its errors before it answers', async () => {
  const evidence = [
    { step_id: 'decide', error: 'busy' },
    { step_id: 'decide', status: 'success' },
  ];

  expect(await projectWith({ agent_errors: { decide: ['busy'] }, ...expecting({ evidence }) }).result()).toMatchObject({
    passed: true,
  });
});

test('a list of replies answers in turn, and an expected error takes the recovery branch', async () => {
  const steps = {
    fetch: { ...FETCH, retry: { max_attempts: 2, base_delay_ms: 600_000 } },
    recover: { ...FETCH, depends_on: ['fetch'], trigger_rule: 'one_failed', service_method: 'delete' },
  };
  const busy = { error: { message: 'busy', retryable: true } };
  const evidence = [
    { step_id: 'fetch', status: 'error' },
    { step_id: 'recover', output: { gone: true } },
  ];
  const fixture = {
    mocks: { orders: { get_order: [busy, busy, { status: 200, data: { gone: true } }] } },
    ...expecting({ skipped_steps: ['decide'], evidence }),
  };

  expect(await projectWith(fixture, { steps }).result()).toMatchObject({ passed: true });
});

test('a call, an output or a hash that is stated is checked, with a diff', async () => {
  const hash = '78312715ca256456f03f52cc6f1cc5a68479cb90c62853845a613ca3a607f789';
  const resultOf = (item) => projectWith(expecting({ evidence: [{ step_id: 'fetch', ...item }] })).result();

  expect(await resultOf({ evidence_hash: hash, call: { params: { id: 'A-17' } } })).toMatchObject({ passed: true });
  expect((await resultOf({ call: { params: { id: 'B' } } })).differences).toMatchObject([
    { path: 'call.params.id', expected: 'B', actual: 'A-17' },
  ]);
  expect((await resultOf({ output: { total: 41 } })).differences).toMatchObject([
    { path: 'output.total', expected: 41, actual: 40 },
  ]);
  expect((await resultOf({ evidence_hash: 'abc' })).error).toContain('{"total":40}');
});

test("a project's adapter must be mocked, and its handlers and finalizers run", async () => {
  const files = {
    'flow/code.js':
      'export default { adapters: { orders_api: { fetch() {}, create() {}, update() {} } }, handlers: { tidy: { execute: async () => ({ data: { tidy: true } }) } } };',
  };
  const workflow = {
    extensions: './code.js',
    files,
    steps: { tidy: { description: 'Tidy', execution: 'finalizer', on_outcome: 'always', handler: 'tidy' } },
  };

  expect(
    await projectWith(expecting({ evidence: [{ step_id: 'tidy', output: { tidy: true } }] }), workflow).result(),
  ).toMatchObject({ passed: true });
  expect((await projectWith({ mocks: {} }, workflow).result()).error).toBe(
    "Adapter 'orders_api' threw: Unmocked project adapter 'orders_api' — mock it in the fixture (it would hit a real service).",
  );
});

test('an adapter in `registry` may reach a loopback stand-in, and `definition` is used as it is', async () => {
  const steps = {
    fetch: {
      ...FETCH,
      operation: 'get_issue',
      input_map: { repo: { $literal: 'acme/shop' }, issue_number: { $literal: 7 } },
    },
  };
  const files = {
    'routes.json': '{ "GET /repos/:owner/:repo/issues/:n": { "status": 200, "body": { "number": 7 } } }',
  };
  const project = projectWith(
    { mocks: {}, ...expecting({ evidence: [{ step_id: 'fetch', output: { number: 7 } }] }) },
    { steps, files },
  );
  const server = await startGitHubMockServer(project.path('routes.json'));
  onTestFinished(() => server.close());
  const registry = registryWith('adapter', 'orders_api', new GitHubAdapter('github', { base_url: server.url }));
  const definition = loadWorkflowFromFile(project.path('flow/workflow.yaml'));

  expect(await project.result({ registry, definition, workflowPath: 'nope' })).toMatchObject({ passed: true });
  expect((await project.result({ extensions: { registry } })).error).toContain('Unmocked project adapter');
});

test('a missing workflow or folder throws', async () => {
  const project = projectWith({});

  await expect(project.result({ fixturesPath: 'nope' })).rejects.toThrow('Fixture directory does not exist: nope');
  await expect(project.result({ workflowPath: 'nope' })).rejects.toThrow('nope');
});
