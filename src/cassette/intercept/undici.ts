import { createRequire } from 'node:module';
import { addressOf } from '../matching/hosts.js';
import { outsideSession, type Session } from '../session.js';
import { noteDeparture } from './own-servers.js';
import { patch } from './patch.js';
import { sessionOfRequest } from './strays.js';
import { type ClientHandler, listenTo, receiveReply } from './undici-handlers.js';
import { type DispatchOptions, readRequest, urlOf } from './undici-request.js';

/** Every copy of undici in a process, Node's own included, keeps its default dispatcher here. */
const GLOBAL_DISPATCHER = Symbol.for('undici.globalDispatcher.1');
const BASE_CLASS_FILE = /[\\/]undici[\\/]lib[\\/](?:dispatcher[\\/])?dispatcher-base\.js$/;

const patched = new WeakSet<object>();
const openCalls = new WeakMap<object, Set<Promise<void>>>();

/** Meets the requests of the `undici` package, and of Node's `fetch` however it was reached. */
export function interceptUndici(): void {
  interceptNewDispatchers();
  // An `Agent`, `Pool` or `Client` that the user has made already has the base class of the copy that they imported.
  const loadedModules = createRequire(import.meta.url).cache;
  for (const file in loadedModules) {
    if (BASE_CLASS_FILE.test(file)) interceptDispatcher(loadedModules[file]?.exports.prototype);
  }
}

/** Node's copy reads the clock as it loads, which must not count as the code's doing so. */
export function loadNodeUndici(): void {
  outsideSession(() => globalThis.Response);
}

/** A copy of undici may load later, Node's own included, or be bundled into an SDK. Each of its dispatchers is an event emitter. */
function interceptNewDispatchers(): void {
  const emitters = process.getBuiltinModule('node:events') as unknown as { init(options: unknown): void };
  const { init } = emitters;
  emitters.init = function (this: object, options) {
    // Node's copy has no `pipeline`, and older copies have no `compose`.
    const isDispatcher = 'dispatch' in this && ('compose' in this || ('pipeline' in this && 'upgrade' in this));
    if (isDispatcher) interceptDispatcher(ownerOf(this, 'destroyed'));
    init.call(this, options);
  };
}

export function interceptGlobalDispatcher(): void {
  interceptDispatcher(Reflect.get(globalThis, GLOBAL_DISPATCHER));
}

/** Patches the class that gives `dispatcher` its `dispatch` method, and so all dispatchers of its kind. */
export function interceptDispatcher(dispatcher: object | undefined): void {
  const owner = ownerOf(dispatcher, 'dispatch');
  if (!owner || patched.has(owner)) return;
  patched.add(owner);
  // Closing lets a dispatcher's calls finish, but it has not heard of those that are with us.
  if ('close' in owner) {
    patch<object>(owner, 'close', (_args, callReal, self) => {
      const calls = openCalls.get(self);
      return calls?.size ? Promise.allSettled(calls).then(() => callReal()) : callReal();
    });
  }
  patch<object>(owner, 'dispatch', (args, callReal, self) => {
    const session = sessionOfRequest();
    if (!session) return callReal();
    const [options, handler] = args as [DispatchOptions, ClientHandler];
    const url = urlOf(options, self);
    if (url === undefined) return callReal();
    if (session.passesThrough(url)) {
      noteDeparture(session, options.method, url);
      return outsideSession(callReal);
    }
    if (!options.upgrade && options.method !== 'CONNECT') {
      const call = answer(session, url, options, handler, (...live) => outsideSession(() => callReal(live)));
      const calls = openCalls.get(self) ?? new Set();
      openCalls.set(self, calls.add(call));
      void call.finally(() => calls.delete(call));
      return true;
    }
    const what = `${options.upgrade ? 'a WebSocket' : 'a tunnel'} to ${new URL(url).host}`;
    const refusal = session.refuse({ kind: 'connection', what, ...addressOf(url) });
    if (!refusal) return outsideSession(callReal);
    queueMicrotask(() => listenTo(handler, () => {}).onError(refusal));
    return true;
  });
}

function ownerOf(object: object | undefined, name: string): object | undefined {
  return !object || Object.hasOwn(object, name) ? object : ownerOf(Object.getPrototypeOf(object), name);
}

async function answer(
  session: Session,
  url: string,
  options: DispatchOptions,
  handler: ClientHandler,
  dispatchLive: (options: DispatchOptions, handler: ClientHandler) => void,
): Promise<void> {
  const givingUp = new AbortController();
  const { signal } = givingUp;
  let isOver = false;
  const fail = (error: unknown): void => {
    if (isOver) return;
    isOver = true;
    givingUp.abort(error);
    client.onError(error);
  };
  const client = listenTo(handler, (reason) => fail(reason ?? new Error('The request was aborted.')));
  try {
    client.onStart();
    const { request, liveOptions } = await readRequest(url, options);
    signal.throwIfAborted();
    const reply = await session.answer({
      request,
      signal,
      sendLive: (stop) => receiveReply((receiver) => dispatchLive(liveOptions, receiver), stop),
    });
    signal.throwIfAborted();
    client.onHead(reply);
    for await (const chunk of reply.body) {
      await client.whenResumed?.();
      signal.throwIfAborted();
      client.onData(chunk);
    }
    await client.whenResumed?.();
    signal.throwIfAborted();
    // A handler may throw here, as the one for retries does, and then expects to hear of its error.
    client.onEnd();
    isOver = true;
  } catch (error) {
    fail(error);
  }
}
