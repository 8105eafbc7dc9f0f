export type Awaitable<T> = T | PromiseLike<T>;

export function isThenable<T>(value: Awaitable<T>): value is PromiseLike<T> {
  return typeof (value as Partial<PromiseLike<T>> | null | undefined)?.then === 'function';
}

/** Calls a hook that has no say in the result: neither a throw nor a rejection gets out. */
export function callQuietly(hook: () => unknown): unknown {
  try {
    const result = hook();
    Promise.resolve(result).catch(ignore);
    return result;
  } catch {
    return undefined;
  }
}

export function ignore(): void {}
