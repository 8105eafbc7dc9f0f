import { BUFFER_BACKSTOP_COUNT, BUFFER_LIMIT_COUNT } from '../../stores/trace-buffer.js';
import type { TraceAppendResult } from '../../stores/trace-buffer-store.js';
import { expectFields, expectRejection, expectSame, expectThat } from '../expect.js';
import type { TraceKey } from './adapter.js';
import { BATCH, entriesNamed, type FencedBench, type FencedRule, PASSING } from './bench.js';

/** Two writers of this many fit under the key's limit, and three do not. */
const OVER_A_THIRD = Math.floor(BUFFER_BACKSTOP_COUNT / 3) + 10;

export const WRITER_RULES: FencedRule[] = [
  {
    law: 'CARRIAGE_ROUND_TRIP',
    name: "a writer's nonce comes back as _nonce, and an entry written without one has no such key",
    needs: ['writer_nonce_carriage'],
    async check({ store, adapter }) {
      const { runId, stepId } = adapter.makeKey();
      await store.append(runId, stepId, [{ event: 'plain' }], { writerNonce: 'writer-a' });
      await store.appendFenced(runId, stepId, [{ event: 'fenced' }], PASSING, { writerNonce: 'writer-b' });
      await store.append(runId, stepId, [{ event: 'bare' }]);
      const [plain, fenced, bare] = await store.read(runId, stepId);
      expectFields('the entry from append', plain, { event: 'plain', _nonce: 'writer-a' });
      expectFields('the entry from appendFenced', fenced, { event: 'fenced', _nonce: 'writer-b' });
      expectThat(bare !== undefined && !('_nonce' in bare), 'the bare entry to have no _nonce key', bare);
      await store.sealFenced(runId, stepId, PASSING);
      const nonces = (await store.listSealedForRun(runId))[0]?.lines.map(({ nonce }) => nonce);
      expectSame('the nonces of the sealed batches', nonces, ['writer-a', 'writer-b', undefined]);
    },
  },
  {
    law: 'PER_WRITER_BUDGET',
    name: `two writers of ${BUFFER_LIMIT_COUNT - 1} entries both fit, and each is held to its own limit`,
    needs: ['writer_nonce_carriage'],
    async check(bench) {
      const key = bench.adapter.makeKey();
      const count = BUFFER_LIMIT_COUNT - 1;
      await write(bench, key, 'writer-a', count);
      const second = await write(bench, key, 'writer-b', count);
      expectFields("the second writer's result", second, { buffer_count: count, file_count: 2 * count });
      await expectFull(write(bench, key, 'writer-a', 2), 'writer');
      const fenced = bench.store.appendFenced(key.runId, key.stepId, entriesNamed(BATCH), PASSING, {
        writerNonce: 'writer-a',
      });
      await expectFull(fenced, 'writer');
    },
  },
  {
    law: 'PER_WRITER_BUDGET',
    name: `the third writer of ${OVER_A_THIRD} entries gets BUFFER_FULL for the whole key, and writes nothing`,
    needs: ['writer_nonce_carriage'],
    async check(bench) {
      const key = bench.adapter.makeKey();
      await write(bench, key, 'writer-a', OVER_A_THIRD);
      await write(bench, key, 'writer-b', OVER_A_THIRD);
      await expectFull(write(bench, key, 'writer-c', OVER_A_THIRD), 'file');
      expectSame('the number of entries after the refusal', (await bench.read(key)).length, 2 * OVER_A_THIRD);
    },
  },
  {
    law: 'PER_WRITER_BUDGET',
    name: "each writer's reported count and bytes match the adapter's own measure",
    needs: ['writer_nonce_carriage', 'bytesOracle'],
    async check(bench) {
      const key = bench.adapter.makeKey();
      for (const [index, nonce] of ['writer-a', undefined, 'writer-a'].entries()) {
        const result = await write(bench, key, nonce, index + 2);
        const usage = await bench.adapter.bytesOracle?.(key.runId, key.stepId, nonce);
        expectFields(`append ${index + 1}`, result, { buffer_count: usage?.count, buffer_bytes: usage?.bytes });
      }
    },
  },
];

function write(
  { store }: FencedBench,
  { runId, stepId }: TraceKey,
  writerNonce: string | undefined,
  count: number,
): Promise<TraceAppendResult> {
  // The accent makes bytes differ from characters.
  const entries = Array.from({ length: count }, (_, index) => ({ event: `entrée-${index}` }));
  return store.append(runId, stepId, entries, writerNonce === undefined ? undefined : { writerNonce });
}

async function expectFull(append: Promise<unknown>, scope: 'writer' | 'file'): Promise<void> {
  const error = await expectRejection('the append past the limit', append, 'BUFFER_FULL');
  expectFields("the error's details", (error as { details?: unknown }).details, { scope, binding_dimension: 'count' });
}
