import { existsSync } from 'node:fs';
import { checkFixture } from '../../fixture/check-fixture.js';
import { type FixtureFile, fixtureFilesIn, readFixture, readIfSound } from '../../fixture/read-fixture.js';
import { suggestName } from '../../support/suggest.js';
import { LaterFormatError, UserError } from '../../support/user-error.js';
import type { Flow } from '../flow.js';
import { filesFor, fixtureFoldersOf, type RecordingFiles, stemOf, stemsFor } from '../locations.js';
import { readRecording, workflowFileOf, writableCassetteOf } from '../read-recording.js';
import type { Recording } from '../replay/replay-run.js';

/** Where a recording goes, and what is there now. */
export interface Target {
  name: string;
  files: RecordingFiles;
  existing?: Recording | undefined;
}

export function targetNamed(flow: Flow, name: string): Target {
  const places = stemsFor(name).map((stem) => filesFor(flow, stem));
  const isIt = (source: FixtureFile): boolean => source.fixture.name === name && belongsTo(flow, source);
  const occupants = places.filter(({ fixture }) => existsSync(fixture)).map(({ fixture }) => readFixture(fixture));
  const source = occupants.find(isIt) ?? fixtureFilesOf(flow).flatMap(readIfSound).find(isIt);
  if (source) return targetOf(flow, source);
  const files = places.find(({ fixture }) => !existsSync(fixture));
  if (files) return { name, files };
  throw new UserError('This file belongs to another fixture, and would be overwritten.', {
    file: occupants[0]?.file,
    fix: 'Choose another --name.',
  });
}

/** Every recorded fixture of a flow. */
export function recordedTargets(flow: Flow): Target[] {
  return fixtureFilesOf(flow)
    .map(readFixture)
    .filter((source) => source.fixture.format !== undefined && belongsTo(flow, source))
    .map((source) => targetOf(flow, source));
}

export function recordingNamed(flow: Flow, name: string): Recording {
  const { existing } = targetNamed(flow, name);
  if (existing) return existing;
  const names = fixtureFilesOf(flow)
    .flatMap(readIfSound)
    .map(({ fixture }) => fixture.name);
  throw new UserError(`--from ${name}: '${flow.definition.id}' has no fixture of that name.`, {
    fix: names.length > 0 ? suggestName(name, names) : 'Record one first, without --from.',
  });
}

function targetOf(flow: Flow, source: FixtureFile): Target {
  const { file, fixture } = source;
  checkFixture(source);
  const cassette = writableCassetteOf(flow, source) ?? filesFor(flow, stemOf(file)).cassette;
  return { name: fixture.name, files: { fixture: file, cassette }, existing: readWhatIsLeft(flow, source) };
}

/** Recording again is the way out of a lost or broken cassette. One from a later release is not ours to replace. */
function readWhatIsLeft(flow: Flow, source: FixtureFile): Recording {
  try {
    return readRecording(flow, source);
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof LaterFormatError) throw error;
    return { fixture: source.fixture, cassette: undefined };
  }
}

function fixtureFilesOf(flow: Flow): string[] {
  return fixtureFoldersOf(flow).flatMap(fixtureFilesIn);
}

function belongsTo(flow: Flow, source: FixtureFile): boolean {
  const named = workflowFileOf(source);
  return named === undefined || named === flow.file || !existsSync(named);
}
