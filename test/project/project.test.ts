import { mkdirSync, symlinkSync } from 'node:fs';
import { Ajv } from 'ajv';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { stringify } from 'yaml';
import { CONFIG_SCHEMA, loadConfig } from '../../src/project/config.js';
import { loadDotenvIntoEnvironment, openProject } from '../../src/project/project.js';
import { findProjectRoot } from '../../src/project/root.js';
import { UserError } from '../../src/support/user-error.js';
import { createProject } from '../helpers/project.js';

const DEFINITION = {
  services: { orders: { adapter: 'api' } },
  steps: { fetch: { execution: 'auto', uses_service: 'orders' }, work: { execution: 'auto', handler: 'work' } },
};
const FACTORY = 'export default (entry) => ({ ...entry, execute() {} })';
const manifest = (fields) => stringify({ version: 1, ...fields });
const handlerWith = (config, more) => manifest({ handlers: { work: { use: './work.js', config } }, ...more });
const open = (files, more) => openProject(createProject(files).path('flow/workflow.yaml'), { ...DEFINITION, ...more });
const withModule = (source, files) => open({ 'flow/x.js': source, ...files }, { extensions: 'x.js' });
const standIn = (name) => `<${name}>`;

afterEach(() => vi.unstubAllEnvs());

it('takes the nearest folder with package.json or .git as the root', () => {
  const project = createProject({ 'a/.git': '', 'a/b/x': '', 'c/x': '' });
  expect([findProjectRoot(project.path('a/b')), findProjectRoot(project.path('c'))]).toEqual([
    project.path('a'),
    project.root,
  ]);
});

describe('realm-replay.yaml', () => {
  const read = (text) => loadConfig(createProject({ 'realm-replay.yaml': text }).root);

  it('is read with keys in camel case', () => {
    expect(
      read(
        '\ufeffbase_url: http://h/v1\r\n\r\nallow_hosts: [h]\r\nvolatile: [{ path: a_b }]\r\nredact:\r\n  # - later',
      ),
    ).toEqual({
      mock: [],
      baseUrl: 'http://h/v1',
      allowHosts: ['h'],
      volatile: [{ path: 'a_b' }],
    });
  });

  it('may be absent or empty', () => {
    expect([loadConfig(createProject().root), read('# nothing')]).toEqual([{ mock: [] }, { mock: [] }]);
  });

  it.each([
    ['\nallowHosts: [h]', /:2: Unknown key 'allowHosts'\.\nDid you mean 'allow_hosts'\?/],
    ['provider: opnai', /:1: .*\nDid you mean 'openai'\?/],
    ['mock: db', /'mock' must be a list/],
    ['ignore:\n  - https://h/', /:2: .*\nA host is written without a scheme/],
    ['redact:\n  - patern: x', /:2: Unknown key 'patern'.*\nDid you mean 'pattern'\?/],
    ['redact:\n  - { path: a, pattern: b }', /:2: Unknown key/],
    ["volatile:\n  - path: a\n  - pattern: '('", /:3: .*Invalid regular expression/],
    ['volatile:\n  - pattern: a*', /:2: .*matches empty text/],
    ['- a', /The top level must be a map/],
  ])('refuses %j', (text, message) => expect(() => read(text)).toThrow(message));

  it('is not passed over when it is named .yml', () => {
    expect(() => loadConfig(createProject({ 'realm-replay.yml': '' }).root)).toThrow('Rename it');
  });

  it('has a schema that other tools can use', () => {
    const validate = new Ajv({ strict: true }).compile(CONFIG_SCHEMA);
    expect([validate({ redact: [{ path: 'a' }] }), validate({ redact: ['a'] })]).toEqual([true, false]);
  });
});

describe('realm.yaml', () => {
  it('is the nearest one, and never one above the root', () => {
    const named = (use) => manifest({ adapters: { api: { use } } });
    expect(open({ 'realm.yaml': named('http'), 'flow/realm.yaml': named('github') }).adapterSource('api')).toBe(
      'github',
    );
    expect(open({ 'realm.yaml': named('http'), 'flow/package.json': '{}' }).adapterSource('api')).toBeUndefined();
  });

  it.each([
    ['adapters: {}', /'version' is missing/],
    [manifest({ adaptors: {} }), /realm\.yaml:2: .*\nDid you mean 'adapters'\?/],
    [
      manifest({ adapters: { api: { use: 'githb' } } }),
      /:4: There is no built-in adapter 'githb'\.\nDid you mean 'github'\?/,
    ],
    [manifest({ handlers: { work: { use: 'http' } } }), /no built-in handler 'http'/],
    [manifest({ secrets: { sources: [] } }), /must not be empty/],
    [manifest({ notifiers: { slack_gate: { type: 'slack', config: { webhook: '' } } } }), /Unknown key 'webhook'/],
    [manifest({ secrets: { dotenv: '${secret:FILE}' } }), /'secrets.dotenv' cannot hold a secret reference/],
    [handlerWith({ a: ['${secret:lower}'] }), /:7: 'handlers.work.config.a\[0\]' has a malformed secret reference/],
    [handlerWith({ a: '${secrets.TOKEN}' }), /malformed/],
  ])('refuses %j', (text, message) => expect(() => open({ 'realm.yaml': text })).toThrow(message));

  it('builds only the entries that the workflow uses', async () => {
    const adapters = {
      api: { use: 'http', config: { base_url: 'http://h/${secret:A}' } },
      other: { use: './gone.js', config: { a: '${secret:B}' } },
    };
    const project = open({ 'realm.yaml': manifest({ adapters }) });
    expect(project.readSecrets().missing).toEqual([{ name: 'A', place: 'adapters.api.config.base_url' }]);
    expect((await project.loadExtensions(standIn)).registry.names('adapter')).toEqual(['filesystem', 'api']);
    expect((await project.loadExtensions(standIn, { skip: { adapters: ['api'] } })).registry.names('adapter')).toEqual([
      'filesystem',
    ]);
  });

  it('calls a factory with its name and its config filled in', async () => {
    const handlers = {
      work: { use: 'work.ts#make', config: { a: [{ b: 'x${secret:A}$$ $${secret:B} ${HOME}' }], n: 1 } },
    };
    const project = open({
      'realm.yaml': manifest({ handlers }),
      'work.ts': 'export const make = async (entry: object) => ({ ...entry, execute() {} })',
    });
    const { registry } = await project.loadExtensions(standIn);
    expect(registry.getHandler('work')).toMatchObject({
      id: 'work',
      config: { a: [{ b: 'x<A>$ ${secret:B} ${HOME}' }], n: 1 },
    });
  });

  it("keeps secrets out of a factory's error", async () => {
    const project = open({
      'realm.yaml': handlerWith({ key: '${secret:A}' }),
      'work.js': 'export default ({ config }) => { throw new Error(`bad ${config.key}`) }',
    });
    const error = await project.loadExtensions(() => 'hunter2').catch((thrown) => thrown);
    expect(error.message).toMatch(/realm\.yaml:3: The handler 'work' could not be built: bad \[redacted\]$/);
    expect(error.cause).toBeUndefined();
    const { registry } = await project.loadExtensions(() => 'hunter2', { tolerateFactoryErrors: true });
    expect(registry.names('handler')).toEqual([]);
  });

  it.each([
    [{}, /realm\.yaml:3: The module .*work\.js does not exist/],
    [{ 'work.js': 'export default {}' }, /'default' of .* is not a function/],
    [{ 'work.js': 'export function make() {}' }, /does not exist\.\nPick an export.*make/],
    [{ 'work.js': 'export default () => {}' }, /The handler 'work' has no execute method/],
  ])('refuses the module %j', async (files, message) => {
    await expect(open({ 'realm.yaml': handlerWith({}), ...files }).loadExtensions(standIn)).rejects.toThrow(message);
  });
});

describe('secrets', () => {
  const config = { a: '${secret:TEST_A}', b: '${secret:TEST_B}' };
  const read = (secrets, files) => open({ 'realm.yaml': handlerWith(config, { secrets }), ...files }).readSecrets();

  it('come from .env alone unless the environment is listed', () => {
    vi.stubEnv('TEST_A', 'env a').stubEnv('TEST_B', 'env b');
    const files = { '.env': 'TEST_A=file a\nTEST_B=' };
    expect(read(undefined, files)).toMatchObject({
      values: { TEST_A: 'file a' },
      missing: [{ name: 'TEST_B', place: 'handlers.work.config.b' }],
    });
    expect(read({ sources: ['dotenv', 'env'] }, files).values).toEqual({ TEST_A: 'file a', TEST_B: 'env b' });
    expect(read({ sources: ['env', 'dotenv'] }, files).values).toEqual({ TEST_A: 'env a', TEST_B: 'env b' });
  });

  it('are read from .env as people write it', () => {
    const text = '\ufeffTEST_A = "é #1" \r\n  \r\n# a=comment\r\nexport TEST_B=b=c # note\r\nKEY="one\r\ntwo"';
    expect(read(undefined, { '.env': text }).dotenv).toEqual({ TEST_A: 'é #1', TEST_B: 'b=c', KEY: 'one\ntwo' });
    expect(process.env.TEST_A).toBeUndefined();
  });

  it('need a named file to exist, but not the default one', () => {
    expect(() => read({ dotenv: 'live.env' })).toThrow(/live\.env does not exist/);
    expect(read(undefined, { '.env/bin/python': '' }).missing).toHaveLength(2);
  });

  it('are added to the environment without overwriting', () => {
    vi.stubEnv('TEST_A', 'set').stubEnv('TEST_B', undefined);
    loadDotenvIntoEnvironment(createProject({ '.env': 'TEST_A=a\nTEST_B=b' }).root);
    expect([process.env.TEST_A, process.env.TEST_B]).toEqual(['set', 'b']);
  });
});

describe('extension modules', () => {
  it('share one evaluation with the factories of a load, and none with the next load', async () => {
    const project = withModule("import { seen } from '../seen.js'; seen.push('module'); export default {}", {
      'seen.js': 'export const seen = []',
      'realm.yaml': handlerWith({}),
      'work.js': "import { seen } from './seen.js'; export default () => ({ execute: () => seen })",
    });
    await project.loadExtensions(standIn);
    expect((await project.loadExtensions(standIn)).registry.getHandler('work').execute()).toEqual(['module']);
  });

  it('warn of another id, and of replacing the file system', async () => {
    const source =
      "export default { adapters: { filesystem: { fetch() {}, create() {}, update() {} } }, processors: { p: { id: 'q', process() {} } } }";
    const { warnings, registry } = await withModule(source).loadExtensions(standIn);
    expect(warnings).toEqual([
      expect.stringContaining('replaces the built-in'),
      expect.stringContaining("has the id 'q'"),
    ]);
    expect(registry.names('processor')).toEqual(['p']);
  });

  it.each([
    ['export const a = 1', 'no default export'],
    ['export default []', 'must be a plain object'],
    ['export default () => ({})', 'must be a plain object'],
    ['export default { register() {} }', 'not a registry'],
    ['export default { handler: {} }', "Did you mean 'handlers'?"],
    ['export default { handlers: [] }', "'handlers' must be a plain object"],
    ['export default { handlers: { a: class {} } }', 'Give an instance'],
    ['export default { adapters: { a: { fetch() {} } } }', 'has no create or update method'],
    ["export default { handlers: { work: { uses_resources: ['fetsh'], execute() {} } } }", "Did you mean 'fetch'?"],
  ])('refuse %s', async (source, message) => {
    const error = await withModule(source)
      .loadExtensions(standIn)
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toContain(message);
  });

  it('refuse a name that realm.yaml has too', async () => {
    const project = withModule('export default { handlers: { work: { execute() {} } } }', {
      'realm.yaml': handlerWith({}),
      'work.js': FACTORY,
    });
    await expect(project.loadExtensions(standIn)).rejects.toThrow(/handler 'work' is also declared in .*realm\.yaml/);
  });

  it('refuse a link that leads out of the root', async () => {
    const project = open({}, { extensions: 'x.js' });
    mkdirSync(`${project.root}/flow`);
    symlinkSync(createProject({ 'x.js': 'export default {}' }).path('x.js'), `${project.root}/flow/x.js`);
    await expect(project.loadExtensions(standIn)).rejects.toThrow('outside the project root');
  });
});
