import { BodyLog } from '../bodies/body-log.js';
import type { StoredHeaders } from '../format.js';
import { pairsOf, pairsOfRaw, storeHeaders } from '../headers.js';
import type { Reply, ReplyHead } from '../session.js';

type Abort = (reason?: unknown) => void;

/** The hold that a handler of the second style has on its request. */
class Controller {
  aborted = false;
  reason: unknown;
  paused = false;
  readonly #abort: Abort;
  #onResume: (() => void) | undefined;

  constructor(abort: Abort) {
    this.#abort = abort;
  }

  abort(reason?: unknown): void {
    this.aborted = true;
    this.reason = reason;
    this.#abort(reason);
    this.resume();
  }

  pause(): void {
    this.paused = true;
  }

  resume(): void {
    this.paused = false;
    this.#onResume?.();
  }

  whenResumed(): Promise<void> | undefined {
    if (!this.paused) return undefined;
    return new Promise((resolve) => {
      this.#onResume = resolve;
    });
  }
}

/** undici has two styles of handler. Its clients use the first up to version 7, and its interceptors the second. */
export interface ClientHandler {
  onConnect?(abort: Abort): void;
  onHeaders?(status: number, raw: Buffer[], resume: () => void, statusText: string): unknown;
  onData?(chunk: Buffer): unknown;
  onComplete?(trailers: Buffer[]): void;
  onError?(error: unknown): void;

  onRequestStart?(controller: Controller, context?: object): void;
  onResponseStart?(controller: Controller, status: number, headers: StoredHeaders, statusText?: string): void;
  onResponseData?(controller: Controller, chunk: Buffer): void;
  onResponseEnd?(controller: Controller, trailers: StoredHeaders): void;
  onResponseError?(controller: Controller, error: unknown): void;
}

interface Listener {
  onStart(): void;
  onHead(head: ReplyHead): void;
  onData(chunk: Buffer): void;
  onEnd(): void;
  onError(error: unknown): void;
  /** An interceptor pauses a reply while it decides on a retry. Clients only do so to save memory. */
  whenResumed?(): Promise<void> | undefined;
}

/** One way to speak to a handler of either style. */
export function listenTo(handler: ClientHandler, abort: Abort): Listener {
  if (handler.onRequestStart) {
    const controller = new Controller(abort);
    return {
      whenResumed: () => controller.whenResumed(),
      onStart: () => handler.onRequestStart?.(controller, {}),
      onHead: (head) => handler.onResponseStart?.(controller, head.status, storeHeaders(head.headers), head.statusText),
      onData: (chunk) => handler.onResponseData?.(controller, chunk),
      onEnd: () => handler.onResponseEnd?.(controller, {}),
      onError: (error) => handler.onResponseError?.(controller, error),
    };
  }
  return {
    onStart: () => handler.onConnect?.(abort),
    onHead({ status, statusText, headers }) {
      const raw = headers.flat().map((text) => Buffer.from(text, 'latin1'));
      handler.onHeaders?.(status, raw, () => {}, statusText);
    },
    onData: (chunk) => handler.onData?.(chunk),
    onEnd: () => handler.onComplete?.([]),
    onError: (error) => handler.onError?.(error),
  };
}

/** Hands `dispatch` a handler of both styles, and resolves when the head of the reply has arrived. */
export function receiveReply(dispatch: (handler: ClientHandler) => void, stop: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const body = new BodyLog();
    const onConnect = (abort: Abort): void => {
      if (stop.aborted) abort(stop.reason);
      else stop.addEventListener('abort', () => abort(stop.reason));
    };
    const onHead = (head: ReplyHead): void => {
      if (head.status >= 200) resolve({ ...head, body });
    };
    const onError = (error: unknown): void => {
      body.fail(error);
      reject(error);
    };
    dispatch({
      onConnect,
      onHeaders: (status, raw, _resume, statusText = '') => onHead({ status, statusText, headers: pairsOfRaw(raw) }),
      onData: (chunk) => body.push(chunk),
      onComplete: () => body.end(),
      onError,
      onRequestStart: (controller) => onConnect((reason) => controller.abort(reason)),
      onResponseStart: (_, status, headers, statusText = '') =>
        onHead({ status, statusText, headers: pairsOf(headers) }),
      onResponseData: (_, chunk) => body.push(chunk),
      onResponseEnd: () => body.end(),
      onResponseError: (_, error) => onError(error),
    });
  });
}
