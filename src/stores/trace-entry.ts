import { isObject } from '../support/values.js';
import type { TraceEntry } from './trace-buffer-store.js';

const EVENT_LIMIT = 100;
const DATA_KEY_LIMIT = 20;
const DATA_TEXT_LIMIT = 500;
const RESERVED_PREFIX = 'trace.';

/** Copies of the entries, cut to size. Those that use the engine's own event names are dropped. */
export function normalizeTraceEntries(entries: readonly TraceEntry[]): TraceEntry[] {
  return entries.map(normalize).filter(({ event }) => !event.startsWith(RESERVED_PREFIX));
}

function normalize({ event, timestamp, data }: TraceEntry): TraceEntry {
  // Agents write these entries, so the types are not taken on trust.
  const name = typeof event === 'string' ? event.trim().slice(0, EVENT_LIMIT) : '';
  const entry: TraceEntry = { event: name || 'unknown_event' };
  if (typeof timestamp === 'string') entry.timestamp = timestamp;
  if (isObject(data)) {
    const kept = Object.entries(data)
      .slice(0, DATA_KEY_LIMIT)
      .filter(([, value]) => isJsonPrimitive(value))
      .map(([key, value]) => [key, typeof value === 'string' ? value.slice(0, DATA_TEXT_LIMIT) : value]);
    entry.data = Object.fromEntries(kept);
  }
  return entry;
}

function isJsonPrimitive(value: unknown): boolean {
  return value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
}
