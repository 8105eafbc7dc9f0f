import { AsyncLocalStorage } from 'node:async_hooks';
import { symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { importProjectModule } from '../../src/project/project.js';
import { UserError } from '../../src/support/user-error.js';
import { createProject } from '../helpers/project.js';

/** Imports the first of the files. */
const load = (files) => importProjectModule(createProject(files).path(Object.keys(files)[0]));

const COUNTER = 'let calls = 0; export const next = () => ++calls;';
const COMMONJS_COUNTER = 'let calls = 0; exports.next = () => ++calls;';

describe('state does not outlive a load', () => {
  it.each([
    ['the module itself', { 'a.js': COUNTER }],
    [
      'an import of an import',
      { 'a.js': "export * from './b.js'", 'b.js': "export { next } from './c.mjs'", 'c.mjs': COUNTER },
    ],
    ['a dynamic import', { 'a.js': "export const { next } = await import('./b.js')", 'b.js': COUNTER }],
    ['TypeScript', { 'a.ts': "export { next } from './b.js'", 'b.ts': COUNTER }],
    ['CommonJS', { 'a.cjs': "module.exports = require('./b')", 'b.js': COMMONJS_COUNTER }],
    ['a module that CommonJS requires', { 'a.cjs': "exports.next = require('./b.mjs').next", 'b.mjs': COUNTER }],
    [
      'JSON',
      {
        'a.js': "import data from './b.json' with { type: 'json' }; export const next = () => ++data.n",
        'b.json': '{"n":0}',
      },
    ],
    [
      'a require that the project makes',
      {
        'a.js':
          "import { createRequire } from 'node:module'; export const { next } = createRequire(import.meta.url)('./b.cjs')",
        'b.cjs': COMMONJS_COUNTER,
      },
    ],
    ['a #name', { 'a.js': "export * from '#b'", 'b.js': COUNTER, 'package.json': '{"imports":{"#b":"./b.js"}}' }],
  ])('in %s', async (_name, files) => {
    const file = createProject(files).path(Object.keys(files)[0]);
    const first = await importProjectModule(file);
    expect([first.next(), first.next()]).toEqual([1, 2]);
    expect((await importProjectModule(file)).next()).toBe(1);
  });

  it('except in a package, which is found by its import condition', async () => {
    const project = createProject({
      'a.js': "export { next } from 'counter'",
      'node_modules/counter/package.json': '{"exports":{"import":"./index.mjs"}}',
      'node_modules/counter/index.mjs': COUNTER,
    });
    (await importProjectModule(project.path('a.js'))).next();
    expect((await importProjectModule(project.path('a.js'))).next()).toBe(2);
  });

  it('and an edit is seen by the next load', async () => {
    const project = createProject({ 'a.js': 'export default 1' });
    await importProjectModule(project.path('a.js'));
    project.write({ 'a.js': 'export default 2' });
    expect((await importProjectModule(project.path('a.js'))).default).toBe(2);
  });
});

describe('modules mean what they mean in Node', () => {
  it.each([
    [
      'destructured exports',
      { 'a.js': 'export const { a, b: [c = 3, ...d], ...e } = { a: 1, b: [], z: 0 }, f = 4' },
      { a: 1, c: 3, d: [], e: { z: 0 }, f: 4 },
    ],
    [
      'renamed exports',
      { 'a.js': "const a = 1; export { a as default, a as 'b c' }; export {}" },
      { default: 1, 'b c': 1 },
    ],
    [
      'a default in parentheses',
      { 'a.js': 'export /* default */ default (1, 2)\nexport const b = 3' },
      { default: 2, b: 3 },
    ],
    [
      'a nameless function before a bracket',
      {
        'a.js': "import f from './b.js'\nexport default f()",
        'b.js': 'export default function () { return 1 }\n[1].map(String)',
      },
      { default: 1 },
    ],
    [
      'an import below its use',
      { 'a.js': "export const b = a\nimport { a } from './b.js'\n;[1].map(String)", 'b.js': 'export const a = 1' },
      { b: 1 },
    ],
    [
      'live bindings',
      {
        'a.js': "import { n, add } from './b.js'; add(); export default n",
        'b.js': 'export let n = 0; export function add() { n++ }',
      },
      { default: 1 },
    ],
    [
      'a shadowed import',
      { 'a.js': "import { n } from './b.js'; export default ((n) => n)(2) + n", 'b.js': 'export const n = 1' },
      { default: 3 },
    ],
    [
      'a namespace',
      {
        'a.js': "import * as b from './b.js'; export const n = b.c.n",
        'b.js': "export * as c from './c.js'",
        'c.js': 'export const n = 1',
      },
      { n: 1 },
    ],
    [
      'an own export over a star',
      { 'a.js': "export * from './b.js'; export const n = 2", 'b.js': 'export const n = 1, m = 1; export default 0' },
      { n: 2, m: 1 },
    ],
    [
      'a cycle',
      {
        'a.js': "import { b } from './b.js'; export function a() { return 1 } export { b }",
        'b.js': "import { a } from './a.js'; export const b = a() + 1",
      },
      { a: expect.any(Function), b: 2 },
    ],
    [
      'a cycle entered from both ends at once',
      {
        'a.js': "export default (await Promise.all([import('./b.js'), import('./c.js')])).length",
        'b.js': "import './c.js'",
        'c.js': "import './b.js'",
      },
      { default: 2 },
    ],
    [
      'index files that export all of each other in a cycle',
      {
        'a.js': "import { x } from './lib/index.js'; export default x()",
        'lib/index.js': "export * from './x.js'; export * from './y.js'",
        'lib/x.js': "import { y } from '../index.js'; export const x = () => y",
        'lib/y.js': 'export const y = 1',
        'index.js': "export * from './lib/index.js'",
      },
      { default: 1 },
    ],
    [
      'one evaluation of a shared import, which waits',
      {
        'a.js': "import './b.js'; import './c.js'; export { log } from './log.js'",
        'b.js': "import { log } from './log.js'; await new Promise((done) => setTimeout(done, 1)); log.push('b')",
        'c.js': "import './b.js'; import { log } from './log.js'; log.push('c')",
        'log.js': 'export const log = []',
      },
      { log: ['b', 'c'] },
    ],
    [
      'module words as data',
      { 'a.js': "const o = { import() { return 1 } }; export default [o.import(), o?.import(), `\nimport('x')`]" },
      { default: [1, 1, "\nimport('x')"] },
    ],
    [
      'strict mode and no CommonJS names',
      { 'a.js': 'export default [typeof this, typeof require, typeof module]' },
      { default: ['undefined', 'undefined', 'undefined'] },
    ],
    [
      'a BOM, a hashbang and CRLF',
      { 'a.js': '\ufeff#!/usr/bin/env node\r\nexport default `a\r\nb` // end' },
      { default: 'a\nb' },
    ],
    [
      'a module that is not the main program',
      { 'a.cjs': 'module.exports = !module.parent || require.main === module' },
      { default: false },
    ],
    ['an indented module', { 'a.js': '  export default await 1' }, { default: 1 }],
    ['CommonJS', { 'a.js': 'module.exports = { n: 0o1 + 01 }; return' }, { default: { n: 2 }, n: 2 }],
    [
      'compiled CommonJS',
      { 'a.cjs': "Object.defineProperty(exports, '__esModule', { value: true }); exports.default = 1" },
      { default: 1 },
    ],
    [
      'a failed dynamic import',
      { 'a.js': "export default await import('./none.js').catch((error) => error.code)" },
      { default: 'ERR_MODULE_NOT_FOUND' },
    ],
  ])('%s', async (_name, files, exports) => {
    expect({ ...(await load(files)) }).toEqual(exports);
  });

  it('gives import.meta, in a folder with a space and an accent', async () => {
    const project = createProject({
      'my é/a.js':
        "export { b } from './b c.js'; export default { ...import.meta, resolve: import.meta.resolve('./x.js') }",
      'my é/b c.js': 'export const b = 1',
    });
    const file = project.path('my é/a.js');
    expect({ ...(await importProjectModule(file)) }).toEqual({
      b: 1,
      default: {
        url: pathToFileURL(file).href,
        filename: file,
        dirname: project.path('my é'),
        resolve: pathToFileURL(project.path('my é/x.js')).href,
      },
    });
  });

  it("runs in the caller's asynchronous context", async () => {
    const file = createProject({
      'a.ts': "export { default } from './b.js'",
      'b.js': 'await 0; export default globalThis.scopeOfTest.getStore()',
    }).path('a.ts');
    globalThis.scopeOfTest = new AsyncLocalStorage();
    const loads = ['one', 'two'].map((name) => globalThis.scopeOfTest.run(name, () => importProjectModule(file)));
    expect((await Promise.all(loads)).map((module) => module.default)).toEqual(['one', 'two']);
  });
});

describe('TypeScript', () => {
  it('drops types, also those imported or exported without `type`', async () => {
    const module = await load({
      'a.ts': `import { Shape, Kind } from './types';
        import { Unused } from 'not-installed';
        export { Shape } from './types';
        class Box<T> implements Shape { size?: number; constructor(private readonly item: T) {} }
        export default { kind: Kind.B, box: { ...new Box<string>('x') }, here: typeof __dirname } satisfies object as Unused;`,
      'types/index.ts': 'export interface Shape { size?: number } export enum Kind { A, B }',
    });
    expect(module.default).toEqual({ kind: 1, box: { item: 'x' }, here: 'string' });
  });

  it('loads .cts and .mts', async () => {
    const module = await load({
      'a.mts': "import b from './b.cjs'; export default b as number",
      'b.cts': "import { c } from './c.cjs'; export default c + 1",
      'c.cts': 'export = { c: 1 as number }',
    });
    expect(module.default).toBe(2);
  });

  it("sees all of a CommonJS package's names", async () => {
    const module = await load({
      'a.ts': "import { n } from 'old'; export default n",
      'node_modules/old/index.js': 'module.exports = JSON.parse(\'{"n":1}\')',
    });
    expect(module.default).toBe(1);
  });

  const ONE = 'export default 1 as number';
  it.each([
    [
      'an alias from an extended tsconfig.json',
      {
        'src/a.ts': "export { default } from '@/lib/b.js'",
        'src/lib/b.ts': ONE,
        'tsconfig.json': '{ "extends": "./base.json", /* a comment */ }',
        'base.json': '{"compilerOptions":{"paths":{"@/*":["./none/*","./src/*"]}}}',
      },
    ],
    [
      'a path from baseUrl',
      {
        'a.ts': "export { default } from 'lib'",
        'src/lib/index.ts': ONE,
        'tsconfig.json': '{"compilerOptions":{"baseUrl":"src"}}',
      },
    ],
    [
      'a package whose alias leads only to types',
      {
        'a.ts': "export { default } from 'old'",
        'types/old.d.ts': 'export default 2',
        'node_modules/old/index.js': 'module.exports = 1',
        'tsconfig.json': '{"compilerOptions":{"paths":{"old":["./types/old.d.ts"]}}}',
      },
    ],
    [
      'a package, though tsconfig.json extends what is not installed',
      {
        'a.ts': "export { default } from 'old'",
        'node_modules/old/index.js': 'module.exports = 1',
        'tsconfig.json': '{"extends":"none"}',
      },
    ],
    [
      'a #name for a file that is not compiled',
      {
        'a.ts': "export { default } from '#lib/b.js'",
        'lib/b.ts': ONE,
        'package.json': '{"imports":{"#lib/*":"./lib/*"}}',
      },
    ],
    [
      'a file of a package without its extension',
      { 'a.ts': "export { default } from 'old/get'", 'node_modules/old/get.js': 'module.exports = 1' },
    ],
    [
      'a folder of a package',
      { 'a.ts': "export { default } from 'old/get'", 'node_modules/old/get/index.js': 'module.exports = 1' },
    ],
    [
      'the default export of a compiled package',
      {
        'a.ts': "export { default } from 'old'",
        'node_modules/old/index.js': 'exports.__esModule = true; exports.default = 1',
      },
    ],
    [
      'a CommonJS package as a namespace',
      {
        'a.ts': "import * as old from 'old'; export default old.n",
        'node_modules/old/index.js': 'Object.assign(exports, { n: 1 })',
      },
    ],
    ['itself from CommonJS', { 'a.cjs': "module.exports = require('./b').default", 'b.ts': ONE }],
    ['`import =` and `export =`', { 'a.ts': "import b = require('./b'); export default b", 'b.ts': 'export = 1' }],
    ['a namespace of types', { 'a.ts': `namespace A {\n  export type B = 1\n}\nexport const b = 2\n${ONE}` }],
  ])('imports %s', async (_name, files) => {
    expect((await load(files)).default).toBe(1);
  });

  it("imports a workspace's package that is not compiled", async () => {
    const project = createProject({
      'a.ts': "export { default } from 'shared'",
      'packages/shared/package.json': '{"exports":"./index.ts"}',
      'packages/shared/index.ts': ONE,
      'node_modules/.keep': '',
    });
    symlinkSync(project.path('packages/shared'), project.path('node_modules/shared'), 'junction');
    expect((await importProjectModule(project.path('a.ts'))).default).toBe(1);
  });
});

describe("Realm's packages", () => {
  it('are this package, the same instance each time, when the project lacks them', async () => {
    const ours = await import('../../dist/index.js');
    const module = await load({
      'a.js':
        "export { FileSystemAdapter } from '@sensigo/realm'; export { LlmProvider } from '@sensigo/realm-cli/agent'; export { required } from './b.cjs'",
      'b.cjs': "exports.required = require('@sensigo/realm').FileSystemAdapter",
    });
    expect(module.FileSystemAdapter).toBe(ours.FileSystemAdapter);
    expect(module.required).toBe(ours.FileSystemAdapter);
    expect(module.LlmProvider).toBe(ours.LlmProvider);
  });

  it("are the project's own when it has them", async () => {
    const module = await load({
      'a.js': "export { origin } from '@sensigo/realm'",
      'node_modules/@sensigo/realm/package.json': '{"type":"module","exports":"./index.js"}',
      'node_modules/@sensigo/realm/index.js': "export const origin = 'project'",
    });
    expect(module.origin).toBe('project');
  });
});

it.each([
  [
    'a syntax error',
    { 'a.js': "import './b.js'", 'b.js': 'export const a = 1\nconst = 2' },
    /b\.js:2: Syntax error: Unexpected token\./,
  ],
  ['a syntax error in CommonJS', { 'a.cjs': '\n\nconst = 2' }, /a\.cjs:3: Syntax error/],
  ['a syntax error in TypeScript', { 'a.ts': '\nconst a: = 2' }, /a\.ts:2: Syntax error/],
  [
    'a namespace that holds values',
    { 'a.ts': '\nexport namespace Rates {\n  export const vat = 0.2\n}' },
    /a\.ts:2: .*'Rates' holds values.*\nCompile/,
  ],
  ['a decorator', { 'a.ts': '\n@sealed\nexport class A {}' }, /a\.ts:2: Syntax error.*\nCompile/],
  ['broken JSON', { 'a.js': "import './b.json'", 'b.json': '{' }, /b\.json: Syntax error/],
  [
    'a throw',
    {
      'a.js': "import './b.ts'",
      'b.ts': "import {\n  join,\n} from 'node:path'\ntype A = 1\nthrow new Error(join('no'))",
    },
    /b\.ts:5: The module failed to load: no/,
  ],
  [
    'a throw in CommonJS',
    { 'a.cjs': "\nrequire('./none')" },
    /a\.cjs:2: The module failed to load: Cannot find module/,
  ],
  ['a thrown text', { 'a.js': "await 0; throw 'no'" }, /a\.js: The module failed to load: no/],
  ['a missing file', { 'a.js': "\nimport './b.js'" }, /a\.js:2: '\.\/b\.js' cannot be imported.*\nCheck the path/s],
  ['a missing package', { 'a.js': "import 'none'" }, /a\.js:1: 'none' cannot be imported.*\nInstall/s],
  [
    'a misspelled name',
    { 'a.js': "import { totl } from './b.js'", 'b.js': 'export const total = 1' },
    /a\.js:1: .*no export named 'totl'\.\nDid you mean 'total'\?/,
  ],
  [
    'a required module that waits',
    { 'a.cjs': "require('./b.mjs')", 'b.mjs': 'await 0' },
    /b\.mjs: A module with top-level await/,
  ],
])('%s is reported with its place', async (_name, files, message) => {
  const error = await load(files).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(message);
});
