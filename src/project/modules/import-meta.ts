import { createRequire } from 'node:module';
import { dirname, isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';

/** The `import.meta` of a module. */
export function importMetaOf(file: string): object {
  const url = pathToFileURL(file).href;
  const resolve = (specifier: string): string => {
    if (/^(?:[./]|\w+:)/.test(specifier)) return new URL(specifier, url).href;
    const found = createRequire(file).resolve(specifier);
    return isAbsolute(found) ? pathToFileURL(found).href : `node:${found}`;
  };
  return { url, filename: file, dirname: dirname(file), resolve };
}
