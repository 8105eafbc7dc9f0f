// The rules of a trace buffer, as pure functions. A store keeps one `TraceBuffer` for each key.
import { workflowError } from '../engine/workflow-error.js';
import type {
  BufferedTraceEntry,
  SealedTraceArtifact,
  TraceAppendOptions,
  TraceAppendResult,
  TraceBatch,
  TraceEntry,
  TraceSealResult,
} from './trace-buffer-store.js';
import { normalizeTraceEntries } from './trace-entry.js';

export const BUFFER_LIMIT_COUNT = 200;
export const BUFFER_LIMIT_BYTES = 100 * 1024;
export const BUFFER_BACKSTOP_COUNT = 400;
export const BUFFER_BACKSTOP_BYTES = 200 * 1024;
export const SEALED_ARTIFACTS_LIMIT_PER_STEP = 8;
const FINAL_LIMIT_ENTRIES = 100;
const FINAL_LIMIT_BYTES = 50 * 1024;

/** All that a store holds under one key, as plain JSON. */
export interface TraceBuffer {
  readonly live: readonly TraceBatch[];
  readonly sealed: readonly (readonly TraceBatch[])[];
}

export const EMPTY_TRACE_BUFFER: TraceBuffer = { live: [], sealed: [] };

/** What to store, and what to answer. When nothing changed, `buffer` is the very one that was given. */
export interface TraceBufferChange<Result> {
  buffer: TraceBuffer;
  result: Result;
}

interface Usage {
  count: number;
  bytes: number;
}

const BUDGETS = {
  writer: { count: BUFFER_LIMIT_COUNT, bytes: BUFFER_LIMIT_BYTES },
  file: { count: BUFFER_BACKSTOP_COUNT, bytes: BUFFER_BACKSTOP_BYTES },
};

/** Throws `BUFFER_FULL` if the batch would pass its writer's budget or the key's. */
export function appendToTraceBuffer(
  buffer: TraceBuffer,
  entries: readonly TraceEntry[],
  { writerNonce: nonce, now = new Date() }: TraceAppendOptions & { now?: Date } = {},
): TraceBufferChange<TraceAppendResult> {
  const batch: TraceBatch = { ts: now.toISOString(), entries: normalizeTraceEntries(entries) };
  if (nonce !== undefined) batch.nonce = nonce;
  const requested = usageOf([batch]);
  const writer = spend('writer', usageOf(buffer.live.filter((other) => other.nonce === nonce)), requested);
  const file = spend('file', usageOf(buffer.live), requested);
  return {
    buffer: requested.count === 0 ? buffer : { ...buffer, live: [...buffer.live, batch] },
    result: {
      buffer_count: writer.count,
      buffer_bytes: writer.bytes,
      limit_count: BUFFER_LIMIT_COUNT,
      limit_bytes: BUFFER_LIMIT_BYTES,
      final_limit_entries: FINAL_LIMIT_ENTRIES,
      final_limit_bytes: FINAL_LIMIT_BYTES,
      file_count: file.count,
      file_bytes: file.bytes,
      file_limit_count: BUFFER_BACKSTOP_COUNT,
      file_limit_bytes: BUFFER_BACKSTOP_BYTES,
    },
  };
}

/** Removes the live entries, and counts them. */
export function clearTraceBuffer(buffer: TraceBuffer): TraceBufferChange<number> {
  return { buffer: buffer.live.length === 0 ? buffer : { ...buffer, live: [] }, result: usageOf(buffer.live).count };
}

export function sealTraceBuffer(buffer: TraceBuffer): TraceBufferChange<TraceSealResult> {
  const { live, sealed } = buffer;
  if (live.length === 0) return { buffer, result: { sealed: false, reason: 'absent' } };
  if (sealed.length >= SEALED_ARTIFACTS_LIMIT_PER_STEP) return { buffer, result: { sealed: false, reason: 'capped' } };
  return { buffer: { live: [], sealed: [...sealed, live] }, result: { sealed: true } };
}

/** Copies of the live entries, in order. */
export function liveTraceEntries({ live }: TraceBuffer): BufferedTraceEntry[] {
  return structuredClone(live).flatMap(({ ts, entries, nonce }) =>
    entries.map((entry) => ({ ...entry, _internalTs: ts, ...(nonce !== undefined && { _nonce: nonce }) })),
  );
}

/** Copies of the sealed artifacts, in order. */
export function sealedTraceArtifacts(stepId: string, { sealed }: TraceBuffer): SealedTraceArtifact[] {
  return sealed.map((lines, seq) => ({ step_id: stepId, seq, lines: structuredClone([...lines]) }));
}

/** The size of the live and the sealed entries of all these buffers. */
export function traceBytes(buffers: readonly TraceBuffer[]): number {
  return usageOf(buffers.flatMap(({ live, sealed }) => [...live, ...sealed.flat()])).bytes;
}

/** An entry's size is that of its JSON in UTF-8. */
function usageOf(batches: readonly TraceBatch[]): Usage {
  const entries = batches.flatMap((batch) => batch.entries);
  const bytes = entries.reduce((sum, entry) => sum + Buffer.byteLength(JSON.stringify(entry)), 0);
  return { count: entries.length, bytes };
}

function spend(scope: keyof typeof BUDGETS, used: Usage, requested: Usage): Usage {
  const limit = BUDGETS[scope];
  const total = { count: used.count + requested.count, bytes: used.bytes + requested.bytes };
  const binding = (['count', 'bytes'] as const).find((dimension) => total[dimension] > limit[dimension]);
  if (binding === undefined) return total;

  const figures = (of: keyof Usage) => ({ requested: requested[of], used: used[of], limit: limit[of] });
  const amount = `${total[binding]} ${binding === 'count' ? 'entries' : 'bytes'}`;
  const owner = scope === 'writer' ? 'one writer' : 'one step';
  throw workflowError(
    'BUFFER_FULL',
    `The trace buffer is full: ${amount} is over the limit for ${owner}, ${limit[binding]}.`,
    {
      details: { scope, binding_dimension: binding, count: figures('count'), bytes: figures('bytes') },
    },
  );
}
