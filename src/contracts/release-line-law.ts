import { randomUUID } from 'node:crypto';
import { releaseLineOf } from '../engine/release-line.js';
import type { RunStore } from '../engine/run-store.js';
import type { Rule } from './contract-case.js';
import { expectRejection, showError, violation } from './expect.js';

/**
 * Rejects unless the release line that the store declares is the line of its errors.
 * `provokeRefusal` must make the store throw one of its own.
 */
export async function storeReleaseLineLaw(store: object, provokeRefusal: () => unknown): Promise<void> {
  const declared = releaseLineOf(store);
  if (!declared) {
    throw violation('the store to declare a release line', 'it has none: pass its class to declareReleaseLine');
  }
  const error = await expectRejection('the call that provokes a refusal', Promise.resolve().then(provokeRefusal));
  const thrown = releaseLineOf(error);
  const expected = `a WorkflowError of the store's release line, ${declared.generation}`;
  if (!thrown) throw violation(expected, `the store threw ${showError(error)}, which has no release line`, error);
  if (thrown.generation !== declared.generation) {
    throw violation(expected, `the store threw one of ${thrown.generation}, from another copy of the engine`, error);
  }
}

export const RUN_STORE_RELEASE_LINE_RULE: Rule<'STORE_RELEASE_LINE_TRUE', { store: RunStore }> = {
  law: 'STORE_RELEASE_LINE_TRUE',
  name: 'the store’s declared release line is the line of its own refusal (a run that does not exist)',
  check: ({ store }) => storeReleaseLineLaw(store, () => store.get(randomUUID())),
};
