import { assertReleaseLine, declareReleaseLine } from '../engine/release-line.js';
import type { RunRecord } from '../engine/run-record.js';
import { workflowError } from '../engine/workflow-error.js';
import { errorCodeOf } from '../support/error-code.js';
import { assertValidFence, evaluateFence, type RunFence, type TraceFence } from './fence.js';
import { KeyLock } from './key-lock.js';
import {
  appendToTraceBuffer,
  clearTraceBuffer,
  EMPTY_TRACE_BUFFER,
  liveTraceEntries,
  sealedTraceArtifacts,
  sealTraceBuffer,
  type TraceBuffer,
  type TraceBufferChange,
  traceBytes,
} from './trace-buffer.js';
import type {
  BufferedTraceEntry,
  SealedTraceArtifact,
  TraceAppendOptions,
  TraceAppendResult,
  TraceBufferStore,
  TraceCapability,
  TraceEntry,
  TraceSealResult,
} from './trace-buffer-store.js';

/** Where a trace buffer store reads runs. Any run store is one. */
export interface RunReader {
  get(runId: string): Promise<RunRecord>;
}

type Change<Result> = (buffer: TraceBuffer) => TraceBufferChange<Result>;

interface Slot {
  buffer: TraceBuffer;
  /** Calls that hold the key or wait for it. A slot in use stays listed, so that a sweep waits for a first write. */
  users: number;
}

/** Keeps trace buffers in memory, with every fenced function and both capabilities. */
export class InMemoryTraceBufferStore implements TraceBufferStore {
  readonly traceCapabilities: ReadonlySet<TraceCapability> = new Set(['seal', 'writer_nonce_carriage']);
  readonly #reader: RunReader;
  readonly #slotsByRun = new Map<string, Map<string, Slot>>();
  readonly #lock = new KeyLock();

  constructor(runReader: RunReader) {
    if (typeof runReader?.get !== 'function') {
      throw workflowError(
        'ENGINE_INTERNAL',
        'InMemoryTraceBufferStore needs a run reader. Pass an object with get(runId).',
      );
    }
    assertReleaseLine(runReader, 'run reader');
    this.#reader = runReader;
  }

  append(
    runId: string,
    stepId: string,
    entries: TraceEntry[],
    options?: TraceAppendOptions,
  ): Promise<TraceAppendResult> {
    return this.#change(runId, stepId, (buffer) => appendToTraceBuffer(buffer, entries, options));
  }

  read(runId: string, stepId: string): Promise<BufferedTraceEntry[]> {
    return this.#change(runId, stepId, (buffer) => ({ buffer, result: liveTraceEntries(buffer) }));
  }

  async delete(runId: string, stepId: string): Promise<void> {
    await this.#change(runId, stepId, clearTraceBuffer);
  }

  async readAllForRun(runId: string): Promise<Record<string, BufferedTraceEntry[]>> {
    const inUse = this.#slotsOf(runId).filter(([, { buffer }]) => buffer.live.length > 0);
    return Object.fromEntries(inUse.map(([stepId, { buffer }]) => [stepId, liveTraceEntries(buffer)]));
  }

  async listSealedForRun(runId: string): Promise<SealedTraceArtifact[]> {
    return this.#slotsOf(runId).flatMap(([stepId, { buffer }]) => sealedTraceArtifacts(stepId, buffer));
  }

  async statAllForRun(runId: string): Promise<{ bytes: number }> {
    return { bytes: traceBytes(this.#slotsOf(runId).map(([, { buffer }]) => buffer)) };
  }

  deleteAllForRun(runId: string): Promise<{ bytes_deleted: number }> {
    return this.#sweep(runId);
  }

  appendFenced(
    runId: string,
    stepId: string,
    entries: TraceEntry[],
    fence: TraceFence,
    options?: TraceAppendOptions,
  ): Promise<TraceAppendResult> {
    return this.#changeFenced(runId, stepId, fence, (buffer) => appendToTraceBuffer(buffer, entries, options));
  }

  deleteFenced(runId: string, stepId: string, fence: TraceFence): Promise<number> {
    return this.#changeFenced(runId, stepId, fence, clearTraceBuffer);
  }

  sealFenced(runId: string, stepId: string, fence: TraceFence): Promise<TraceSealResult> {
    return this.#changeFenced(runId, stepId, fence, sealTraceBuffer);
  }

  async deleteAllForRunFenced(runId: string, fence: RunFence): Promise<{ bytes_deleted: number }> {
    assertValidFence(fence);
    if (this.#slotsByRun.has(runId)) return this.#sweep(runId, fence);
    evaluateFence(fence, await this.#readRun(runId), runId);
    return { bytes_deleted: 0 };
  }

  async #sweep(runId: string, fence?: RunFence): Promise<{ bytes_deleted: number }> {
    const drop: Change<number> = (buffer) => ({ buffer: EMPTY_TRACE_BUFFER, result: traceBytes([buffer]) });
    let bytes = 0;
    for (const [stepId] of this.#slotsOf(runId)) bytes += await this.#change(runId, stepId, drop, fence);
    return { bytes_deleted: bytes };
  }

  async #changeFenced<Result>(
    runId: string,
    stepId: string,
    fence: TraceFence,
    change: Change<Result>,
  ): Promise<Result> {
    assertValidFence(fence, stepId);
    return this.#change(runId, stepId, change, fence);
  }

  async #change<Result>(runId: string, stepId: string, change: Change<Result>, fence?: TraceFence): Promise<Result> {
    const slots = this.#slotsByRun.get(runId) ?? new Map<string, Slot>();
    const slot = slots.get(stepId) ?? { buffer: EMPTY_TRACE_BUFFER, users: 0 };
    this.#slotsByRun.set(runId, slots.set(stepId, slot));
    slot.users += 1;
    try {
      return await this.#lock.hold(JSON.stringify([runId, stepId]), async () => {
        if (fence) evaluateFence(fence, await this.#readRun(runId), runId, stepId);
        const { buffer, result } = change(slot.buffer);
        slot.buffer = buffer;
        return result;
      });
    } finally {
      slot.users -= 1;
      if (slot.users === 0 && slot.buffer.live.length === 0 && slot.buffer.sealed.length === 0) slots.delete(stepId);
      if (slots.size === 0) this.#slotsByRun.delete(runId);
    }
  }

  #slotsOf(runId: string): [stepId: string, slot: Slot][] {
    return [...(this.#slotsByRun.get(runId) ?? [])];
  }

  async #readRun(runId: string): Promise<RunRecord | null> {
    try {
      return await this.#reader.get(runId);
    } catch (error) {
      if (errorCodeOf(error) === 'STATE_RUN_NOT_FOUND') return null;
      throw error;
    }
  }
}

declareReleaseLine(InMemoryTraceBufferStore);
