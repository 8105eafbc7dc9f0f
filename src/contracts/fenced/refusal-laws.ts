import { FsIoError } from '../../stores/fs-io-error.js';
import { expectRejection, expectSame, showError, violation } from '../expect.js';
import { AFTER, BATCH, type FencedFunction, type FencedRule, PASSING, REFUSING, SEED, UNTOUCHED } from './bench.js';

const REFUSED_CALLS: { name: string; fenced: FencedFunction; keys: number }[] = [
  { name: 'a refused append', fenced: 'appendFenced', keys: 1 },
  { name: 'a refused delete', fenced: 'deleteFenced', keys: 1 },
  { name: 'a refused sweep of two keys', fenced: 'deleteAllForRunFenced', keys: 2 },
  { name: 'a refused sweep of a run with no keys', fenced: 'deleteAllForRunFenced', keys: 0 },
];

export const REFUSAL_RULES: FencedRule[] = [
  ...REFUSED_CALLS.map(
    ({ name, fenced, keys }): FencedRule => ({
      law: 'FENCE_REFUSES',
      name: `${name} throws STATE_RUN_BUSY and changes nothing`,
      needs: ['fenced'],
      async check(bench) {
        const key = bench.adapter.makeKey();
        const seeded = [key, { ...key, stepId: `${key.stepId}-sibling` }].slice(0, keys);
        for (const each of seeded) await bench.seededKey(each);
        await bench.expectRefusedUnderLiveRun(fenced, key);
        for (const each of seeded) await bench.expectContents('after the refusal', each, UNTOUCHED);
      },
    }),
  ),
  {
    law: 'FENCE_REFUSES',
    name: 'a fence that held once is checked again on the next call',
    needs: ['fenced'],
    async check(bench) {
      const key = await bench.seededKey();
      await bench.call('appendFenced', key, REFUSING);
      await bench.setRun(key);
      await expectRejection('the second append', bench.call('appendFenced', key, REFUSING), 'STATE_RUN_BUSY');
      await bench.expectContents('after one append and one refusal', key, AFTER.appendFenced);
    },
  },
  {
    law: 'FENCE_REFUSES',
    name: 'an error in reading the run comes back unwrapped, and nothing changes',
    needs: ['fenced', 'park'],
    async check(bench) {
      const key = await bench.seededKey();
      for (const fenced of bench.fencedFunctions) {
        const cause = Object.assign(new Error('permission denied'), { code: 'EACCES' });
        const injected = new FsIoError(`runs/${key.runId}.json`, cause);
        bench.park.failNextRead(key.runId, injected);
        const error = await expectRejection(`${fenced} with an unreadable run`, bench.call(fenced, key, PASSING));
        if (error !== injected) {
          throw violation(`${fenced} to pass on the reader's own error`, `it threw a new one, ${showError(error)}`);
        }
        await bench.expectContents(`after ${fenced} failed`, key, UNTOUCHED);
      }
    },
  },
  {
    law: 'FENCE_REFUSES',
    name: 'deleteFenced returns the exact number of entries that it removed',
    needs: ['fenced'],
    async check(bench) {
      const key = await bench.seededKey();
      await bench.call('appendFenced', key, PASSING);
      const total = SEED.length + BATCH.length;
      expectSame('the count for two batches', await bench.call('deleteFenced', key, PASSING), total);
      expectSame('the count for an empty key', await bench.call('deleteFenced', key, PASSING), 0);
    },
  },
];
