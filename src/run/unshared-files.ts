import { fixtureFilesIn, readIfSound } from '../fixture/read-fixture.js';
import type { Flow } from './flow.js';
import { filesFor, fixtureFoldersOf, type RecordingFiles, stemOf } from './locations.js';
import { cassetteFileOf } from './read-recording.js';

/** For each flow, the fixtures that name each cassette. They are read once, however many are saved. */
const usersByFlow = new WeakMap<Flow, Map<string, Set<string>>>();

/**
 * Where a recording may be saved. A fixture that was copied or renamed by hand still names its first cassette, so one
 * that another fixture names is left alone, and a new one is taken.
 */
export function unsharedFiles(flow: Flow, { fixture, cassette }: RecordingFiles): RecordingFiles {
  const users = usersByFlow.get(flow) ?? readUsers(flow);
  usersByFlow.set(flow, users);
  users.get(cassette)?.delete(fixture);
  let free = cassette;
  for (let count = 1; users.get(free)?.size; count += 1) {
    free = filesFor(flow, `${stemOf(fixture)}${count === 1 ? '' : `.${count}`}`).cassette;
  }
  users.set(free, new Set([fixture]));
  return { fixture, cassette: free };
}

function readUsers(flow: Flow): Map<string, Set<string>> {
  const users = new Map<string, Set<string>>();
  for (const source of fixtureFoldersOf(flow).flatMap(fixtureFilesIn).flatMap(readIfSound)) {
    const cassette = cassetteFileOf(source);
    if (cassette !== undefined) users.set(cassette, (users.get(cassette) ?? new Set<string>()).add(source.file));
  }
  return users;
}
