import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UserError } from '../support/user-error.js';
import { CassetteError, HOW_TO_RECORD } from './cassette-error.js';
import { emptyCassette, readCassette } from './cassette-file.js';
import { startReplay } from './player.js';
import type { CassetteSettings } from './rules.js';
import { type OpenCassette, outsideSession, type Placement } from './session.js';
import { checkSettings } from './settings.js';

export type { OpenCassette } from './session.js';

const MODES = ['replay', 'record', 'missing'] as const;

/** `missing` records a cassette that does not exist, and replays one that does. */
export type Mode = (typeof MODES)[number];

export interface CassetteOptions extends CassetteSettings {
  /** By default `REALM_REPLAY_MODE`, or else `replay`. */
  mode?: Mode | undefined;
}

/** Records the HTTP calls that `fn` makes into `file`, or answers them from it. Resolves to `fn`'s result. */
export async function withCassette<T>(
  file: string | URL,
  fn: () => T | Promise<T>,
  options?: CassetteOptions,
): Promise<T> {
  if (typeof fn !== 'function') {
    throw new UserError('withCassette needs a function to run.', {
      fix: 'Call it as withCassette(file, fn, options).',
    });
  }
  const cassette = await openCassette(file, options);
  let outcome: { result: T } | undefined;
  try {
    const running = cassette.run(async () => ({ result: await fn() }));
    outcome = (await Promise.race([running, cassette.failed])) ?? undefined;
  } catch (error) {
    await cassette.close(false, error);
    throw error;
  }
  await cassette.close(outcome !== undefined);
  return outcome?.result as T;
}

/** The two halves of `withCassette`, for a test runner's hooks. */
export async function openCassette(
  path: string | URL,
  options: CassetteOptions = {},
  placement: Placement = {},
): Promise<OpenCassette> {
  if (!(path instanceof URL) && (typeof path !== 'string' || path === '')) {
    throw new UserError("A cassette needs a file's path.", { fix: "Give one such as 'cassettes/orders.json'." });
  }
  const file = path instanceof URL ? fileURLToPath(path) : resolve(path);
  const mode = modeOf(options);
  return outsideSession(async () => {
    if (mode === 'replay' || (mode === 'missing' && existsSync(file))) return openForReplay(file, options, placement);
    const { openForRecording } = await import('./record/open-for-recording.js');
    return openForRecording(file, options, placement);
  });
}

/** Checks the options, and gives the mode that they and the environment choose. */
export function modeOf(options: CassetteOptions): Mode {
  checkSettings(options as unknown, ['mode']);
  const mode = options.mode ?? (process.env.REALM_REPLAY_MODE || 'replay');
  if (MODES.includes(mode as Mode)) return mode as Mode;
  const source = options.mode === undefined ? ' in REALM_REPLAY_MODE' : '';
  throw new UserError(`Unknown mode '${mode}'${source}.`, { fix: `Use one of: ${MODES.join(', ')}.` });
}

async function openForReplay(
  file: string,
  settings: CassetteSettings,
  { isOptional }: Placement,
): Promise<OpenCassette> {
  const exists = existsSync(file);
  const missing = (cause?: unknown): UserError =>
    new UserError('There is no such cassette (mode: replay).', { file, fix: `To record it, ${HOW_TO_RECORD}.`, cause });
  if (!exists && !isOptional) throw missing();
  let onProblem = (): void => {};
  const failed = new Promise<void>((resolve) => {
    onProblem = resolve;
  });
  const player = await startReplay(exists ? readCassette(file) : emptyCassette(), { ...settings, file, onProblem });
  return {
    file,
    mode: 'replay',
    run: (fn) => player.run({}, fn),
    failed,
    async close(success, cause) {
      const problems = (await player.finish()).filter(({ kind }) => success || kind !== 'unused');
      if (!exists && problems.some(({ kind }) => kind === 'miss')) throw missing(cause);
      if (problems.length > 0) throw new CassetteError(file, problems, cause);
    },
  };
}
