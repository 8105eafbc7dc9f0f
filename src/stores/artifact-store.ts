import { type WorkflowError, workflowError } from '../engine/workflow-error.js';
import { errorCodeOf } from '../support/error-code.js';
import { messageOf } from '../support/user-error.js';

/** Anything that keeps data for a run beside its record. A store defines "bytes", but both functions must agree. */
export interface PerRunArtifactStore {
  /** A run that owns nothing is a success, with 0. */
  deleteAllForRun(runId: string): Promise<{ bytes_deleted: number }>;
  statAllForRun(runId: string): Promise<{ bytes: number }>;
}

export interface ArtifactDeletion {
  runId: string;
  /** The store's name. */
  store: string;
  /** The artifacts that were removed despite the failures. */
  deleted?: string[];
  failures: { artifact: string; error: unknown }[];
}

/** The error with which `deleteAllForRun` reports artifacts that it could not reach. */
export function artifactDeleteFailed({ runId, store, deleted = [], failures }: ArtifactDeletion): WorkflowError {
  const described = failures.map(({ artifact, error }) => ({
    artifact,
    code: errorCodeOf(error) ?? 'UNKNOWN',
    message: messageOf(error),
  }));
  const causes = described.map(({ artifact, message }) => `${artifact} (${message})`).join(', ');
  return workflowError(
    'ENGINE_ARTIFACT_DELETE_FAILED',
    `${store} could not delete what it holds for run ${runId}: ${causes}`,
    {
      details: { runId, store, deleted, failures: described },
    },
  );
}
