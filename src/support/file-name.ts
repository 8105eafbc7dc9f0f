import { createHash } from 'node:crypto';

const LONGEST = 60;
const PLAIN_WORDS = /^[a-z0-9_]+(?: [a-z0-9_]+)*$/;
const RESERVED_ON_WINDOWS = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

/**
 * A short file name, without extension, that is legal everywhere and that no other name shares, even on a disk that
 * ignores case. Plain lower-case words are only joined by hyphens; any other name also gets a digest, after a dot.
 */
export function fileNameFor(name: string): string {
  return PLAIN_WORDS.test(name) && isLegalFileName(name.replaceAll(' ', '-'))
    ? name.replaceAll(' ', '-')
    : digestedFileName(name);
}

/** Whether a name is short and legal everywhere just as it is. */
export function isLegalFileName(name: string): boolean {
  return name.length <= LONGEST && /^\w[\w-]*$/.test(name) && !RESERVED_ON_WINDOWS.test(name.toLowerCase());
}

export function digestedFileName(name: string): string {
  const letters = name.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const words = (letters.match(/[a-z0-9_]+/g) ?? []).join('-').slice(0, LONGEST);
  // Windows reserves these names whatever follows the dot.
  const stem = words === '' || RESERVED_ON_WINDOWS.test(words) ? `_${words}` : words;
  return `${stem}.${createHash('sha256').update(name, 'utf16le').digest('hex').slice(0, 8)}`;
}
