import { present } from '../../support/present.js';
import { messageOf } from '../../support/user-error.js';
import { own } from '../../support/values.js';
import { evaluateGuard, evaluateWhen } from '../../workflow/conditions.js';
import type { WorkflowDefinition } from '../../workflow/definition.js';
import { findEligibleGuards } from '../eligibility.js';
import { buildEvidence, type EvidenceFacts } from '../evidence.js';
import { resourcesOf } from '../resources.js';
import { isTerminal } from '../run-phase.js';
import type { RunRecord } from '../run-record.js';
import {
  addEvidence,
  addSkip,
  addToList,
  isListed,
  missingPayload,
  type Refusal,
  type SettlementContext,
  type Transition,
} from './changes.js';
import type { SettleGuardDelta } from './delta.js';
import { endIfDone, endNow } from './ending.js';

const STORED_AS = { pass: 'complete', resolution_error: 'fail', abort: 'skip' } as const;

export function settleGuard(stored: RunRecord, delta: SettleGuardDelta, context: SettlementContext): Transition {
  return refuseGuard(stored, delta) ?? { run: writeGuard(stored, delta, context.definition) };
}

export function writeGuard(stored: RunRecord, delta: SettleGuardDelta, definition: WorkflowDefinition): RunRecord {
  const { step, outcome, abort, resolutionError: error } = delta;
  const run = addToList(addEvidence(stored, [delta.evidence]), step, STORED_AS[outcome]);
  if (outcome === 'pass') return endIfDone(definition, run, { arm: 'guard_pass_complete', step });
  if (outcome === 'abort') {
    if (!abort) throw missingPayload(step, outcome, 'abort');
    const aborted = { ...addSkip(run, step, { kind: 'guard_abort' }), aborted_at: { step_id: step, ...abort } };
    return endNow(definition, aborted, { arm: 'guard_abort', step });
  }
  if (!error) throw missingPayload(step, outcome, 'resolutionError');
  const reason = `Guard step '${step}' failed: ${error.cause ?? `unresolvable path '${error.unresolvable_path}'`}`;
  return endNow(definition, run, { arm: 'guard_resolution_error', step, reason });
}

/** Evaluates the first eligible guard, if there is one. Never throws. */
export function decideNextGuard(
  definition: WorkflowDefinition,
  run: RunRecord,
  now: Date,
): SettleGuardDelta | undefined {
  const [step] = findEligibleGuards(definition, run);
  if (step === undefined) return undefined;
  const { output, error, ...decision } = decide(definition, run, step);
  const evidence = buildEvidence({ step, startedAt: now, completedAt: now, input: {}, output, error });
  return { kind: 'settle_guard', step, evidence, ...decision };
}

type Decision = Pick<SettleGuardDelta, 'outcome' | 'abort' | 'resolutionError'> &
  Pick<EvidenceFacts, 'output' | 'error'>;

function decide(definition: WorkflowDefinition, run: RunRecord, name: string): Decision {
  const step = own(definition.steps, name);
  const resources = resourcesOf(run);
  let key = 'when';
  try {
    if (step?.when !== undefined) evaluateWhen(step.when, { params: run.params, resources });
    key = 'abort_unless';
    const { conditions, unresolved } = evaluateGuard(step?.abort_unless ?? [], resources);
    if (unresolved) return unresolvable(unresolved);
    if (conditions.every(({ passed }) => passed)) return { outcome: 'pass', output: { conditions, aborted: false } };
    const message = present({ abort_message: step?.abort_message });
    return {
      outcome: 'abort',
      abort: { conditions, ...message },
      output: { conditions, aborted: true, ...message },
      error: step?.abort_message ?? `Guard step '${name}' aborted the run.`,
    };
  } catch (thrown) {
    const cause = `its '${key}' could not be evaluated: ${messageOf(thrown)}`;
    return {
      outcome: 'resolution_error',
      resolutionError: { condition: key, unresolvable_path: key, cause },
      output: { error: cause },
      error: `Guard resolution error: ${cause}`,
    };
  }
}

function unresolvable({ condition, path }: { condition: string; path: string }): Decision {
  return {
    outcome: 'resolution_error',
    resolutionError: { condition, unresolvable_path: path },
    output: { error: `Unresolvable path: ${path}` },
    error: `Guard resolution error: unresolvable path '${path}' (condition: ${condition})`,
  };
}

function refuseGuard(run: RunRecord, { step, outcome }: SettleGuardDelta): Refusal | undefined {
  if (isListed(run, step, STORED_AS[outcome])) {
    const otherSkip = outcome === 'abort' && own(run.skip_details, step)?.kind !== 'guard_abort';
    return otherSkip
      ? { reason: 'settled_outcome_divergence', persisted: 'skip-non-abort' }
      : { reason: 'already_settled' };
  }
  const persisted = Object.values(STORED_AS).find((list) => isListed(run, step, list));
  if (persisted) return { reason: 'settled_outcome_divergence', persisted };
  if (isTerminal(run)) return { reason: 'run_terminal' };
  return run.pending_gate && outcome !== 'pass' ? { reason: 'gate_open_wait' } : undefined;
}
