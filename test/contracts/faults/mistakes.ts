// Ways to get one part of a run store wrong. Each gives the options of `runStoreWith`.
import { applySettlement, assertSealIntegrity } from '../../../src/index.js';
import { mapValues } from '../../../src/support/values.js';
import { omit } from './run-store.js';

/** Stores a field in a changed form. */
export const storing = (field, change) => ({
  persist: (run, stored) => (run[field] ? { ...run, [field]: change(run[field], run, stored) } : run),
});
export const dropping = (field) => ({ persist: (run) => omit(run, field) });
export const droppingFromEach = (field, ...keys) =>
  storing(field, (map) => mapValues(map, (entry) => omit(entry, ...keys)));

/** Changes what `applySettlement` is given. */
export const given = (change) => ({
  apply(run, delta, definition, options) {
    const input = { run, delta, definition, options };
    const changed = { ...input, ...change(input) };
    return applySettlement(changed.run, changed.delta, changed.definition, changed.options);
  },
});

/** Changes what `applySettlement` answers. */
export const answering = (change) => ({
  apply: (run, delta, definition, options) => {
    const result = applySettlement(run, delta, definition, options);
    return { ...result, ...change(result, { run, delta, definition }) };
  },
});
export const writing = (change) =>
  answering((result, input) => result.applied && { run: { ...result.run, ...change(result.run, input) } });
export const mistaking = (reason, instead) => answering((result) => result.reason === reason && { reason: instead });

/** Reads each finalizer's `on_outcome` wrongly. */
export const triggering = (change) =>
  given(({ definition, delta, run }) => {
    const misread = (step) =>
      step.on_outcome ? { ...step, on_outcome: change([step.on_outcome].flat(), delta, run) } : step;
    return { definition: { ...definition, steps: mapValues(definition.steps, misread) } };
  });

export const allowing = (code, when = () => true) => ({
  check(stored, next) {
    try {
      assertSealIntegrity(stored, next);
    } catch (error) {
      if (error.code !== code || !when(next)) throw error;
    }
  },
});

export const replacing = (name, replacement) => ({
  wrap: (correct, parts) => ({ [name]: (...args) => replacement({ ...parts, ...correct }, ...args) }),
});
