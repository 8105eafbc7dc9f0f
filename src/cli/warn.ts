import { plainText } from '../support/terminal-text.js';

export function warn(message: string): void {
  process.stderr.write(`⚠ ${plainText(message)}\n`);
}
