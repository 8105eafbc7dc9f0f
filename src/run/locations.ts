import { basename, dirname, join } from 'node:path';
import { fixtureFilesIn, isFolder } from '../fixture/read-fixture.js';
import { digestedFileName, isLegalFileName } from '../support/file-name.js';
import type { Flow } from './flow.js';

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
  return join(flow.root, 'fixtures', folderNameOf(flow));
}
