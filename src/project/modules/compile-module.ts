import { compileFunction } from 'node:vm';
import { readText } from '../../support/read-text.js';
import { messageOf, UserError } from '../../support/user-error.js';
import { isTypeScript } from './resolve-module.js';
import { HOST, type ModuleRequest, type RewrittenModule, rewriteModule } from './rewrite-module.js';
import { stripTypes } from './strip-types.js';

/** What the code of a module is given in place of the module system. */
export interface Host {
  import(specifier: unknown, options?: ImportCallOptions): Promise<unknown>;
  meta: object;
}

interface EsmHost extends Host {
  /** Takes getters for the module's exports and loads its imports. It gives a promise only if that takes waiting. */
  link(exports: [name: string, get: () => unknown][]): Promise<void> | undefined;
  finish(failure?: { error: unknown }): void;
}

export type CompiledModule =
  | { format: 'json'; text: string }
  | { format: 'commonjs'; run(this: unknown, host: Host, ...scope: unknown[]): void }
  | { format: 'module'; requests: ModuleRequest[]; run(host: EsmHost, imports: object): void };

const COMMONJS_SCOPE = ['exports', 'require', 'module', '__filename', '__dirname'];
/** A decorator, or a namespace that holds values. */
const NEEDS_COMPILER = /character '@'|TypeScript compiler/;

const cache = new Map<string, { source: string; compiled: CompiledModule }>();

/** A module as a function that evaluates it. It is compiled again only when its text has changed. */
export function compileModule(file: string): CompiledModule {
  const source = readText(file);
  const cached = cache.get(file);
  if (cached?.source === source) return cached.compiled;
  try {
    const compiled = compile(isTypeScript(file) ? stripTypes(source, file) : source, file);
    cache.set(file, { source, compiled });
    return compiled;
  } catch (cause) {
    // The parsers give `loc`; V8 starts the stack with the place.
    const { loc, stack } = cause as { loc?: { line: number }; stack?: string };
    const line = loc?.line ?? (Number(stack?.match(/^.*:(\d+)\n/)?.[1]) || undefined);
    const problem = messageOf(cause).replace(/ \(\d+:\d+\)$/, '');
    const fix = NEEDS_COMPILER.test(problem) ? 'Compile the project, and name the compiled file.' : undefined;
    throw new UserError(`Syntax error: ${problem}.`, { file, line, fix, cause });
  }
}

function compile(text: string, file: string): CompiledModule {
  if (file.endsWith('.json')) {
    JSON.parse(text);
    return { format: 'json', text };
  }
  const source = text.replace(/^#!/, '//');
  if (/\.c[jt]s$/.test(file)) return asCommonJs(source, file);
  if (/\.m[jt]s$/.test(file)) return asModule(rewriteModule(source, 'module'), file);
  // As in Node, any other file is CommonJS unless it has syntax that only a module can have.
  if (/^(?:import|export)\b/m.test(source)) {
    const module = rewriteModule(source, 'module');
    if (module.hasModuleSyntax) return asModule(module, file);
  }
  try {
    return asCommonJs(source, file);
  } catch {
    return asModule(rewriteModule(source, 'module'), file);
  }
}

function asCommonJs(source: string, file: string): CompiledModule {
  const body = /\bimport\b/.test(source) ? rewriteModule(source, 'commonjs').body : source;
  return {
    format: 'commonjs',
    run: compileFunction(body, [HOST, ...COMMONJS_SCOPE], { filename: file }) as () => void,
  };
}

/**
 * Imported names are looked up through `with`, which keeps them live without touching the code that uses them.
 * The function is asynchronous for the sake of top-level await, but runs to its end at once when nothing waits.
 */
function asModule({ body, requests, exports }: RewrittenModule, file: string): CompiledModule {
  const getters = exports.map(([name, local]) => `[${JSON.stringify(name)}, () => ${local}]`).join(', ');
  const link = `const ${HOST}Linking = ${HOST}.link([${getters}]); if (${HOST}Linking) await ${HOST}Linking;`;
  const code = `with (${HOST}Imports) (async function (${HOST}) { 'use strict'; try { ${link}
${body}
;${HOST}.finish(); } catch (error) { ${HOST}.finish({ error }); } })(${HOST});`;
  const run = compileFunction(code, [HOST, `${HOST}Imports`], { filename: file, lineOffset: -1 }) as () => void;
  return { format: 'module', requests, run };
}
