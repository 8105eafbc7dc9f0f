import { statSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';

/** A relative path with forward slashes, which reads the same on every system. */
export function portableRelative(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, '/');
}

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** A path as the user would type it here. */
export function displayPath(path: string): string {
  if (!isAbsolute(path) || !isInside(process.cwd(), path)) return path;
  return portableRelative(process.cwd(), path) || '.';
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
