// For each law: the one thing that its store does wrong, what the failure must say, and that store.
import { setImmediate } from 'node:timers/promises';
import { applyClaim } from '../../../src/index.js';
import { dropping, replacing, storing } from './mistakes.js';
import { omit } from './run-store.js';

export const FIDELITY_FAULTS = {
  FIDELITY_HONESTY: ['declares a field that it drops', 'capability_blocks', dropping('capability_blocks')],
  SEALED_BY_ROUNDTRIP: ['keeps only the arm', 'sealed_by.step', storing('sealed_by', ({ arm }) => ({ arm }))],
  CLAIM_SINGLE_OWNER: [
    'awaits between its check and its write',
    'claims that succeeded to be 1, but the store gave 2',
    replacing('claimStep', async ({ read, write }, id, step, definition, claimant) => {
      const claimed = applyClaim(read(id), step, definition, { token: 'token', now: new Date(), claimant });
      await setImmediate();
      return write(read(id), claimed);
    }),
  ],
  CLAIM_NAMES_HOLDER: [
    'ignores the claimant',
    'holder in the claim',
    replacing('claimStep', ({ claimStep }, id, step, definition) => claimStep(id, step, definition)),
  ],
  EVIDENCE_KEEPS_DRIVER_AND_PROOF: [
    'keeps only the evidence fields that it knows',
    'evidence[0].driven_by',
    storing('evidence', (entries) => entries.map((entry) => omit(entry, 'driven_by', 'claim_proof'))),
  ],
  STORE_RELEASE_LINE_TRUE: [
    'throws a plain Error',
    'which has no release line',
    replacing('get', ({ get }, id) => get(id).catch(({ message }) => Promise.reject(new Error(message)))),
  ],
};
