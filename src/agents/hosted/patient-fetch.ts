/** Where Node's `fetch` keeps its default dispatcher, which may be the user's proxy. */
const GLOBAL_DISPATCHER = Symbol.for('undici.globalDispatcher.1');

const dispatcher = {
  dispatch: (options: object, handler: object): boolean =>
    Reflect.get(globalThis, GLOBAL_DISPATCHER).dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
};

/**
 * The global `fetch`, without its own limit of 300 s for a reply to start. A reply that is not streamed starts only when
 * the model has finished, and a step may allow longer than that.
 */
export const patientFetch: typeof fetch = (input, init) => fetch(input, { ...init, dispatcher } as RequestInit);
