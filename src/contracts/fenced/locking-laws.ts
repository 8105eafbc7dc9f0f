import { isDeepStrictEqual } from 'node:util';
import { FENCED_FUNCTIONS } from '../../stores/trace-buffer-store.js';
import { expectSame, expectThat, show } from '../expect.js';
import { AFTER, BATCH, type FencedRule, PASSING, SEED, unlessBusy } from './bench.js';

export const LOCKING_RULES: FencedRule[] = [
  ...FENCED_FUNCTIONS.map(
    (fenced): FencedRule => ({
      law: 'CS_OCCUPANCY',
      name: `read, delete and deleteAllForRun wait while ${fenced} holds the key, and then find all or nothing`,
      needs: ['fenced', 'park'],
      async check(bench) {
        const key = await bench.seededKey();
        const rivals = await bench.whileHeld(fenced, key, PASSING, async () => {
          const calls = {
            read: bench.read(key),
            delete: bench.store.delete(key.runId, key.stepId),
            deleteAllForRun: bench.store.deleteAllForRun(key.runId),
          };
          await bench.expectWaiting(calls);
          return calls;
        });
        const seen = await unlessBusy(rivals.read);
        await unlessBusy(rivals.delete);
        await unlessBusy(rivals.deleteAllForRun);
        const whole = AFTER[fenced].live;
        for (const events of [seen ?? [], await bench.read(key)]) {
          expectThat(events.length === 0 || isDeepStrictEqual(events, whole), `${show(whole)} or no events`, events);
        }
      },
    }),
  ),
  {
    law: 'CS_OCCUPANCY',
    name: 'a read that waits behind an append sees every entry of it',
    needs: ['fenced', 'park'],
    async check(bench) {
      const key = await bench.seededKey();
      const { read } = await bench.whileHeld('appendFenced', key, PASSING, async () => {
        const calls = { read: bench.read(key) };
        await bench.expectWaiting(calls);
        return calls;
      });
      const seen = (await unlessBusy(read)) ?? (await bench.read(key));
      expectSame('the events that the waiting read saw', seen, AFTER.appendFenced.live);
    },
  },
  {
    law: 'PER_KEY_INDEPENDENCE',
    name: 'another run can append and read while a key is held',
    needs: ['fenced', 'park'],
    async check(bench) {
      await bench.whileHeld('appendFenced', await bench.seededKey(), PASSING, async () => {
        const other = await bench.seededKey();
        await bench.call('appendFenced', other, PASSING);
        expectSame("the other run's events", await bench.read(other), [...SEED, ...BATCH]);
      });
    },
  },
  {
    law: 'NO_SILENT_LOSS',
    name: 'a read and then a delete, begun during an append, collect the whole batch and leave nothing',
    needs: ['fenced', 'park'],
    async check(bench) {
      const key = bench.adapter.makeKey();
      async function collect(): Promise<string[]> {
        const events = await bench.read(key);
        await bench.store.delete(key.runId, key.stepId);
        return events;
      }
      const { read } = await bench.whileHeld('appendFenced', key, PASSING, async () => {
        const calls = { read: collect() };
        await bench.expectWaiting(calls);
        return calls;
      });
      expectSame('the events collected', (await unlessBusy(read)) ?? (await collect()), BATCH);
      expectSame('the events left behind', await bench.read(key), []);
    },
  },
];
