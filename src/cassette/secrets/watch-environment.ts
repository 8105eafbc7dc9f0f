type Reader = (name: string, value: string) => void;

const readers = new Set<Reader>();
let restore: (() => void) | undefined;

/**
 * Reports each variable that code reads by name, until the returned function is called. A signing key never appears in
 * the traffic, so this is the only way to know that a replay needs a stand-in for it.
 */
export function watchEnvironment(reader: Reader): () => void {
  readers.add(reader);
  restore ??= install();
  return () => {
    readers.delete(reader);
    if (readers.size > 0) return;
    restore?.();
    restore = undefined;
  };
}

function install(): () => void {
  const real = process.env;
  // Code that copies the whole environment, as `spawn` does, lists the names and then reads each once.
  let listed = new Set<string | symbol>();
  const watched = new Proxy(real, {
    ownKeys(target) {
      listed = new Set(Reflect.ownKeys(target));
      void Promise.resolve().then(() => listed.clear());
      return [...listed];
    },
    get(target, name) {
      const value: unknown = Reflect.get(target, name);
      if (typeof name === 'string' && typeof value === 'string' && !listed.delete(name)) {
        for (const reader of readers) reader(name, value);
      }
      return value;
    },
    // With the proxy as its receiver, an assignment would become a definition, which `process.env` refuses.
    set: (target, name, value) => Reflect.set(target, name, value),
  });
  process.env = watched;
  return () => {
    if (process.env === watched) process.env = real;
  };
}
