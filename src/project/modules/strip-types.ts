import { createRequire } from 'node:module';

/** The start of a namespace, and the lines that are indented under it. */
const NAMESPACES = /^([ \t]*)(?:export +)?namespace +([\w$.]+).*(?:\r?\n(?:\1[ \t].*)?)*/gm;
const EXPORTS_VALUE = /[\s{;]export +(?:const|let|var|async|function|abstract|class|enum)\b/;

/** TypeScript as JavaScript, line for line. An import that is used only as a type is dropped. */
export function stripTypes(source: string, file: string): string {
  const { transform }: typeof import('sucrase') = createRequire(import.meta.url)('sucrase');
  const transforms = file.endsWith('.cts') ? (['typescript', 'imports'] as const) : (['typescript'] as const);
  const { code } = transform(source, {
    transforms: [...transforms],
    disableESTransforms: true,
    preserveDynamicImport: true,
  });
  refuseLostValues(source, code);
  return code;
}

/** Sucrase drops a namespace with all that is in it, and says nothing. */
function refuseLostValues(source: string, code: string): void {
  for (const { 0: text, 2: name, index } of source.matchAll(NAMESPACES)) {
    if (!EXPORTS_VALUE.test(text) || code.includes(`namespace ${name}`)) continue;
    const problem = `The namespace '${name}' holds values, so it needs the TypeScript compiler`;
    throw Object.assign(new SyntaxError(problem), { loc: { line: source.slice(0, index).split('\n').length } });
  }
}
