// For each law: the one thing that its store does wrong, what the failure must say, and the functions to replace.
import { setImmediate } from 'node:timers/promises';
import { assertValidFence, evaluateFence, InMemoryTraceBufferStore } from '../../../src/index.js';
import { KeyLock } from '../../../src/stores/key-lock.js';

/** A correct store with some functions replaced. `fault` gets the correct store, and a way to check a fence. */
export function traceStoreWith(fault, reader) {
  const correct = new InMemoryTraceBufferStore(reader);
  async function checkFence(runId, stepId, fence) {
    assertValidFence(fence, stepId);
    evaluateFence(fence, await reader.get(runId).catch(() => null), runId, stepId);
  }
  const replaced = fault(correct, checkFence);
  return new Proxy(correct, {
    get(target, name) {
      if (name in replaced) return replaced[name];
      return typeof target[name] === 'function' ? target[name].bind(target) : target[name];
    },
  });
}

export const TRACE_FAULTS = {
  STRUCTURAL: ["declares 'seal' without sealFenced", "'seal' but lacks sealFenced", () => ({ sealFenced: undefined })],
  FENCE_REFUSES: [
    'skips the fence when there is nothing to sweep',
    'reject with STATE_RUN_BUSY, but it resolved',
    (store) => ({
      deleteAllForRunFenced: async (runId, fence) =>
        (await store.statAllForRun(runId)).bytes === 0
          ? { bytes_deleted: 0 }
          : store.deleteAllForRunFenced(runId, fence),
    }),
  ],
  FENCE_DATA: [
    'checks the fence before it locks',
    'read to wait for the held key',
    (store, checkFence) => ({
      async appendFenced(runId, stepId, entries, fence, options) {
        await checkFence(runId, stepId, fence);
        return store.append(runId, stepId, entries, options);
      },
    }),
  ],
  CS_OCCUPANCY: [
    'reads without the lock',
    'read to wait for the held key',
    (store) => ({ read: async (runId, stepId) => (await store.readAllForRun(runId))[stepId] ?? [] }),
  ],
  PER_KEY_INDEPENDENCE: [
    'has one lock for all keys',
    'append did not return',
    (store) => {
      const lock = new KeyLock();
      const locked = (name) => [name, (...args) => lock.hold('all', () => store[name](...args))];
      return Object.fromEntries(['append', 'appendFenced'].map(locked));
    },
  ],
  NO_SILENT_LOSS: [
    'unlocks before it writes',
    'the events collected',
    (store) => ({
      async appendFenced(runId, stepId, entries, fence, options) {
        await store.appendFenced(runId, stepId, [], fence);
        await setImmediate();
        return store.append(runId, stepId, entries, options);
      },
    }),
  ],
  CARRIAGE_ROUND_TRIP: [
    'makes up a nonce',
    'no _nonce key',
    (store) => ({
      append: (runId, stepId, entries, options) =>
        store.append(runId, stepId, entries, { writerNonce: '', ...options }),
    }),
  ],
  SEAL: [
    'copies without clearing',
    "live[0] in the key's events after the seal",
    (store) => ({
      async sealFenced(runId, stepId, fence) {
        const entries = await store.read(runId, stepId);
        const result = await store.sealFenced(runId, stepId, fence);
        if (result.sealed) await store.append(runId, stepId, entries);
        return result;
      },
    }),
  ],
  SEAL_BUDGET: [
    'evicts the oldest artifact',
    'sealed in the seal past the limit to be false',
    (store) => ({
      async sealFenced(runId, stepId, fence) {
        const result = await store.sealFenced(runId, stepId, fence);
        if (result.reason !== 'capped') return result;
        const [, ...newer] = await store.listSealedForRun(runId);
        const kept = [
          ...newer.map(({ lines }) => lines.flatMap(({ entries }) => entries)),
          await store.read(runId, stepId),
        ];
        await store.deleteAllForRun(runId);
        for (const entries of kept) {
          await store.append(runId, stepId, entries);
          await store.sealFenced(runId, stepId, fence);
        }
        return { sealed: true };
      },
    }),
  ],
  PER_WRITER_BUDGET: [
    'gives all writers one budget',
    'append to resolve, but it rejected with BUFFER_FULL',
    (store) => ({ append: (runId, stepId, entries) => store.append(runId, stepId, entries) }),
  ],
  VERBATIM: [
    'drops repeated entries from an artifact',
    '[1][1] in the sealed batches',
    (store) => ({
      async listSealedForRun(runId) {
        const artifacts = await store.listSealedForRun(runId);
        for (const batch of artifacts.flatMap(({ lines }) => lines)) {
          batch.entries = [...new Map(batch.entries.map((entry) => [entry.event, entry])).values()];
        }
        return artifacts;
      },
    }),
  ],
  STORE_RELEASE_LINE_TRUE: [
    'wraps a refusal in a plain Error',
    'which has no release line',
    (store) => ({
      appendFenced: (...args) =>
        store
          .appendFenced(...args)
          .catch(({ message, code }) => Promise.reject(Object.assign(new Error(message), { code }))),
    }),
  ],
};
