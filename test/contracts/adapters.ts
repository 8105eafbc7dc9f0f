import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import {
  createFenceRunSource,
  defaultSettlementFixture,
  FailedAttemptStore,
  fenceTestRun,
  InMemoryStore,
  InMemoryTraceBufferStore,
} from '../../src/index.js';

const scratch = mkdtempSync(join(tmpdir(), 'realm-replay-contracts-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

export function fidelityAdapter(store = new InMemoryStore()) {
  return { store, definition: defaultSettlementFixture.minimalDefinition(['work']), stepName: 'work' };
}

export function settlementAdapter(store = new InMemoryStore()) {
  return {
    store,
    storeName: 'Mine',
    settlementFixture: defaultSettlementFixture,
    async seedLegacyTerminal(id) {
      const { sealed_by, ...run } = fenceTestRun(id, { terminal: true, updated_at: new Date().toISOString() });
      store.runs.set(id, run);
      return structuredClone(run);
    },
  };
}

export function artifactAdapter(Store = FailedAttemptStore) {
  const dir = mkdtempSync(join(scratch, 'attempts-'));
  const file = join(dir, 'seeded.attempts.jsonl');
  const reseed = () => writeFileSync(file, '{"step":"work"}\n');
  reseed();
  return {
    store: new Store(dir),
    runIdWithArtifact: 'seeded',
    runIdAbsent: 'absent',
    reseed,
    injectFailure() {
      rmSync(file);
      mkdirSync(file);
    },
  };
}

export function fencedAdapter(build = (reader) => new InMemoryTraceBufferStore(reader)) {
  const { reader, control, park } = createFenceRunSource();
  const store = build(reader);
  let keys = 0;
  return {
    store,
    fenceRuns: control,
    fenceRunPark: park,
    fenceForm: 'injected-reader',
    makeKey: () => ({ runId: `run-${++keys}`, stepId: 'work' }),
    async bytesOracle(runId, stepId, nonce) {
      const own = (await store.read(runId, stepId)).filter(({ _nonce }) => _nonce === nonce);
      const text = own.map(({ _nonce, _internalTs, ...entry }) => JSON.stringify(entry)).join('');
      return { count: own.length, bytes: new TextEncoder().encode(text).length };
    },
  };
}

/** The messages of the cases that fail, with a new adapter for each. */
export async function failuresOf(makeCases, law) {
  const failures = [];
  for (const [index, listed] of makeCases().entries()) {
    if (law && listed.law !== law) continue;
    await makeCases()
      [index].run()
      .catch((error) => failures.push(error.message));
  }
  return failures;
}
