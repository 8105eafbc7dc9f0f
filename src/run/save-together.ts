import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isInside, portableRelative } from '../support/paths.js';
import { tryParseJson } from '../support/try-parse-json.js';
import { writeFiles } from '../support/write-files.js';
import { isRunning, prepareWorkFolder, workFolder } from './work-folder.js';

export interface FileContent {
  file: string;
  content: string;
}

const NOTE = /^saving-(\d+)\.json$/;

/**
 * Writes all the files or none. Two files cannot be replaced at one stroke, so their contents are noted first, and a
 * save that is killed between them is finished by the next command.
 */
export function saveTogether(root: string, files: readonly FileContent[]): void {
  const note = join(prepareWorkFolder(root), `saving-${process.pid}.json`);
  const changed = files
    .map((entry) => ({ ...entry, former: contentOf(entry.file) }))
    .filter(({ content, former }) => content !== former);
  const noted = changed.map(({ file, content }) => ({ file: portableRelative(root, file), content }));
  writeFiles([{ file: note, content: JSON.stringify(noted) }]);
  try {
    writeFiles(changed);
  } catch (error) {
    for (const { file, content, former } of changed) {
      if (contentOf(file) !== content) continue;
      if (former === undefined) rmSync(file);
      else writeFiles([{ file, content: former }]);
    }
    rmSync(note);
    throw error;
  }
  rmSync(note);
}

export function finishInterruptedSaves(root: string): void {
  const folder = workFolder(root);
  if (!existsSync(folder)) return;
  for (const name of readdirSync(folder)) {
    const writer = NOTE.exec(name)?.[1];
    if (writer === undefined || isRunning(Number(writer))) continue;
    const noted = (tryParseJson(readFileSync(join(folder, name), 'utf8')) ?? []) as FileContent[];
    const files = noted
      .map(({ file, content }) => ({ file: resolve(root, file), content }))
      .filter(({ file }) => isInside(root, file));
    // If none was written, the old pair is whole, or has been replaced since by a checkout.
    if (files.some(({ file, content }) => contentOf(file) === content)) writeFiles(files);
    rmSync(join(folder, name));
  }
}

function contentOf(file: string): string | undefined {
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}
