import {
  type AdapterHooks,
  type AnyHandlers,
  type PortAdapter,
  type PortOperation,
  wrapHandlers,
} from '../define/port.js';
import { CallLog, type RecordedCall } from './call-log.js';

export interface RecordingAdapter<Handlers extends object = AnyHandlers, Effects extends PortOperation = PortOperation>
  extends PortAdapter<Handlers> {
  calls(): RecordedCall<Effects>[];
  /** Empties the log. The handlers keep their state. */
  reset(): void;
}

/** An adapter that logs the calls to its handlers, in memory. To keep them in a cassette, see `recorded`. */
export function createRecordingAdapter<Handlers extends object, Operations extends Record<string, PortOperation>>(
  port: { readonly operations: Operations; adapter(handlers: never, hooks?: AdapterHooks): PortAdapter<Handlers> },
  handlers: NoInfer<Handlers>,
  hooks?: AdapterHooks,
): RecordingAdapter<Handlers, Operations[keyof Operations]> {
  const log = new CallLog();
  return {
    ...wrapHandlers(port.adapter(handlers as never, hooks), log.wrap),
    calls: () => log.all() as RecordedCall<Operations[keyof Operations]>[],
    reset: () => log.reset(),
  };
}
