import type { EffectHandler, PortOperation } from '../define/port.js';
import type { InputOf, OutputOf } from '../schema.js';

/** How a call to a handler ended, or is scripted to end. */
export type CallEnding<Output = unknown> =
  { readonly status: 'returned'; readonly output: Output } | { readonly status: 'threw'; readonly error: unknown };

/** One call to an adapter, with the input that the handler got and the output that it gave. */
export type RecordedCall<Effect extends PortOperation = PortOperation> = Effect extends unknown
  ? {
      /** Counts from 0, in the order in which the calls began. */
      readonly sequence: number;
      readonly effectId: Effect['id'];
      readonly input: OutputOf<Effect['input']>;
    } & CallEnding<InputOf<Effect['output']>>
  : never;

/** The calls made through the handlers that it has wrapped. A call is listed once it has ended. */
export class CallLog {
  /** By sequence, with a gap for each call that is still running. */
  private calls: (RecordedCall | undefined)[] = [];

  readonly wrap =
    (handler: EffectHandler, id: string): EffectHandler =>
    async (input, context) => {
      // A call that outlives a reset ends in the list that it began in.
      const { calls } = this;
      const sequence = calls.push(undefined) - 1;
      const effectId = id as PortOperation['id'];
      try {
        const output = await handler(input, context);
        calls[sequence] = { sequence, effectId, input, status: 'returned', output };
        return output;
      } catch (error) {
        calls[sequence] = { sequence, effectId, input, status: 'threw', error };
        throw error;
      }
    };

  all(): RecordedCall[] {
    return this.calls.filter((call) => call !== undefined).map((call) => ({ ...call }));
  }

  of(effectId: string): RecordedCall[] {
    return this.calls.filter((call): call is RecordedCall => call?.effectId === effectId).map((call) => ({ ...call }));
  }

  reset(): void {
    this.calls = [];
  }
}
