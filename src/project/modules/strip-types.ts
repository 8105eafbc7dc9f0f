import { transform } from 'sucrase';

/** TypeScript as JavaScript, line for line. An import that is used only as a type is dropped. */
export function stripTypes(source: string, file: string): string {
  const transforms = file.endsWith('.cts') ? (['typescript', 'imports'] as const) : (['typescript'] as const);
  return transform(source, { transforms: [...transforms], disableESTransforms: true, preserveDynamicImport: true })
    .code;
}
