import { BARE_NODE, CHECKOUT, race, ratioRow, scratchFolder } from '../measure.js';

// All four contracts on the shipped stores, with the adapter and the list of cases built again for each case.
const ALL_CONTRACTS = `
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as realm from 'realm-replay';

const settlementFixture = realm.defaultSettlementFixture;

function fidelity() {
  const definition = settlementFixture.minimalDefinition(['work']);
  return realm.runStoreFidelityContract({ store: new realm.InMemoryStore(), definition, stepName: 'work' });
}

function settlement() {
  const store = new realm.InMemoryStore();
  function seedLegacyTerminal(id) {
    store.runs.set(id, realm.fenceTestRun(id, { terminal: true, sealed_by: undefined }));
    return store.get(id);
  }
  return realm.settlementContract({ store, storeName: 'memory', settlementFixture, seedLegacyTerminal });
}

function artifacts() {
  const file = join(process.env.SCRATCH, 'seeded.attempts.jsonl');
  const clear = () => rmSync(file, { recursive: true, force: true });
  const reseed = () => writeFileSync(file, '{}\\n');
  clear();
  reseed();
  return realm.perRunArtifactStoreContract({
    store: new realm.FailedAttemptStore(process.env.SCRATCH),
    runIdWithArtifact: 'seeded',
    runIdAbsent: 'absent',
    injectFailure() {
      clear();
      mkdirSync(file);
    },
    reseed,
  });
}

function fenced() {
  const { reader, control, park } = realm.createFenceRunSource();
  let keys = 0;
  return realm.fencedTraceBufferContract({
    store: new realm.InMemoryTraceBufferStore(reader),
    fenceRuns: control,
    fenceRunPark: park,
    fenceForm: 'injected-reader',
    makeKey: () => ({ runId: 'run-' + keys++, stepId: 'work' }),
  });
}

let passed = 0;
for (const makeCases of [fidelity, settlement, artifacts, fenced]) {
  for (const index of makeCases().keys()) {
    await makeCases()[index].run();
    passed += 1;
  }
}
if (passed !== 240) throw new Error('Expected 240 cases, but ran ' + passed);
`;

export default async function* contracts() {
  const results = await race({
    'node -e 0': BARE_NODE,
    contracts: { args: ['--input-type=module', '-e', ALL_CONTRACTS], cwd: CHECKOUT, env: { SCRATCH: scratchFolder() } },
  });
  const ratio = results.contracts.ms / results['node -e 0'].ms;
  yield ratioRow('All four store contracts, 240 cases, against `node -e 0`', ratio, { atMost: 15 }, results);
}
