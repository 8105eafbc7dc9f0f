import { importCassette } from '../cassette/import/import-cassette.js';
import { displayPath } from '../support/paths.js';
import { plainText } from '../support/terminal-text.js';
import { warn } from './warn.js';

export async function importFile(file: string, flags: { out?: string }): Promise<void> {
  const { out, calls, warnings } = await importCassette(file, flags.out);
  for (const warning of warnings) warn(warning);
  process.stdout.write(`Imported ${calls} ${calls === 1 ? 'call' : 'calls'} into ${plainText(displayPath(out))}\n`);
}
