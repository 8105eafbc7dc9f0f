import { restoreRoot } from '../../support/portable-root.js';
import { own } from '../../support/values.js';
import type { Cassette } from '../format.js';
import type { SessionEnvironment } from '../session.js';
import type { ReplaySecrets } from './replay-secrets.js';

/** The variables of the recording: stand-ins for the secret ones always, and plain ones where they are not set. */
export function replayEnvironment(
  { env = {}, plainEnv = {} }: Cassette,
  secrets: ReplaySecrets,
  root: string | undefined,
): SessionEnvironment {
  const changed = new Set<string>();
  const handedOut = new Map<string, string>();
  const handOut = (standIn: string): string => {
    const value = handedOut.get(standIn) ?? secrets.handOut(standIn);
    handedOut.set(standIn, value);
    return value;
  };
  return {
    read(name, real) {
      if (changed.has(name)) return real;
      const standIn = own(env, name);
      if (standIn !== undefined) return handOut(standIn);
      const plain = own(plainEnv, name);
      return real ?? (plain && root ? restoreRoot(plain, root) : plain);
    },
    list: () => Object.keys({ ...env, ...plainEnv }).filter((name) => !changed.has(name)),
    noteChange: (name) => void changed.add(name),
  };
}
