import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { readCassette } from '../cassette/cassette-file.js';
import { lineOfPath } from '../cassette/json-places.js';
import { checkFixture, checkNames } from '../fixture/check-fixture.js';
import type { FixtureFile } from '../fixture/read-fixture.js';
import { displayPath, isFolder, isInside } from '../support/paths.js';
import { readText } from '../support/read-text.js';
import { checkShape, refuseProblems } from '../support/shape.js';
import { UserError } from '../support/user-error.js';
import { workflowFileIn } from '../workflow/load-workflow.js';
import type { Flow } from './flow.js';
import { recordCommand } from './next-command.js';
import type { Recording } from './replay/replay-run.js';
import { NOTES_SHAPE } from './run-notes.js';

/** Checks a fixture file and reads the cassette that it names. */
export function readRecording(flow: Flow, source: FixtureFile): Recording {
  const { file, fixture, lineOf } = source;
  checkFixture(source);
  if (fixture.format === undefined) checkNames(source, flow.definition);

  const cassetteFile = cassetteFileOf(source);
  if (cassetteFile === undefined) return { fixture, cassette: undefined };
  if (!existsSync(cassetteFile)) {
    throw new UserError(`Its cassette, ${displayPath(cassetteFile)}, is missing.`, {
      file,
      line: lineOf(['cassette', 'file']),
      fix: `Commit that file, or record it: ${recordCommand(flow, fixture.name)}`,
    });
  }
  const cassette = readCassette(cassetteFile);
  const notes = { run: cassette.run ?? {} };
  const lineInCassette = (path: readonly (string | number)[]): number => lineOfPath(readText(cassetteFile), path);
  refuseProblems(checkShape(NOTES_SHAPE, notes), { value: notes, lineOf: lineInCassette }, cassetteFile);
  return { fixture, cassette, cassetteFile };
}

/** The cassette that may be rewritten with this fixture: never a file outside the project. */
export function writableCassetteOf(flow: Flow, source: FixtureFile): string | undefined {
  const file = cassetteFileOf(source);
  return file?.endsWith('.json') && isInside(flow.root, file) ? file : undefined;
}

export function workflowFileOf({ file, fixture }: FixtureFile): string | undefined {
  if (typeof fixture.workflow !== 'string') return undefined;
  const named = resolve(dirname(file), fixture.workflow);
  if (/\.ya?ml$/.test(named) || !isFolder(named)) return named;
  return workflowFileIn(named) ?? resolve(named, 'workflow.yaml');
}

export function cassetteFileOf({ file, fixture }: FixtureFile): string | undefined {
  return typeof fixture.cassette?.file === 'string' ? resolve(dirname(file), fixture.cassette.file) : undefined;
}
