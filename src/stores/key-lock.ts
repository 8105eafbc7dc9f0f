/** Runs the tasks of one key one at a time, in the order given. Different keys do not wait for each other. */
export class KeyLock {
  #lastTask = new Map<string, Promise<unknown>>();

  async hold<T>(key: string, task: () => T | Promise<T>): Promise<T> {
    const result = (this.#lastTask.get(key) ?? Promise.resolve()).then(task);
    const finished = result.catch(() => {});
    this.#lastTask.set(key, finished);
    try {
      return await result;
    } finally {
      if (this.#lastTask.get(key) === finished) this.#lastTask.delete(key);
    }
  }
}
