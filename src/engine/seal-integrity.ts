import { compareValues } from '../support/compare-values.js';
import { COMPLETED_REASON, isTerminal, phaseOfArm } from './run-phase.js';
import type { EndPhase, RunRecord, SealedBy } from './run-record.js';
import { workflowError } from './workflow-error.js';

/** Throws if writing `next` over `stored` would lose or falsify the record of how the run ended. */
export function assertSealIntegrity(stored: RunRecord, next: RunRecord): void {
  const fault = sealFault(stored, next);
  if (!fault) return;
  const [code, problem] = fault;
  throw workflowError(code, `Run '${stored.id}' ${problem}.`, { details: { runId: stored.id } });
}

function sealFault(stored: RunRecord, next: RunRecord): [code: string, problem: string] | undefined {
  const seal = next.sealed_by;
  if (!seal) {
    if (!isTerminal(next)) return undefined;
    if (!isTerminal(stored)) return ['STATE_SEAL_UNSTAMPED', 'cannot end without sealed_by'];
    return stored.sealed_by && ['STATE_SEAL_ERASED', 'cannot lose sealed_by while it stays ended'];
  }
  if (isTerminal(stored) && !isTerminal(next)) return ['STATE_SEAL_ORPHANED', 'cannot reopen and keep sealed_by'];

  const phase = phaseOfArm(seal.arm);
  if (!phase) return ['STATE_SEAL_UNKNOWN_ARM', `cannot be sealed with the unknown arm '${seal.arm}'`];

  const rewrite = rewriteProblem(stored, seal);
  if (rewrite) return ['STATE_SEAL_REWRITTEN', rewrite];

  const implied = seal.adjudicated ? phase : (phaseOfReason(next.terminal_reason ?? '') ?? phase);
  if (implied === phase) return undefined;
  return ['STATE_SEAL_INCOHERENT', `cannot have the arm '${seal.arm}' when its terminal_reason says it ${implied}`];
}

function rewriteProblem(stored: RunRecord, seal: SealedBy): string | undefined {
  const before = stored.sealed_by;
  const ruling = seal.adjudicated;
  if (ruling && !before && !isTerminal(stored)) return 'cannot be adjudicated before it has ended';
  if (ruling && compareValues(before?.adjudicated, ruling).length > 0) {
    const arm = before?.arm ?? null;
    return ruling.previous_arm === arm ? undefined : `has the arm ${arm}, but the ruling says ${ruling.previous_arm}`;
  }
  if (before?.adjudicated && !ruling) return 'cannot lose the ruling on its seal';
  if (before && before.arm !== seal.arm) return `cannot go from '${before.arm}' to '${seal.arm}' without a new ruling`;
  return undefined;
}

function phaseOfReason(reason: string): EndPhase | undefined {
  if (reason === COMPLETED_REASON) return 'completed';
  if (/^(?:(?:Step|Guard step) '[^']*'|\d+ steps) failed: /.test(reason)) return 'failed';
  if (/^(?:Handler '[^']*' aborted the run|Gate '[^']*' expired and the run aborted)/.test(reason)) return 'aborted';
  return undefined;
}
