import { appendFile, mkdir, readFile, stat, unlink } from 'node:fs/promises';
import { join } from 'node:path';
import { declareReleaseLine } from '../engine/release-line.js';
import { errorCodeOf } from '../support/error-code.js';
import { tryParseJson } from '../support/try-parse-json.js';
import { isObject, type JsonObject } from '../support/values.js';
import { artifactDeleteFailed, type PerRunArtifactStore } from './artifact-store.js';
import { FsIoError } from './fs-io-error.js';
import { KeyLock } from './key-lock.js';

const FILE_LIMIT_BYTES = 256 * 1024;

/** Keeps a log of each run's failed attempts, one JSON object a line, in `<dir>/<runId>.attempts.jsonl`. */
export class FailedAttemptStore implements PerRunArtifactStore {
  readonly #dir: string;
  readonly #lock = new KeyLock();

  constructor(dir: string) {
    this.#dir = dir;
  }

  /** Never rejects, because a failure to log must not hide the failure being logged. A full file takes no more. */
  async append(runId: string, line: string): Promise<void> {
    const write = async (): Promise<void> => {
      const file = this.#fileOf(runId);
      if ((await sizeOf(file)) >= FILE_LIMIT_BYTES) return;
      await mkdir(this.#dir, { recursive: true });
      // In JSON a raw line break is only white space, so a record that was pretty-printed keeps its meaning.
      await appendFile(file, `${line.trimEnd().replaceAll('\n', ' ')}\n`);
    };
    await this.#lock.hold(runId, write).catch(() => {});
  }

  /** `capped` says that later lines were, or will be, dropped. */
  async read(runId: string): Promise<{ records: JsonObject[]; capped: boolean }> {
    const file = this.#fileOf(runId);
    const bytes = await this.#lock.hold(runId, () => readFile(file).catch(orWhenAbsent(file, Buffer.alloc(0))));
    const lines = new TextDecoder().decode(bytes).split('\n');
    return { records: lines.map(tryParseJson).filter(isObject), capped: bytes.length >= FILE_LIMIT_BYTES };
  }

  async statAllForRun(runId: string): Promise<{ bytes: number }> {
    return { bytes: await this.#lock.hold(runId, () => sizeOf(this.#fileOf(runId))) };
  }

  deleteAllForRun(runId: string): Promise<{ bytes_deleted: number }> {
    return this.#lock.hold(runId, async () => {
      const file = this.#fileOf(runId);
      try {
        const { size } = await stat(file);
        await unlink(file);
        return { bytes_deleted: size };
      } catch (error) {
        if (errorCodeOf(error) === 'ENOENT') return { bytes_deleted: 0 };
        throw artifactDeleteFailed({ runId, store: 'FailedAttemptStore', failures: [{ artifact: file, error }] });
      }
    });
  }

  /** The id is escaped, so that one such as `../x` names a file inside the folder. */
  #fileOf(runId: string): string {
    return join(this.#dir, `${encodeURIComponent(runId)}.attempts.jsonl`);
  }
}

declareReleaseLine(FailedAttemptStore);

function sizeOf(file: string): Promise<number> {
  return stat(file).then(({ size }) => size, orWhenAbsent(file, 0));
}

function orWhenAbsent<T>(file: string, fallback: T): (error: unknown) => T {
  return (error) => {
    if (errorCodeOf(error) === 'ENOENT') return fallback;
    throw new FsIoError(file, error);
  };
}
