import { callQuietly } from '../promises.js';
import type { DispatchResult } from './result.js';

type Notice<Token, Fields> = Readonly<{ operationId: string; token: Token } & Fields>;

/** Hooks for logs, metrics and tracing. One that throws or rejects changes no result. */
export interface Observer<Token = unknown> {
  /** What it returns is handed to the other hooks of this dispatch as `token`. */
  dispatchStarted?(notice: Readonly<{ operationId: string; principalId?: string; meta: unknown }>): Token;
  /** `code` is that of the rejection, the fault or the declared error. */
  dispatchSettled?(
    notice: Notice<Token, { kind: DispatchResult['kind']; code?: string; durationNs: bigint; meta: unknown }>,
  ): unknown;
  effectSettled?(notice: Notice<Token, { alias: string; effectId: string; ok: boolean; durationNs: bigint }>): unknown;
  eventEmitted?(notice: Notice<Token, { eventId: string }>): unknown;
  subscriberFailed?(notice: Notice<Token, { eventId: string; error: unknown }>): unknown;
}

/** An observer's view of one dispatch. */
export class Observation {
  private readonly startedAt = process.hrtime.bigint();
  private readonly token: unknown;

  constructor(
    private readonly observer: Observer,
    private readonly operationId: string,
    principalId: string | undefined,
    private readonly meta: unknown,
  ) {
    const notice = { operationId, ...(principalId !== undefined && { principalId }), meta };
    this.token = callQuietly(() => observer.dispatchStarted?.(notice));
  }

  /** Call it as an effect begins, and what it gives as the effect ends. */
  effectStarted(alias: string, effectId: string): (ok: boolean) => void {
    const startedAt = process.hrtime.bigint();
    return (ok) =>
      this.notify('effectSettled', { alias, effectId, ok, durationNs: process.hrtime.bigint() - startedAt });
  }

  dispatchSettled(result: DispatchResult): void {
    const ending = result.kind === 'completed' ? result.outcome : result;
    this.notify('dispatchSettled', {
      kind: result.kind,
      ...('error' in ending && { code: ending.error.code }),
      durationNs: process.hrtime.bigint() - this.startedAt,
      meta: this.meta,
    });
  }

  notify(hook: Exclude<keyof Observer, 'dispatchStarted'>, fields: object): void {
    callQuietly(() => this.observer[hook]?.({ operationId: this.operationId, token: this.token, ...fields } as never));
  }
}
