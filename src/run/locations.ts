import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fixtureFilesIn, readIfSound } from '../fixture/read-fixture.js';
import { digestedFileName, isLegalFileName } from '../support/file-name.js';
import { isFolder } from '../support/paths.js';
import type { Flow } from './flow.js';
import { workflowFileOf } from './read-recording.js';

const formerFolders = new WeakMap<Flow, string | undefined>();

export interface RecordingFiles {
  fixture: string;
  cassette: string;
}

/** Every folder in which a flow's fixtures may be. */
export function fixtureFoldersOf(flow: Flow): string[] {
  return [ownFolder(flow), sharedFolder(flow)];
}

/** The file names, less the extension, that a fixture may have: the readable one, unless another name has taken it. */
export function stemsFor(name: string): string[] {
  const readable = name.toLowerCase().replaceAll(' ', '-');
  return isLegalFileName(readable) ? [readable, digestedFileName(name)] : [digestedFileName(name)];
}

export function folderNameOf({ definition: { id } }: Flow): string {
  return isLegalFileName(id) ? id : digestedFileName(id);
}

/** Where a new recording goes. */
export function filesFor(flow: Flow, stem: string): RecordingFiles {
  const own = ownFolder(flow);
  // For a flow at the root, `fixtures/` is its own only if fixtures lie directly in it.
  const usesOwn = dirname(flow.file) === flow.root ? fixtureFilesIn(own).length > 0 : isFolder(own);
  return {
    fixture: join(usesOwn ? own : sharedFolder(flow), `${stem}.yaml`),
    cassette: join(flow.root, 'recordings', folderNameOf(flow), `${stem}.json`),
  };
}

export function stemOf(file: string): string {
  return basename(file).replace(/\.ya?ml$/, '');
}

function ownFolder({ file }: Flow): string {
  return join(dirname(file), 'fixtures');
}

function sharedFolder(flow: Flow): string {
  const folder = join(flow.root, 'fixtures', folderNameOf(flow));
  if (isFolder(folder)) return folder;
  if (!formerFolders.has(flow)) formerFolders.set(flow, formerFolder(flow));
  return formerFolders.get(flow) ?? folder;
}

/** A workflow whose id has changed keeps the folder of the old id, whose fixtures name its file. */
function formerFolder(flow: Flow): string | undefined {
  const parent = join(flow.root, 'fixtures');
  const folders = isFolder(parent) ? readdirSync(parent).map((name) => join(parent, name)) : [];
  return folders.sort().find((folder) =>
    fixtureFilesIn(folder)
      .slice(0, 1)
      .flatMap(readIfSound)
      .some((source) => workflowFileOf(source) === flow.file),
  );
}
