import { demand } from '../define/checks.js';
import type { EffectContext } from '../define/port.js';
import type { CallEnding } from './call-log.js';

export type ScriptedStep<Output> = CallEnding<Output>;

export interface ScriptedEffect<Input, Output> {
  /** Answers each call with the next step, whatever its input. */
  handler(input: Input, context?: EffectContext): Promise<Output>;
  remaining(): number;
  reset(): void;
}

/** An effect handler that follows a script, and rejects once the script has run out. */
export function createScriptedEffect<Input = unknown, Output = unknown>(
  steps: readonly ScriptedStep<Output>[],
): ScriptedEffect<Input, Output> {
  demand(Array.isArray(steps), 'A script', 'a list of steps', steps);
  const script: ScriptedStep<Output>[] = [...steps];
  for (const [index, step] of script.entries()) {
    const known = step?.status === 'returned' || step?.status === 'threw';
    demand(known, `steps[${index}]`, "{ status: 'returned', output } or { status: 'threw', error }", step);
  }
  let used = 0;
  return {
    async handler() {
      const step = script[used];
      if (!step) throw new Error(`The scripted effect has no step left: all ${script.length} are used.`);
      used += 1;
      if (step.status === 'threw') throw step.error;
      return step.output;
    },
    remaining: () => script.length - used,
    reset() {
      used = 0;
    },
  };
}
