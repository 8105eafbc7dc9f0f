import type { TraceBufferStore } from '../../stores/trace-buffer-store.js';
import type { ContractAdapter, ContractCase } from '../contract-case.js';
import type { FenceRunControl, FenceRunPark } from './run-source.js';

export const FENCED_TRACE_BUFFER_LAWS = [
  'STRUCTURAL',
  'FENCE_REFUSES',
  'FENCE_DATA',
  'CS_OCCUPANCY',
  'PER_KEY_INDEPENDENCE',
  'NO_SILENT_LOSS',
  'CARRIAGE_ROUND_TRIP',
  'SEAL',
  'SEAL_BUDGET',
  'PER_WRITER_BUDGET',
  'VERBATIM',
  'STORE_RELEASE_LINE_TRUE',
] as const;

export type FencedTraceBufferLaw = (typeof FENCED_TRACE_BUFFER_LAWS)[number];
export type FencedTraceBufferContractCase = ContractCase<FencedTraceBufferLaw>;

export interface TraceKey {
  runId: string;
  stepId: string;
}

type Awaitable<T> = T | Promise<T>;
type RawBytes = Uint8Array | string | undefined;

export interface FencedTraceBufferContractAdapter extends ContractAdapter<TraceBufferStore> {
  fenceRuns: FenceRunControl;
  /** A key with a new run on each call. */
  makeKey(): TraceKey;
  /** Whether the store reads runs through a reader that it is given, or inside its own transaction. */
  fenceForm: 'injected-reader' | 'in-transaction';
  /** Required with `injected-reader`. */
  fenceRunPark?: FenceRunPark;
  /** Describes the store's locking to whoever reads the adapter. No case depends on it. */
  lockProfile?: unknown;
  /** One writer's usage of a key, worked out without the store's own arithmetic. */
  bytesOracle?(runId: string, stepId: string, nonce: string | undefined): Awaitable<{ count: number; bytes: number }>;
  /** What the store wrote, as it lies on its medium. */
  rawWalAccess?: {
    readLiveRaw(runId: string, stepId: string): Awaitable<RawBytes>;
    readSealedRaw(runId: string, stepId: string, seq: number): Awaitable<RawBytes>;
  };
}
