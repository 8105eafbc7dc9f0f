import { ignore } from '../promises.js';
import { aborted } from './result.js';

/**
 * The signal of a dispatch whose caller gave none. It is shared, because making an AbortSignal costs more than a whole
 * dispatch. It never fires, so it drops its listeners, which would otherwise pile up for the life of the process.
 */
export const NEVER_ABORTED: AbortSignal = Object.defineProperty(new AbortController().signal, 'addEventListener', {
  value: ignore,
});

export function refuseIfAborted(operationId: string, signal: AbortSignal, effectId?: string): void {
  if (signal !== NEVER_ABORTED && signal.aborted) throw aborted(operationId, signal, effectId);
}
