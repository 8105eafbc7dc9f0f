import { type JsonObject, own } from '../support/values.js';
import type { RunRecord } from './run-record.js';

/** What conditions, templates and handlers read: each step's latest output, and `$settlement`. Outputs are shared. */
export function resourcesOf(run: RunRecord): JsonObject {
  const resources: Record<string, JsonObject> = Object.create(null);
  for (const { step_id: step, kind, output_summary: output } of run.evidence) {
    resources[step] = kind === 'gate_response' ? { ...resources[step], ...output } : output;
  }
  // Few conditions read `$settlement`, and it costs more to build than all the rest.
  let settlements: JsonObject | undefined;
  return Object.defineProperty(resources, '$settlement', {
    enumerable: true,
    get: () => (settlements ??= settlementsOf(run)),
  });
}

export function defaultedSteps(run: RunRecord): string[] {
  const entries = run.evidence.filter((entry) => entry.diagnostics?.settled_by_default);
  return [...new Set(entries.map((entry) => entry.step_id))];
}

function settlementsOf(run: RunRecord): JsonObject {
  const defaulted = new Set(defaultedSteps(run));
  const describe = (failed: boolean) => (step: string) => [
    step,
    {
      settled_by_default: defaulted.has(step),
      validation_rejections: own(run.validation_rejections, step) ?? 0,
      failed,
    },
  ];
  return Object.fromEntries([...run.completed_steps.map(describe(false)), ...run.failed_steps.map(describe(true))]);
}
