import { importCassette } from '../cassette/import/import-cassette.js';
import { loadConfig } from '../project/config.js';
import { findProjectRoot } from '../project/root.js';
import { displayPath } from '../support/paths.js';
import { plainText } from '../support/terminal-text.js';
import { warn } from './warn.js';

export async function importFile(file: string, flags: { out?: string }): Promise<void> {
  const { out, calls, warnings } = await importCassette(file, flags.out, loadConfig(findProjectRoot(process.cwd())));
  for (const warning of warnings) warn(warning);
  process.stdout.write(`Imported ${calls} ${calls === 1 ? 'call' : 'calls'} into ${plainText(displayPath(out))}\n`);
}
