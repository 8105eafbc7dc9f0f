// For each law: the one thing that its store does wrong, what the failure must say, and that store's class.
import { RELEASE_LINE_KEY } from '../../../src/engine/release-mark.js';
import { FailedAttemptStore } from '../../../src/index.js';

/** Passes the promise of each delete through `change`. */
function deleting(change) {
  return class extends FailedAttemptStore {
    deleted = new Set();

    async deleteAllForRun(runId) {
      const repeated = this.deleted.has(runId);
      this.deleted.add(runId);
      return change(super.deleteAllForRun(runId), repeated);
    }
  };
}

const systemError = (code) => Promise.reject(Object.assign(new Error('unlink failed'), { code }));

export const ARTIFACT_FAULTS = {
  L1_ABSENCE_RESOLVES: [
    'lets ENOENT out',
    'deleteAllForRun to resolve, but it rejected with ENOENT',
    deleting(async (call, repeated) => ((await call).bytes_deleted === 0 && !repeated ? systemError('ENOENT') : call)),
  ],
  L2_IDEMPOTENT: [
    'trips over its own stale index',
    'rejected with ESTALE',
    deleting((call, repeated) => call.then((result) => (repeated ? systemError('ESTALE') : result))),
  ],
  L3_FAILURE_REJECTS: [
    'swallows every error',
    'to reject, but it resolved to { bytes_deleted: 0 }',
    deleting((call) => call.catch(() => ({ bytes_deleted: 0 }))),
  ],
  L4_TYPED_REJECTION: [
    'throws the raw error',
    'a WorkflowError, but the store threw EISDIR',
    deleting((call) => call.catch(() => systemError('EISDIR'))),
  ],
  L5_REPORT_SHAPE: [
    'always reports 0',
    'above 0, but the store gave 0',
    class extends deleting((call) => call.then(() => ({ bytes_deleted: 0 }))) {
      statAllForRun = async () => ({ bytes: 0 });
    },
  ],
  L6_PREVIEW_EQUALS_RECEIPT: [
    'deletes a kind of file that its stat misses',
    'bytes_deleted in the delete that follows the stat',
    deleting((call) => call.then(({ bytes_deleted }) => ({ bytes_deleted: bytes_deleted && bytes_deleted + 100 }))),
  ],
  STORE_RELEASE_LINE_TRUE: [
    "throws another copy's error",
    'one of 0.0.1, from another copy',
    deleting((call) =>
      call.catch((error) => {
        throw Object.defineProperty(error, RELEASE_LINE_KEY, { value: { generation: '0.0.1' } });
      }),
    ),
  ],
};
