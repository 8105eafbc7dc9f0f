import { currentSession, outsideSession } from '../session.js';

/**
 * Lets a session see, and answer, what code under test reads from `process.env`. The real variables are never changed,
 * so concurrent sessions and our own code keep their own views. Returns the step that follows a replaced `process.env`.
 */
export function interceptEnvironment(): () => void {
  const watched = new WeakSet<NodeJS.ProcessEnv>();
  return () => {
    if (watched.has(process.env)) return;
    process.env = watch(process.env);
    watched.add(process.env);
  };
}

function watch(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const read = (name: string | symbol): unknown => {
    const session = currentSession();
    if (!session) return Reflect.get(env, name);
    const real = outsideSession(() => Reflect.get(env, name));
    const isVariable = typeof name === 'string' && (real === undefined || typeof real === 'string');
    return isVariable ? session.environment.read(name, real) : real;
  };
  const noteChange = (name: string | symbol): true => {
    currentSession()?.environment.noteChange(String(name));
    return true;
  };
  return new Proxy(env, {
    get: (_, name) => read(name),
    has: (_, name) => read(name) !== undefined,
    set: (_, name, value) => noteChange(name) && Reflect.set(env, name, value),
    deleteProperty: (_, name) => noteChange(name) && Reflect.deleteProperty(env, name),
    ownKeys() {
      const real = Object.keys(env);
      return [...new Set([...real, ...(currentSession()?.environment.list(real) ?? [])])];
    },
    getOwnPropertyDescriptor(_, name) {
      const real = Reflect.getOwnPropertyDescriptor(env, name);
      const value = real ? undefined : read(name);
      return typeof value === 'string' ? { value, writable: true, enumerable: true, configurable: true } : real;
    },
  });
}
