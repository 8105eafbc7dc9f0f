import { createRequire, isBuiltin } from 'node:module';

/** Where the `paths` and `baseUrl` of the nearest tsconfig.json say that a name imported by `parent` may be. */
export function aliasedPaths(specifier: string, parent: string): string[] {
  if (isBuiltin(specifier)) return [];
  const { createPathsMatcher, getTsconfig }: typeof import('get-tsconfig') = createRequire(import.meta.url)(
    'get-tsconfig',
  );
  try {
    const tsconfig = getTsconfig(parent);
    return (tsconfig && createPathsMatcher(tsconfig)?.(specifier)) ?? [];
  } catch {
    // It may extend a package that is installed only for development. An import that needed it fails by name.
    return [];
  }
}
