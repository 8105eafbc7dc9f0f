import { hideRoot } from '../../support/portable-root.js';
import type { Call, Cassette } from '../format.js';
import { compareText } from '../messages.js';
import type { Secrets } from '../secrets/secrets.js';
import type { SessionEnvironment } from '../session.js';

/** Variables of the machine or the test runner, whose values are in a request only by chance. */
const OF_THE_MACHINE = /^(?:NODE_|VITEST|npm_|LC_|(?:CI|HOME|PATH|PWD|USER|LOGNAME|SHELL|TERM|TMPDIR|LANG|TZ)$)/;
const SHORTEST_PLAIN_VALUE = 4;

/** Notes the variables that code under test reads by name, so that a replay can do without them. */
export class RecordEnvironment implements SessionEnvironment {
  readonly #secrets: Secrets;
  readonly #read = new Map<string, string>();
  /** Code that copies the whole environment, as `spawn` does, lists the names and then reads each once. */
  #listed = new Set<string>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  read(name: string, real: string | undefined): string | undefined {
    if (real !== undefined && !this.#listed.delete(name) && this.#read.get(name) !== real) {
      this.#read.set(name, real);
      this.#secrets.noteRead(name, real);
    }
    return real;
  }

  list(real: string[]): string[] {
    this.#listed = new Set(real);
    queueMicrotask(() => this.#listed.clear());
    return [];
  }

  noteChange(): void {}

  /** `calls` are clean, so a value that is found in one is no secret. */
  stored(calls: Call[], root: string | undefined): Required<Pick<Cassette, 'env' | 'plainEnv'>> {
    const env = this.#secrets.environmentStandIns();
    let requests: string | undefined;
    const plain = [...this.#read]
      .filter(([name]) => !Object.hasOwn(env, name) && !OF_THE_MACHINE.test(name))
      .map(([name, value]) => [name, root ? hideRoot(value, root) : value] as const)
      .filter(([, value]) => {
        const written = JSON.stringify(value.replace(/\/$/, '')).slice(1, -1);
        if (written.length < SHORTEST_PLAIN_VALUE) return false;
        requests ??= JSON.stringify(calls.flatMap((call) => (call.transcript ? [] : [call.request])));
        return requests.includes(written);
      });
    return { env, plainEnv: Object.fromEntries(plain.sort(([a], [b]) => compareText(a, b))) };
  }
}
