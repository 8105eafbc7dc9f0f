import { createHash } from 'node:crypto';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { isWorkflowError } from '../../src/engine/workflow-error.js';
import { UserError } from '../../src/support/user-error.js';
import { loadWorkflow, loadWorkflowFromFile, loadWorkflowFromString } from '../../src/workflow/load-workflow.js';
import { readWorkflowContext } from '../../src/workflow/workflow-files.js';
import { CORPUS, createProject } from '../helpers/project.js';

const AUTO = { description: 'd', execution: 'auto' };
const AGENT = { description: 'd', execution: 'agent' };
const GUARD = { description: 'd', execution: 'guard', abort_unless: 'a.ok' };
const FINALIZER = { description: 'd', execution: 'finalizer', handler: 'h', on_outcome: 'always' };
const AFTER_A = { ...AUTO, depends_on: ['a'] };
const OBJECT = { type: 'object' };
const CLOSED = { type: 'object', additionalProperties: false };
const STRICT = { ...AGENT, structured_output: 'strict' };
const SERVER = { id: 'fs', transport: 'stdio', command: 'x' };
const TEMPLATES = { t: { params: { p: { required: true } }, steps: { look: AUTO } } };
const USE = { use_template: 't', prefix: 'x', params: { p: 1 } };

const workflow = (top) => stringify({ id: 'w', name: 'W', version: 1, steps: { a: AUTO }, ...top });
const withStep = (s, top) => workflow({ steps: { a: AUTO, s }, ...top });
const loadText = (text) => loadWorkflow(createProject({ 'workflow.yaml': text }).root);

function errorOf(load) {
  try {
    load();
  } catch (error) {
    return error;
  }
  return expect.fail('It loaded.');
}
const errorsOf = (text) => errorOf(() => loadWorkflowFromString(text)).details.errors;

describe('refuses a file', () => {
  it.each([
    [{ id: undefined }, "Missing required field: 'id'"],
    [{ version: '1' }, "'version' must be a number (line 3)"],
    [{ steps: null }, "'steps' must be a non-null object"],
    [{ steps: {} }, "'steps' is empty"],
    [{ steps: { a: { ...AUTO, depends_on: ['b'] }, b: AFTER_A } }, 'Workflow has a dependency cycle: a → b → a'],
    [{ steps: { a: FINALIZER } }, 'Workflow has only finalizer steps'],
    [{ steps: { run: AUTO } }, "Step name 'run' is reserved and cannot be used as a step identifier"],
    [{ steps: { a: AFTER_A } }, "Step 'a': a step cannot depend on itself"],
    [{ steps: { a: FINALIZER, s: AFTER_A } }, "Step 's': depends_on references finalizer step 'a'"],
    [{ services: { x: { adapter: 'http', auth: {} } } }, "Service 'x': unknown key 'auth'"],
    [{ services: { x: {} } }, "Service 'x': missing required field 'adapter'"],
    [{ services: { x: { adapter: 'http', trust: 'yes' } } }, "Service 'x': 'trust' must be one of"],
    [{ services: { x: { adapter: 'http', rate_limit: { burst: 0 } } } }, "Service 'x': 'burst' must be at least 1"],
    [{ services: [], steps: { a: { ...AUTO, uses_service: 'x' } } }, "'services' must be a map"],
    [{ mcp_servers: [SERVER, SERVER] }, "mcp_servers: duplicate server id 'fs'"],
    [{ mcp_servers: [{ ...SERVER, transport: 'http' }] }, "'mcp_servers[0].transport' must be stdio"],
    [{ extensions: [] }, "'extensions' must not be empty"],
    [{ extensions: '/x.js' }, 'relative paths only'],
    [{ workflow_context: { 'a.raw': { source: { path: 'x' } } } }, "'a.raw' is not a valid name"],
    [{ workflow_context: { a: { source: {} } } }, "'path' is missing"],
    [{ context_wrapper: 'json' }, "'context_wrapper' must be one of xml, brackets, none"],
    [{ params_schema: { type: 'string', format: 'email' } }, 'unknown format "email"'],
    [{ params_schema: { tpye: 'object' } }, 'unknown keyword: "tpye"'],
    [{ params_schema: { $ref: 'other.json' } }, "can't resolve reference"],
    [{ params_schema: { $async: true } }, '"$async" is not supported'],
    [{ templates: TEMPLATES, steps: { one: USE, two: USE } }, "a second step named 'x_look'"],
  ])('with %j', (top, message) => expect(errorsOf(workflow(top))).toEqual([expect.stringContaining(message)]));
});

describe('refuses a step', () => {
  const nest = (depth) => (depth === 0 ? 'run.params.x' : { a: nest(depth - 1) });
  it.each([
    [null, 'must be a map'],
    [{ execution: 'auto' }, "missing required field 'description'"],
    [
      { ...AUTO, execution: 'human' },
      "invalid execution value 'human'; must be 'auto', 'agent', 'guard', or 'finalizer'",
    ],
    [{ ...AUTO, depends_on: ['b'] }, "depends_on references unknown step 'b'"],
    [{ ...AUTO, depends_on: 'a' }, "'depends_on' must be a list"],
    [{ ...AUTO, uses_service: 'constructor' }, "uses_service 'constructor' is not defined in 'services'"],
    [
      { ...AGENT, agent_profile: 'p' },
      `agent_profile 'p' not found. Searched: ${join(process.cwd(), 'profiles/p.md')}`,
    ],
    [{ ...GUARD, abort_unless: undefined }, "execution: guard requires 'abort_unless'"],
    [{ ...FINALIZER, on_outcome: undefined }, "execution: finalizer requires 'on_outcome'"],
    [{ ...FINALIZER, handler: undefined }, "execution: finalizer requires 'handler'"],
    [{ ...FINALIZER, on_outcome: ['done'] }, "'on_outcome[0]' must be one of"],
    [{ ...AUTO, timeout_seconds: 1.5 }, "'timeout_seconds' must be a positive integer"],
    [{ ...AUTO, trigger_rule: 'any' }, "'trigger_rule' must be one of"],
    [{ ...AUTO, output_schema: OBJECT }, "'output_schema' is not allowed on execution: auto"],
    [{ ...AGENT, timeout_seconds: 1 }, "'timeout_seconds' is not allowed on execution: agent"],
    [{ ...GUARD, preconditions: [] }, "'preconditions' is not allowed on execution: guard"],
    [{ ...FINALIZER, retry: {} }, "'retry' is not allowed on execution: finalizer"],
    [{ ...AUTO, retry: { max_attempts: 0 } }, "'retry.max_attempts' must be at least 1"],
    [{ ...AUTO, retry: { on_timeout: true } }, "'retry.on_timeout' requires 'idempotent: true'"],
    [{ ...AUTO, trust: 'human' }, "'trust' must be one of"],
    [{ ...AUTO, gate: { choices: [] } }, "'gate.choices' must not be empty"],
    [
      { ...AUTO, gate: { on_expiry: 'settle_default' } },
      "'gate.on_expiry: settle_default' requires 'gate.default_choice'",
    ],
    [
      { ...AUTO, trust: 'human_confirmed', gate: { default_choice: 'ok' } },
      "'gate.default_choice' is 'ok', which is not one of the choices",
    ],
    [{ ...AGENT, tools: ['fs:read'] }, "'tools' requires 'input_schema'"],
    [{ ...AGENT, input_schema: OBJECT, tools: ['fs:read'], handler: 'h' }, "'tools' cannot be used with 'handler'"],
    [{ ...AGENT, input_schema: OBJECT, tools: ['read'] }, "tool 'read' must be written as 'server:tool'"],
    [{ ...AGENT, input_schema: OBJECT, tools: ['git:log'] }, "tool 'git:log' references unknown MCP server 'git'"],
    [{ ...AGENT, tool_timeout: 5 }, "'tool_timeout' requires 'tools'"],
    [{ ...AGENT, input_schema: { type: 'text' } }, "'input_schema' is not a valid JSON Schema"],
    [STRICT, "'structured_output' requires 'output_schema' or 'input_schema'"],
    [
      { ...STRICT, output_schema: { ...CLOSED, properties: { a: OBJECT } } },
      "'structured_output: strict' needs 'output_schema' to have 'additionalProperties: false'",
    ],
    [
      { ...STRICT, input_schema: { ...CLOSED, properties: { a: { type: 'number', minimum: 1 } } } },
      "'structured_output: strict' needs 'input_schema' to have no 'minimum'",
    ],
    [
      { ...STRICT, input_schema: { ...CLOSED, properties: { a: { $ref: '#' } } } },
      "'structured_output: strict' needs 'input_schema' to have no recursion",
    ],
    [
      { ...AGENT, output_schema: OBJECT, validation_exhaustion: { mode: 'default' } },
      "'validation_exhaustion.mode: default' requires 'default_output'",
    ],
    [
      { ...AGENT, output_schema: CLOSED, validation_exhaustion: { mode: 'default', default_output: { a: 1 } } },
      "'default_output' does not fit 'output_schema'",
    ],
    [{ ...AUTO, input_map: { a: 5 } }, "'input_map.a' must be a path, a map or a $literal"],
    [{ ...AUTO, input_map: { a: ['x'] } }, "'input_map.a' must be a path"],
    [{ ...AUTO, input_map: { a: '' } }, "'input_map.a' must not be empty"],
    [{ ...AUTO, input_map: { a: {} } }, "'input_map.a' must not be empty"],
    [{ ...AUTO, input_map: { a: { $ref: 'x' } } }, "'input_map.a.$ref' is not allowed"],
    [{ ...AUTO, input_map: { a: { $literal: 1, b: 'x' } } }, "'input_map.a' has other keys beside '$literal'"],
    [{ ...AUTO, input_map: nest(12) }, `'input_map${'.a'.repeat(11)}' is nested more than 10 deep`],
    [
      { ...AFTER_A, when: 'b.x' },
      "'when' references step 'b' which is not in its depends_on [a]. Add it to depends_on or use 'run.params.*'.",
    ],
    [{ ...AFTER_A, when: 'a.x and a.y' }, "'when' uses unsupported 'and' — write it as a list:"],
    [{ ...AFTER_A, when: 'a.x or a.y' }, "'when' uses unsupported 'or'"],
    [{ ...AFTER_A, when: '1 < a.x < 2' }, "'when' has more than one operator"],
    [{ ...AFTER_A, when: ' ' }, "'when' has an empty condition"],
    [{ ...AFTER_A, when: [] }, "'when' must not be empty"],
    [{ ...AFTER_A, when: true }, "'when' must be text or a list"],
    [{ ...AFTER_A, when: 'a.x = 1' }, "'when' has an invalid path 'a.x = 1'"],
    [{ ...AFTER_A, when: 'a.x ==' }, "'when' has nothing to compare with"],
    [
      { ...AFTER_A, when: '$settlement.a.failed == true' },
      "'when' condition '$settlement.a.failed == true' can never be true",
    ],
    [{ ...AUTO, preconditions: ['a.x'] }, `precondition 'a.x' must be a comparison (e.g. "step.field >= 1").`],
    [
      { ...GUARD, abort_unless: '$settlement.a.failed == false' },
      "'abort_unless' references step 'a' which is not in its depends_on []",
    ],
    [{ ...USE, prefix: '' }, "use_template requires a non-empty 'prefix'"],
    [{ ...USE, use_template: 'u' }, "use_template references unknown template 'u'"],
    [{ ...USE, params: {} }, "template 't' requires param 'p'"],
  ])('%j', (step, message) => {
    const errors = errorsOf(withStep(step, { mcp_servers: [SERVER], templates: TEMPLATES }));
    expect(errors).toEqual([expect.stringContaining(`Step 's': ${message}`)]);
  });
});

it('reports all errors at once, with the file, the lines and the fixes', () => {
  const project = createProject({
    'workflow.yml': workflow({ version: '1', steps: { fetch: AUTO, s: { ...AUTO, depends_on: ['fetc'] } } }),
  });
  const error = errorOf(() => loadWorkflowFromFile(project.root));
  expect(error.message).toBe(
    `${project.path('workflow.yml')}:3: Invalid workflow: 'version' must be a number (line 3); Step 's': depends_on references unknown step 'fetc' (line 12)\nRemove the quotes.\nDid you mean 'fetch'?`,
  );
});

it.each([
  ['an empty file', { 'workflow.yaml': '' }, 'Missing required field'],
  ['broken YAML', { 'workflow.yaml': 'a: [' }, 'not valid YAML'],
  ['an empty folder', {}, 'This folder has no workflow.yaml'],
])('the error for %s is both a UserError and a WorkflowError', (_name, files, message) => {
  const error = errorOf(() => loadWorkflow(createProject(files).root));
  expect([error instanceof UserError, isWorkflowError(error), error.code]).toEqual([
    true,
    true,
    'VALIDATION_WORKFLOW_SCHEMA',
  ]);
  expect(error.message).toContain(message);
});

describe('warns', () => {
  it.each([
    [workflow({ servces: {} }), "workflow.yaml:8: unknown key 'servces' is ignored. Did you mean 'services'?"],
    [workflow({ 'x-realm-a': 1 }), 'is reserved'],
    [withStep({ ...AUTO, depend_on: [] }), "Step 's': unknown key 'depend_on' is ignored. Did you mean 'depends_on'?"],
    [withStep({ ...AUTO, retry: { max_attempt: 2 } }), "Did you mean 'max_attempts'?"],
    [withStep({ ...AUTO, trust: 'engine_delivered' }), 'belongs on a service'],
    [withStep({ ...AUTO, gate: { message: 'Sure?' } }), 'nobody is asked'],
    [withStep({ ...AUTO, input_map: { a: 'open' } }), 'never has a value'],
    [withStep({ ...AFTER_A, when: 'a.x === 1' }), 'There is no ==='],
    [withStep({ ...AGENT, input_schema: { minimum: 1 } }), 'missing type "number"'],
  ])('%#', (text, message) => expect(loadText(text).warnings).toEqual([expect.stringContaining(message)]));

  it('of nothing that is only ignored', () => {
    const steps = {
      a: {
        ...AGENT,
        handler: 'h',
        retry: {},
        on_model_failure: 'fail',
        remember: { as: 'x' },
        preconditions: ['b.x > 1'],
      },
      b: { ...AFTER_A, trigger_rule: 'all_done', when: ['$settlement.a.failed == true', "run.params.x == 'a and b'"] },
      c: { ...GUARD, config: {}, prompt: '', gate: {} },
      d: { ...FINALIZER, preconditions: ['a.x'], input_schema: OBJECT },
    };
    expect(loadText(workflow({ steps, 'x-a': 1, protocol: {}, trigger: { type: 'webhook' } })).warnings).toEqual([]);
  });
});

describe('step templates', () => {
  const act = {
    ...AGENT,
    depends_on: ['{{ prefix }}_look'],
    prompt: '{{who}} {{ tone }} {{ extra }} {{ run.params.x }}',
  };
  const templates = {
    t: { params: { who: { required: true }, tone: { default: 'kindly' } }, steps: { look: AUTO, act } },
  };
  const use = { use_template: 't', prefix: 'x', params: { who: '$& {{ tone }}', extra: 1 } };

  it('expand in place', () => {
    const { steps } = loadWorkflowFromString(workflow({ templates, steps: { a: AUTO, use, z: AUTO } }));
    expect(Object.keys(steps)).toEqual(['a', 'x_look', 'x_act', 'z']);
    expect(steps.x_act).toEqual({
      ...AGENT,
      depends_on: ['x_look'],
      prompt: '$& {{ tone }} kindly {{ extra }} {{ run.params.x }}',
    });
  });

  it.each([[{ use, x_look: AGENT }], [{ x_look: AGENT, use }]])('give way to a hand-written step', (steps) => {
    expect(loadWorkflowFromString(workflow({ templates, steps })).steps.x_look).toEqual(AGENT);
  });

  it('count towards the size limit', () => {
    const large = { t: { params: { p: {} }, steps: { a: { ...AUTO, prompt: '{{ p }}'.repeat(1000) } } } };
    const steps = { use: { ...USE, params: { p: 'x'.repeat(100_000) } } };
    expect(() => loadWorkflowFromString(workflow({ templates: large, steps }))).toThrow('size limit');
  });
});

it('reads profiles and context files the same with a BOM and CRLF', () => {
  const workflow_context = { rules: { source: { path: '../rules.md' } }, gone: { source: { path: 'gone.md' } } };
  const project = createProject({
    'my flow/workflow.yaml': withStep({ ...AGENT, agent_profile: 'p' }, { profiles_dir: 'people', workflow_context }),
    'my flow/people/p.md': '\ufeffBe\r\nbrief.',
    'my flow/schema.json': '{}',
    'rules.md': '\ufeffé\r\n',
  });
  const definition = loadWorkflowFromFile(project.path('my flow'));
  const content_hash = createHash('sha256').update('Be\nbrief.').digest('hex');
  expect(definition.resolved_profiles).toEqual({ p: { content: 'Be\nbrief.', content_hash } });
  expect(readWorkflowContext(definition)).toEqual({
    rules: { source_path: project.path('rules.md'), content: 'é\n' },
    schema: { source_path: project.path('my flow/schema.json'), content: '{}' },
  });
});

it('loads a chain that is longer than the call stack', () => {
  const chain = Array.from({ length: 20_000 }, (_, n) => [`s${n}`, { ...AUTO, depends_on: [`s${n + 1}`] }]);
  const steps = { ...Object.fromEntries(chain), s20000: AUTO };
  expect(
    Object.keys(loadWorkflowFromString(JSON.stringify({ id: 'w', name: 'w', version: 1, steps })).steps),
  ).toHaveLength(20_001);
});

it('loads or explains a workflow with any value in any place', () => {
  const stepKeys = [
    'execution',
    'depends_on',
    'when',
    'input_map',
    'input_schema',
    'gate',
    'tools',
    'validation_exhaustion',
    'use_template',
    'prefix',
    'params',
    '__proto__',
  ];
  const topKeys = [
    'steps',
    'services',
    'templates',
    'mcp_servers',
    'workflow_context',
    'extensions',
    'profiles_dir',
    'params_schema',
  ];
  const anyOf = (keys) => fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 });
  const check = (base, step, top) => {
    const text = JSON.stringify({
      id: 'w',
      name: 'w',
      version: 1,
      templates: TEMPLATES,
      steps: { a: { ...base, ...step } },
      ...top,
    });
    try {
      return loadWorkflowFromString(text).id === 'w';
    } catch (error) {
      return error instanceof UserError;
    }
  };
  fc.assert(fc.property(fc.constantFrom(AUTO, STRICT, USE), anyOf(stepKeys), anyOf(topKeys), check), {
    seed: 1,
    numRuns: 2000,
  });
});

describe.skipIf(!CORPUS)('the workflows in REALM_REPLAY_CORPUS', () => {
  it.each([
    ['01-code-reviewer', 3, 1],
    ['03-incident-response', 4, 0],
    ['06-ticket-router', 8, 0],
    ['08-pr-review', 5, 0],
  ])('%s loads', (name, steps, warnings) => {
    const loaded = loadWorkflow(join(CORPUS, 'realm', name));
    expect([Object.keys(loaded.definition.steps).length, loaded.warnings.length]).toEqual([steps, warnings]);
  });
});
