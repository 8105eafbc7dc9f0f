import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { UserError } from '../../support/user-error.js';
import { writeFiles } from '../../support/write-files.js';
import { readCassette, serializeCassette } from '../cassette-file.js';
import { differOnlyInNoise } from '../compare-cassettes.js';
import type { Cassette } from '../format.js';
import { startRecording } from '../recorder.js';
import type { CassetteSettings } from '../rules.js';
import { Secrets, standInsIn } from '../secrets/secrets.js';
import { type OpenCassette, outsideSession, type Placement } from '../session.js';

export async function openForRecording(
  file: string,
  settings: CassetteSettings,
  { isOptional, within = [] }: Placement,
): Promise<OpenCassette> {
  const known = new Secrets(settings);
  for (const outer of within) if (outer.secrets) known.learnIssuedIn(await outer.secrets());
  const replayed = within.filter((outer) => outer.mode === 'replay' && existsSync(outer.file));
  const handedOut = new Set(replayed.flatMap((outer) => standInsIn(readFileSync(outer.file, 'utf8'))));
  const recorder = await startRecording({ ...settings, known, handedOut, strict: true });
  const save = async (): Promise<void> => {
    const cassette = await recorder.finish();
    if (isOptional && cassette.calls.length === 0 && !cassette.env) return rm(file, { force: true });
    const old = readOld(file);
    if (old && differOnlyInNoise(old, cassette)) return;
    writeFiles([{ file, content: serializeCassette(cassette) }]);
  };
  return {
    file,
    mode: 'record',
    run: (fn) => recorder.run({}, fn),
    secrets: () => recorder.snapshot().then(() => known),
    failed: new Promise(() => {}),
    close: async (success, cause) => (success ? outsideSession(save) : recorder.discard(cause)),
  };
}

/** Recording again is the way to repair a broken cassette. */
function readOld(file: string): Cassette | undefined {
  try {
    return readCassette(file);
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}
