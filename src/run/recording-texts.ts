import { dirname } from 'node:path';
import { serializeCassette } from '../cassette/cassette-file.js';
import { formatFixture } from '../fixture/format-fixture.js';
import { portableRelative } from '../support/paths.js';
import type { Flow } from './flow.js';
import type { Recording } from './replay/replay-run.js';
import type { FileContent } from './save-together.js';

/** The files of a recording. `replaced` is the text of the fixture that it takes the place of. */
export function recordingTexts(
  flow: Flow,
  files: { fixture: string; cassette: string | undefined },
  { fixture, cassette }: Recording,
  replaced?: string,
): FileContent[] {
  const folder = dirname(files.fixture);
  const link =
    files.cassette === undefined
      ? undefined
      : { file: portableRelative(folder, files.cassette), services: fixture.cassette?.services ?? [] };
  const located = { ...fixture, workflow: portableRelative(folder, flow.file), cassette: link };
  return [
    ...(cassette && files.cassette !== undefined
      ? [{ file: files.cassette, content: serializeCassette(cassette) }]
      : []),
    { file: files.fixture, content: formatFixture(located, files.fixture, replaced) },
  ];
}
