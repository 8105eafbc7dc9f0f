import {
  FENCED_FUNCTIONS,
  type TraceBufferStore,
  type TraceCapability,
  validateTraceCapabilities,
} from '../../stores/trace-buffer-store.js';
import { messageOf } from '../../support/user-error.js';
import { expectFields, expectRejection, expectSame, expectThat, violation } from '../expect.js';
import { storeReleaseLineLaw } from '../release-line-law.js';
import { type FencedRule, REFUSING } from './bench.js';

const INCONSISTENT: { name: string; declares: TraceCapability; lacks?: keyof TraceBufferStore }[] = [
  { name: "'seal' without sealFenced", declares: 'seal', lacks: 'sealFenced' },
  { name: "'writer_nonce_carriage' without 'seal'", declares: 'writer_nonce_carriage' },
];

export const STRUCTURE_RULES: FencedRule[] = [
  {
    law: 'STRUCTURAL',
    name: 'the store has all three fenced functions or none',
    check({ store }) {
      const present = FENCED_FUNCTIONS.filter((name) => typeof store[name] === 'function');
      expectThat([0, 3].includes(present.length), `all of ${FENCED_FUNCTIONS.join(', ')}, or none`, present);
    },
  },
  {
    law: 'STRUCTURAL',
    name: 'the declared capabilities stay the same while the store is used',
    async check(bench) {
      const declared = () => [...(bench.store.traceCapabilities ?? [])].sort();
      const before = declared();
      await bench.read(await bench.seededKey());
      expectSame('traceCapabilities after an append and a read', declared(), before);
    },
  },
  {
    law: 'STRUCTURAL',
    name: 'each declared capability has the functions that it rests on',
    check({ store }) {
      try {
        validateTraceCapabilities(store);
      } catch (error) {
        throw violation('consistent capabilities', `the validator said "${messageOf(error)}"`, error);
      }
    },
  },
  ...INCONSISTENT.map(
    ({ name, declares, lacks }): FencedRule => ({
      law: 'STRUCTURAL',
      name: `the store would be refused if it declared ${name}`,
      async check({ store }) {
        const validate = async () => validateTraceCapabilities(variantOf(store, new Set([declares]), lacks));
        const error = await expectRejection('the validator', validate(), 'TRACE_CAPABILITY_INCONSISTENT');
        expectFields('the error', error, { details: { capability: declares } });
      },
    }),
  ),
  {
    law: 'STRUCTURAL',
    name: 'the store would be accepted without sealFenced if it declared nothing',
    check: ({ store }) => validateTraceCapabilities(variantOf(store, undefined, 'sealFenced')),
  },
  {
    law: 'STORE_RELEASE_LINE_TRUE',
    name: 'the store’s declared release line is the line of its own refusal (a fence that refuses)',
    needs: ['fenced'],
    async check(bench) {
      const key = await bench.seededKey();
      await bench.setRun(key);
      await storeReleaseLineLaw(bench.store, () => bench.call('appendFenced', key, REFUSING));
    },
  },
];

function variantOf(store: TraceBufferStore, declared: Set<TraceCapability> | undefined, lacks?: string) {
  return Object.create(store, { traceCapabilities: { value: declared }, ...(lacks && { [lacks]: {} }) });
}
