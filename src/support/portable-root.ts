import { mapStrings } from './values.js';

const PLACEHOLDER = '<root>';

/** Writes the project root as `<root>` in every string, so that a file replays on any checkout. */
export function hideRoot<T>(value: T, root: string): T {
  return mapStrings(value, (text) => text.replaceAll(root, PLACEHOLDER));
}

export function restoreRoot<T>(value: T, root: string): T {
  return mapStrings(value, (text) => text.replaceAll(PLACEHOLDER, () => root));
}
