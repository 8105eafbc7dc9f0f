import {
  applyClaim,
  applySettlement,
  assertRunVersion,
  assertSealIntegrity,
  declareReleaseLine,
  deriveRunPhase,
  InMemoryStore,
  runNotFound,
} from '../../../src/index.js';

/**
 * A correct run store, with any of its parts replaced.
 *
 * `apply` stands for `applySettlement`, `check` for `assertSealIntegrity`, and `persist` changes a record on its way
 * to storage. `wrap` gets the correct functions, and returns those to replace.
 */
export function runStoreWith({
  apply = applySettlement,
  check = assertSealIntegrity,
  persist = (run) => run,
  wrap = () => ({}),
  persistsClaims = true,
  declared = true,
} = {}) {
  const base = new InMemoryStore();
  const { runs } = base;

  function read(id) {
    if (!runs.has(id)) throw runNotFound(id);
    return structuredClone(runs.get(id));
  }

  function write(stored, next, updated_at = new Date().toISOString()) {
    check(stored, next);
    const run = { ...next, version: stored.version + 1, updated_at, run_phase: deriveRunPhase(next) };
    runs.set(run.id, persist(structuredClone(run), stored));
    return structuredClone(run);
  }

  const correct = {
    create: (options) => base.create(options),
    list: (workflowId) => base.list(workflowId),
    get: async (id) => read(id),
    async update(record) {
      assertRunVersion(read(record.id), record.version);
      return write(read(record.id), record);
    },
    async claimStep(id, step, definition, claimant) {
      const claimed = applyClaim(read(id), step, definition, { token: crypto.randomUUID(), now: new Date(), claimant });
      return write(read(id), persistsClaims ? claimed : omit(claimed, 'claims'));
    },
    async settleStep(id, delta, definition, { now } = {}) {
      const result = apply(read(id), delta, definition, { now, cascadeGuards: true, storeKeepsClaims: persistsClaims });
      return result.applied ? { ...result, run: write(read(id), result.run) } : result;
    },
    async stampSeal(id, sealed_by, version) {
      const run = read(id);
      assertRunVersion(run, version);
      if (run.sealed_by) return { stamped: false, reason: 'already_stamped', run };
      if (!run.terminal_state) return { stamped: false, reason: 'not_terminal', run };
      return { stamped: true, run: write(run, { ...run, sealed_by }, run.updated_at) };
    },
  };

  const { persistedRunRecordFields } = base;
  const store = { runs, persistsClaims, persistedRunRecordFields, ...correct, ...wrap(correct, { read, write, runs }) };
  if (declared) declareReleaseLine(store);
  return store;
}

export function omit(object, ...keys) {
  return object && Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}
