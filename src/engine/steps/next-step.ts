import { describeSchemaErrors } from '../check-params.js';
import { findEligibleSteps } from '../eligibility.js';
import { notRegistered } from '../registry-worker.js';
import type { RunHandle } from '../run-handle.js';
import { type PreparedStep, prepareStep, refuseInput, refuseStart } from './prepare.js';

/** An eligible step that cannot run. */
export interface StuckStep {
  prepared: PreparedStep;
  /** Only the handler or adapter is lacking. Any other obstacle refuses the step before its claim. */
  missingCode: boolean;
  /** A sentence that names the step, the check and the reason. */
  line: string;
}

/** The first eligible step of a kind that can run, or else all the eligible ones, none of which can. */
export function nextStep(handle: RunHandle, kind: 'auto' | 'agent'): { ready?: PreparedStep; stuck: StuckStep[] } {
  const stuck: StuckStep[] = [];
  for (const name of findEligibleSteps(handle.definition, handle.run)) {
    if (handle.definition.steps[name]?.execution !== kind) continue;
    const prepared = prepareStep(handle, name);
    const obstacle = obstacleOf(handle, prepared);
    if (!obstacle) return { ready: prepared, stuck: [] };
    stuck.push({ prepared, ...obstacle });
  }
  return { stuck };
}

function obstacleOf(handle: RunHandle, prepared: PreparedStep): Omit<StuckStep, 'prepared'> | undefined {
  const { name, step, requirement } = prepared;
  const refusal = refuseStart(prepared) ?? (step.execution === 'auto' ? refuseInput(prepared) : undefined);
  if (refusal) {
    const { check, error, schemaErrors } = refusal;
    const why = schemaErrors ? `${error.message}: ${describeSchemaErrors(schemaErrors)}` : error.message;
    return { missingCode: false, line: sentence(`'${name}' cannot run (${check}): ${why}`) };
  }
  if (!requirement || handle.setting.worker.canPerform(name)) return undefined;
  const { message } = notRegistered(handle.definition, step, requirement);
  return { missingCode: true, line: sentence(`'${name}' cannot run here (capability): ${message}`) };
}

function sentence(text: string): string {
  return text.endsWith('.') ? text : `${text}.`;
}
