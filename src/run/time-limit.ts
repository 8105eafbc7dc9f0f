/** Time for a timer that does not keep the process alive, such as that of `AbortSignal.timeout`, to fire. */
const GRACE_MS = 3000;

/**
 * A step's time limit. Once the process has nothing left to wait for, the step can never end, so the limit is brought
 * forward rather than leaving the command to sit out the default hour.
 */
export function startLimit(ms: number, expire: () => void): () => void {
  const limit = setTimeout(expire, ms).unref();
  let grace: NodeJS.Timeout | undefined;
  const onIdle = (): void => {
    grace = setTimeout(expire, GRACE_MS);
  };
  process.once('beforeExit', onIdle);
  return () => {
    clearTimeout(limit);
    clearTimeout(grace);
    process.off('beforeExit', onIdle);
  };
}
