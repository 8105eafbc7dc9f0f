import { present } from '../../support/present.js';
import type { FinalizerTrigger, WorkflowDefinition } from '../../workflow/definition.js';
import { isDone, propagateSkips } from '../eligibility.js';
import { executionsOf } from '../evidence.js';
import { defaultedSteps } from '../resources.js';
import { COMPLETED_REASON, phaseOfArm } from '../run-phase.js';
import type { RunRecord, SealArm } from '../run-record.js';
import { stepGroups } from '../step-groups.js';
import { isListed } from './changes.js';

interface Ending {
  arm: SealArm;
  step: string;
  reason?: string;
}

/** Propagates skips, then ends the run if nothing is left to do. */
export function endIfDone(definition: WorkflowDefinition, settled: RunRecord, ending: Ending): RunRecord {
  const run = propagateSkips(definition, settled);
  return isDone(definition, run) ? seal(definition, run, ending) : run;
}

/** Propagates skips, then ends the run whatever is left. */
export function endNow(definition: WorkflowDefinition, settled: RunRecord, ending: Ending): RunRecord {
  return seal(definition, propagateSkips(definition, settled), ending);
}

/** The `terminal_reason` of a run whose last step failed. */
export function failureReason(run: RunRecord, step: string, message: string | undefined): string {
  const messageOf = (name: string): string =>
    (name === step ? message : undefined) ?? executionsOf(run.evidence, name).at(-1)?.error ?? 'unknown error';
  if (run.failed_steps.length === 1) return `Step '${step}' failed: ${messageOf(step)}`;
  const failures = run.failed_steps.toSorted().map((name) => `${name} ("${messageOf(name)}")`);
  return `${failures.length} steps failed: ${failures.join(', ')}.`;
}

/** The finalizers that have yet to run, in order. */
export function pendingFinalizers(run: RunRecord): string[] {
  return Object.entries(run.finalizer_ledger ?? {})
    .filter(([, entry]) => entry.status === 'pending')
    .sort(([, one], [, other]) => one.rank - other.rank)
    .map(([name]) => name);
}

function seal(definition: WorkflowDefinition, open: RunRecord, { arm, step, reason }: Ending): RunRecord {
  const { terminal_reason: _stale, ...run } = open;
  const completed = phaseOfArm(arm) === 'completed';
  const defaulted = completed ? defaultedSteps(run) : [];
  return {
    ...run,
    terminal_state: true,
    sealed_by: { arm, step },
    ...present({
      terminal_reason: completed ? COMPLETED_REASON : reason,
      defaulted_steps: defaulted.length > 0 ? defaulted : undefined,
      finalizer_ledger: mintLedger(run, selectFinalizers(definition, run, triggersOf(run, arm))),
    }),
  };
}

function triggersOf(run: RunRecord, arm: SealArm): FinalizerTrigger[] {
  const phase = phaseOfArm(arm);
  if (phase !== 'completed') return [phase === 'failed' ? 'fail' : 'abort'];
  return run.failed_steps.length > 0 ? ['complete', 'completed_with_failed_steps'] : ['complete'];
}

function selectFinalizers(definition: WorkflowDefinition, run: RunRecord, triggers: FinalizerTrigger[]): string[] {
  const unrun = stepGroups(definition).finalizers.filter(
    ([name]) => !isListed(run, name, 'complete') && !isListed(run, name, 'fail'),
  );
  const firingOn = (wanted: (FinalizerTrigger | undefined)[]): string[] =>
    unrun.filter(([, step]) => [step.on_outcome].flat().some((on) => wanted.includes(on))).map(([name]) => name);
  return [...new Set([...firingOn(triggers), ...firingOn(['always'])])];
}

function mintLedger(run: RunRecord, selected: string[]): RunRecord['finalizer_ledger'] {
  const ledger = new Map(Object.entries(run.finalizer_ledger ?? {}));
  for (const [rank, name] of selected.entries()) {
    const status = ledger.get(name)?.status;
    if (status !== 'completed' && status !== 'failed') ledger.set(name, { status: 'pending', rank });
  }
  return ledger.size > 0 ? Object.fromEntries(ledger) : undefined;
}
