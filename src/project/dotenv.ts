import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { readText } from '../support/read-text.js';

/** The variables of a .env file. There are none when it is absent, or a folder such as a Python environment. */
export function readDotenv(file: string): Record<string, string> {
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? true) return {};
  // Node's own parseEnv reads blank lines and comments differently from one version to the next.
  const dotenv: typeof import('dotenv') = createRequire(import.meta.url)('dotenv');
  return dotenv.parse(readText(file));
}

/** Adds the folder's .env to the environment. A variable that is already set keeps its value. */
export function loadDotenvIntoEnvironment(folder: string): void {
  for (const [name, value] of Object.entries(readDotenv(join(folder, '.env')))) process.env[name] ??= value;
}
