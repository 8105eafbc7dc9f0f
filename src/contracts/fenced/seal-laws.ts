import { SEALED_ARTIFACTS_LIMIT_PER_STEP } from '../../stores/trace-buffer.js';
import { expectFields, expectSame, expectThat } from '../expect.js';
import { BATCH, EMPTY, entriesNamed, type FencedRule, PASSING, SEED, UNTOUCHED } from './bench.js';

// Out of alphabetical and time order, and with a repeat, so that sorting or merging shows.
const VERBATIM_BATCHES = [
  [
    { event: 'zeta', timestamp: '2026-01-02T00:00:00.000Z', data: { text: 'naïve "quoted"\nline', ok: true } },
    { event: 'alpha', timestamp: '2026-01-01T00:00:00.000Z', data: { count: 0, nothing: null } },
  ],
  [{ event: 'twice' }, { event: 'twice' }],
];

export const SEAL_RULES: FencedRule[] = [
  {
    law: 'SEAL',
    name: "sealing an empty key answers 'absent', and still checks the fence",
    needs: ['seal'],
    async check(bench) {
      const key = bench.adapter.makeKey();
      expectFields('the result', await bench.call('sealFenced', key, PASSING), { sealed: false, reason: 'absent' });
      await bench.expectRefusedUnderLiveRun('sealFenced', key);
      await bench.expectContents('after sealing nothing', key, EMPTY);
    },
  },
  {
    law: 'SEAL',
    name: 'a seal moves the live batches, in order, into one artifact that a delete leaves alone',
    needs: ['seal'],
    async check(bench) {
      const key = await bench.seededKey();
      await bench.call('appendFenced', key, PASSING);
      expectFields('the result', await bench.call('sealFenced', key, PASSING), { sealed: true });
      const moved = { live: [], sealed: [[...SEED, ...BATCH]] };
      await bench.expectContents('after the seal', key, moved);
      expectFields('the artifact', (await bench.store.listSealedForRun(key.runId))[0], { step_id: key.stepId, seq: 0 });
      await bench.store.delete(key.runId, key.stepId);
      await bench.expectContents('after a delete', key, moved);
    },
  },
  {
    law: 'SEAL',
    name: 'a refused seal moves nothing',
    needs: ['seal'],
    async check(bench) {
      const key = await bench.seededKey();
      await bench.expectRefusedUnderLiveRun('sealFenced', key);
      await bench.expectContents('after the refusal', key, UNTOUCHED);
    },
  },
  {
    law: 'SEAL',
    name: 'deleteAllForRun, fenced or not, removes and counts sealed artifacts too',
    needs: ['seal'],
    async check(bench) {
      for (const sweep of ['deleteAllForRun', 'deleteAllForRunFenced'] as const) {
        const key = await bench.seededKey();
        await bench.call('sealFenced', key, PASSING);
        const { bytes } = await bench.store.statAllForRun(key.runId);
        expectFields(`the result of ${sweep}`, await bench.store[sweep](key.runId, PASSING), { bytes_deleted: bytes });
        await bench.expectContents(`after ${sweep}`, key, EMPTY);
      }
    },
  },
  {
    law: 'SEAL_BUDGET',
    name: `after ${SEALED_ARTIFACTS_LIMIT_PER_STEP} seals the next answers 'capped', and no artifact or live entry is lost`,
    needs: ['seal'],
    async check(bench) {
      const key = bench.adapter.makeKey();
      const rounds = Array.from({ length: SEALED_ARTIFACTS_LIMIT_PER_STEP }, (_, seq) => [`round-${seq}`]);
      for (const events of rounds) {
        await bench.store.append(key.runId, key.stepId, entriesNamed(events));
        expectFields(`the seal of ${events}`, await bench.call('sealFenced', key, PASSING), { sealed: true });
      }
      await bench.seededKey(key);
      const result = await bench.call('sealFenced', key, PASSING);
      expectFields('the seal past the limit', result, { sealed: false, reason: 'capped' });
      await bench.expectContents('after the capped seal', key, { live: SEED, sealed: rounds });
      const numbers = (await bench.store.listSealedForRun(key.runId)).map(({ seq }) => seq);
      expectSame("the artifacts' seq, sorted", numbers.sort(), [...rounds.keys()]);
    },
  },
  {
    law: 'VERBATIM',
    name: 'a sealed artifact holds every entry whole, in its batch and in order',
    needs: ['seal'],
    async check({ store, adapter }) {
      const { runId, stepId } = adapter.makeKey();
      for (const batch of VERBATIM_BATCHES) await store.append(runId, stepId, structuredClone(batch));
      const live = await store.read(runId, stepId);
      const written = live.map(({ event, timestamp, data }) => ({ event, timestamp, data }));
      expectSame('the live entries', written, VERBATIM_BATCHES.flat());
      expectSame('the result of readAllForRun', await store.readAllForRun(runId), { [stepId]: live });
      await store.sealFenced(runId, stepId, PASSING);
      const [artifact] = await store.listSealedForRun(runId);
      const batches = artifact?.lines.map(({ entries }) => entries);
      expectSame('the sealed batches', batches, VERBATIM_BATCHES);
    },
  },
  {
    law: 'VERBATIM',
    name: 'the first sealed artifact has exactly the bytes that the live buffer had',
    needs: ['seal', 'rawWalAccess'],
    async check({ store, adapter }) {
      const { runId, stepId } = adapter.makeKey();
      for (const batch of VERBATIM_BATCHES) await store.append(runId, stepId, structuredClone(batch));
      const live = byteText(await adapter.rawWalAccess?.readLiveRaw(runId, stepId));
      expectThat(live !== '', 'readLiveRaw to find the live bytes', live);
      await store.sealFenced(runId, stepId, PASSING);
      expectSame('the sealed bytes', byteText(await adapter.rawWalAccess?.readSealedRaw(runId, stepId, 0)), live);
    },
  },
];

/** One character for each byte, so that no two different byte strings read the same. */
function byteText(raw: Uint8Array | string | undefined): string {
  return Buffer.from(raw ?? '').toString('latin1');
}
