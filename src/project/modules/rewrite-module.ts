import type * as Ast from 'acorn';
import { parse, tokTypes } from 'acorn';

/** One `import` or `export … from` statement. */
export interface ModuleRequest {
  specifier: string;
  line: number;
  /** Local names and what they stand for in that module. `null` is the whole module. */
  imports: [local: string, imported: string | null][];
  reexports: [exported: string, imported: string | null][];
  exportsAll: boolean;
}

export interface RewrittenModule {
  /** The source without its module syntax, line for line. */
  body: string;
  requests: ModuleRequest[];
  exports: [exported: string, local: string][];
  hasModuleSyntax: boolean;
}

type Edit = [start: number, end: number, text: string];

/** The name under which rewritten code finds its `import()` and `import.meta`. */
export const HOST = '__realmReplay';
const DEFAULT_EXPORT = '__realmReplayDefault';
const EXPORT_DEFAULT = /export(?:\s|\/\*.*?\*\/|\/\/[^\n]*)*default/sy;

/** Turns a module into the body of a function, which unlike a module can be run any number of times. */
export function rewriteModule(source: string, sourceType: 'module' | 'commonjs'): RewrittenModule {
  const module: RewrittenModule = { body: '', requests: [], exports: [], hasModuleSyntax: false };
  const edits: Edit[] = [];
  let previous: Ast.Token | undefined;
  const onToken = (token: Ast.Token): void => {
    if (previous?.type === tokTypes._import && token.type === tokTypes.parenL) {
      edits.push([previous.start, previous.end, `${HOST}.import`]);
    } else if (previous?.type === tokTypes._import && token.type === tokTypes.dot) {
      edits.push([previous.start, previous.end, HOST]);
      module.hasModuleSyntax = true;
    }
    previous = token;
  };
  for (const statement of parse(source, { ecmaVersion: 'latest', sourceType, locations: true, onToken }).body) {
    if (!/^(?:Import|Export)/.test(statement.type)) continue;
    module.hasModuleSyntax = true;
    edits.push(...rewriteStatement(statement as Ast.ModuleDeclaration, source, module));
  }
  module.body = applyEdits(source, edits);
  return module;
}

function rewriteStatement(node: Ast.ModuleDeclaration, source: string, module: RewrittenModule): Edit[] {
  if (node.type === 'ExportDefaultDeclaration') {
    const { declaration } = node;
    const name = declaration.type.endsWith('Declaration') && (declaration as Ast.FunctionDeclaration).id?.name;
    module.exports.push(['default', name || DEFAULT_EXPORT]);
    if (name) return [[node.start, declaration.start, '']];
    EXPORT_DEFAULT.lastIndex = node.start;
    EXPORT_DEFAULT.test(source);
    return [
      [node.start, EXPORT_DEFAULT.lastIndex, `const ${DEFAULT_EXPORT} =`],
      [node.end, node.end, ';'],
    ];
  }
  if (node.type === 'ExportNamedDeclaration' && node.declaration) {
    const { declaration } = node;
    const patterns = declaration.type === 'VariableDeclaration' ? declaration.declarations : [declaration];
    for (const name of patterns.flatMap(({ id }) => boundNames(id))) module.exports.push([name, name]);
    return [[node.start, declaration.start, '']];
  }
  if (node.source) {
    module.requests.push(requestOf(node, node.source));
  } else if (node.type === 'ExportNamedDeclaration') {
    for (const { exported, local } of node.specifiers) module.exports.push([nameOf(exported), nameOf(local)]);
  }
  return [[node.start, node.end, ';']];
}

function requestOf(
  node: Exclude<Ast.ModuleDeclaration, Ast.ExportDefaultDeclaration>,
  from: Ast.Literal,
): ModuleRequest {
  const line = from.loc?.start.line ?? 1;
  const request: ModuleRequest = { specifier: nameOf(from), line, imports: [], reexports: [], exportsAll: false };
  if (node.type === 'ImportDeclaration') {
    request.imports = node.specifiers.map((specifier) => {
      if (specifier.type === 'ImportSpecifier') return [specifier.local.name, nameOf(specifier.imported)];
      return [specifier.local.name, specifier.type === 'ImportDefaultSpecifier' ? 'default' : null];
    });
  } else if (node.type === 'ExportNamedDeclaration') {
    request.reexports = node.specifiers.map(({ exported, local }) => [nameOf(exported), nameOf(local)]);
  } else if (node.exported) {
    request.reexports = [[nameOf(node.exported), null]];
  } else {
    request.exportsAll = true;
  }
  return request;
}

function nameOf(node: Ast.Identifier | Ast.Literal): string {
  return node.type === 'Identifier' ? node.name : String(node.value);
}

function boundNames(pattern: Ast.Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap((property) =>
        boundNames(property.type === 'Property' ? property.value : property),
      );
    case 'ArrayPattern':
      return pattern.elements.flatMap(boundNames);
    case 'AssignmentPattern':
      return boundNames(pattern.left);
    case 'RestElement':
      return boundNames(pattern.argument);
    default:
      return [];
  }
}

/** Keeps the line breaks of what it replaces, so that stack traces point at the right lines. */
function applyEdits(source: string, edits: Edit[]): string {
  let result = '';
  let copiedTo = 0;
  for (const [start, end, text] of edits.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    result += source.slice(copiedTo, start) + text + source.slice(start, end).replace(/[^\n]/g, '');
    copiedTo = end;
  }
  return result + source.slice(copiedTo);
}
