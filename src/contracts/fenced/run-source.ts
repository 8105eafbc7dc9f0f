import { declareReleaseLine } from '../../engine/release-line.js';
import { COMPLETED_REASON } from '../../engine/run-phase.js';
import type { RunRecord } from '../../engine/run-record.js';
import { runNotFound } from '../../engine/store-rules.js';
import type { RunReader } from '../../stores/in-memory-trace-buffer-store.js';

/** Sets up the runs that a store's fences read. The cases await `put` and `remove`. */
export interface FenceRunControl {
  put(run: RunRecord): void | Promise<void>;
  remove(runId: string): void | Promise<void>;
  /** How often the store has read this run. */
  readCount(runId: string): number;
}

export interface ParkedRead {
  /** Resolves once the store's read is being held. */
  entered: Promise<void>;
  release(): void;
}

export interface FenceRunPark {
  /** Holds the next read of the run. That read gives the run as it was when the read began. */
  parkNextRead(runId: string): ParkedRead;
  failNextRead(runId: string, error: unknown): void;
}

export interface FenceRunSource {
  reader: RunReader;
  control: FenceRunControl;
  park: FenceRunPark;
}

/** A place to keep runs for the fenced contract. Build the store over `reader`. */
export function createFenceRunSource(): FenceRunSource {
  const runs = new Map<string, RunRecord>();
  const readCounts = new Map<string, number>();
  const interruptions = new Map<string, () => Promise<void>>();

  const control: FenceRunControl = {
    put: (run) => void runs.set(run.id, structuredClone(run)),
    remove: (runId) => void runs.delete(runId),
    readCount: (runId) => readCounts.get(runId) ?? 0,
  };

  const reader: RunReader = {
    async get(runId) {
      readCounts.set(runId, control.readCount(runId) + 1);
      const run = structuredClone(runs.get(runId));
      const interrupt = interruptions.get(runId);
      interruptions.delete(runId);
      await interrupt?.();
      if (!run) throw runNotFound(runId);
      return run;
    },
  };
  declareReleaseLine(reader);

  const park: FenceRunPark = {
    parkNextRead(runId) {
      const entered = signal();
      const released = signal();
      interruptions.set(runId, () => {
        entered.give();
        return released.given;
      });
      return { entered: entered.given, release: released.give };
    },
    failNextRead: (runId, error) => void interruptions.set(runId, () => Promise.reject(error)),
  };

  return { reader, control, park };
}

/** An open run at version 1 with no step in any list, or with `terminal: true` a completed one. */
export function fenceTestRun(runId: string, overrides: Partial<RunRecord> & { terminal?: boolean } = {}): RunRecord {
  const { terminal = false, ...fields } = overrides;
  return {
    id: runId,
    workflow_id: 'fenced-tck-workflow',
    workflow_version: 1,
    completed_steps: [],
    in_progress_steps: [],
    failed_steps: [],
    skipped_steps: [],
    run_phase: terminal ? 'completed' : 'running',
    version: 1,
    params: {},
    evidence: [],
    created_at: '2026-01-01T00:00:00.000Z',
    updated_at: '2026-01-01T00:00:00.000Z',
    terminal_state: terminal,
    ...(terminal && { terminal_reason: COMPLETED_REASON, sealed_by: { arm: 'complete' } }),
    ...fields,
  };
}

function signal(): { given: Promise<void>; give(): void } {
  let give = () => {};
  const given = new Promise<void>((resolve) => {
    give = resolve;
  });
  return { given, give };
}
