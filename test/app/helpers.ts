import { command, createApplication, feature, port } from 'realm-replay/app';
import { z } from 'zod';

/** An application with the one command `f.op`, which takes and gives anything unless `definition` says otherwise. */
export function appOf(definition, options = {}) {
  const op = command({ input: z.unknown(), output: z.unknown(), execute: () => 'done', ...definition });
  const f = feature('f', { operations: { op } });
  const app = createApplication({ features: [f], ...options });
  const run = (input = undefined, more = {}) => app.dispatch('f.op', { input, ...more });
  return { app, operation: f.operations.op, run };
}

/** As `appOf`, where the command passes its input to the effect `p.go`, under the alias `go`. */
export function appWithEffect(handler, { effect = {}, ...definition } = {}, options = {}) {
  const P = port('p', { go: port.external({ input: z.unknown(), output: z.unknown(), ...effect }) });
  return appOf(
    { effects: { go: P.go }, execute: ({ effects, input }) => effects.go(input), ...definition },
    { adapters: [P.adapter({ go: handler })], ...options },
  );
}

export function thrower(error) {
  return () => {
    throw error;
  };
}

export function deferred() {
  const parts = {};
  const promise = new Promise((resolve, reject) => Object.assign(parts, { resolve, reject }));
  return { promise, ...parts };
}

export function caught(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error('Nothing was thrown.');
}

export const nextTurn = () => new Promise(setImmediate);
