import { type WorkflowError, workflowError } from '../engine/workflow-error.js';
import type { PerRunArtifactStore } from './artifact-store.js';
import type { RunFence, TraceFence } from './fence.js';

export interface TraceEntry {
  event: string;
  timestamp?: string;
  data?: Record<string, unknown>;
}

/** The entries of one `append`. */
export interface TraceBatch {
  ts: string;
  entries: TraceEntry[];
  nonce?: string;
}

/** An entry as it is read back, with the time and the nonce of its batch. */
export interface BufferedTraceEntry extends TraceEntry {
  _internalTs: string;
  _nonce?: string;
}

export interface TraceAppendOptions {
  /** Tells the writers of one step apart. Each has its own budget, and all that give none count as one. */
  writerNonce?: string | undefined;
}

/** `buffer_*` and `limit_*` are this writer's; `file_*` cover all writers, in a store that carries nonces. */
export interface TraceAppendResult {
  buffer_count: number;
  buffer_bytes: number;
  limit_count: number;
  limit_bytes: number;
  final_limit_entries: number;
  final_limit_bytes: number;
  file_count?: number;
  file_bytes?: number;
  file_limit_count?: number;
  file_limit_bytes?: number;
}

export type TraceSealResult = { sealed: true } | { sealed: false; reason: 'absent' | 'capped' };

export interface SealedTraceArtifact {
  step_id: string;
  /** Counts from 0 for each step. */
  seq: number;
  lines: TraceBatch[];
}

export type TraceCapability = 'seal' | 'writer_nonce_carriage';

/** Holds the trace entries of running steps, under a key of run and step. */
export interface TraceBufferStore extends PerRunArtifactStore {
  readonly traceCapabilities?: ReadonlySet<TraceCapability>;
  append(
    runId: string,
    stepId: string,
    entries: TraceEntry[],
    options?: TraceAppendOptions,
  ): Promise<TraceAppendResult>;
  read(runId: string, stepId: string): Promise<BufferedTraceEntry[]>;
  /** Removes live entries only. */
  delete(runId: string, stepId: string): Promise<void>;
  /** Live entries, by step. */
  readAllForRun(runId: string): Promise<Record<string, BufferedTraceEntry[]>>;
  appendFenced?(
    runId: string,
    stepId: string,
    entries: TraceEntry[],
    fence: TraceFence,
    options?: TraceAppendOptions,
  ): Promise<TraceAppendResult>;
  /** Resolves to the number of entries removed. */
  deleteFenced?(runId: string, stepId: string, fence: TraceFence): Promise<number>;
  deleteAllForRunFenced?(runId: string, fence: RunFence): Promise<{ bytes_deleted: number }>;
  /** Moves the live batches into a sealed artifact. */
  sealFenced?(runId: string, stepId: string, fence: TraceFence): Promise<TraceSealResult>;
  listSealedForRun?(runId: string): Promise<SealedTraceArtifact[]>;
}

/** A store has all of these or none. */
export const FENCED_FUNCTIONS = ['appendFenced', 'deleteFenced', 'deleteAllForRunFenced'] as const;
const SEAL_FUNCTIONS = [...FENCED_FUNCTIONS, 'sealFenced', 'listSealedForRun'] as const;

/** Throws `TRACE_CAPABILITY_INCONSISTENT` if the store declares a capability without what it rests on. */
export function validateTraceCapabilities(store: Partial<TraceBufferStore>): void {
  const declared = store.traceCapabilities;
  if (declared?.has('seal')) {
    const missing = SEAL_FUNCTIONS.filter((name) => typeof store[name] !== 'function');
    if (missing.length > 0) throw inconsistent('seal', missing.join(', '));
  } else if (declared?.has('writer_nonce_carriage')) {
    throw inconsistent('writer_nonce_carriage', "the capability 'seal'");
  }
}

function inconsistent(capability: TraceCapability, missing: string): WorkflowError {
  return workflowError(
    'TRACE_CAPABILITY_INCONSISTENT',
    `The store declares the trace capability '${capability}' but lacks ${missing}.`,
    {
      details: { capability },
    },
  );
}
