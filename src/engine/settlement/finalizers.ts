import { own } from '../../support/values.js';
import { isTerminal } from '../run-phase.js';
import type { FinalizerLedgerEntry, RunRecord } from '../run-record.js';
import { secondsAfter } from '../runtime.js';
import { addEvidence, addToList, type SettlementContext, sameToken, type Transition } from './changes.js';
import type { LeaseFinalizerDelta, MarkFinalizerDelta } from './delta.js';

const LONGEST_LEASE_SECONDS = 300;

export function leaseFinalizer(run: RunRecord, delta: LeaseFinalizerDelta, { now }: SettlementContext): Transition {
  if (!isTerminal(run)) return { reason: 'run_not_terminal' };
  const entry = own(run.finalizer_ledger, delta.finalizer);
  if (!entry) return { reason: 'not_eligible' };
  if (entry.status !== 'pending') return { reason: 'ledger_not_pending' };

  const leased = entry.lease_deadline !== undefined && now.getTime() < Date.parse(entry.lease_deadline);
  if (leased && sameToken(entry.lease_token, delta.leaseToken)) return { reason: 'already_leased' };
  const others = Object.values(run.finalizer_ledger ?? {});
  if (others.some(({ status, rank }) => status === 'pending' && rank < entry.rank)) return { reason: 'rank_blocked' };
  if (leased) return { reason: 'lease_held' };

  const lease_deadline = secondsAfter(now, Math.min(delta.leaseSeconds, LONGEST_LEASE_SECONDS));
  return { run: withEntry(run, delta.finalizer, { ...entry, lease_token: delta.leaseToken, lease_deadline }) };
}

export function markFinalizer(run: RunRecord, delta: MarkFinalizerDelta): Transition {
  const { finalizer, result } = delta;
  const entry = own(run.finalizer_ledger, finalizer);
  if (!entry) return { reason: 'not_eligible' };
  const ownLease = sameToken(entry.lease_token, delta.leaseToken);
  if (entry.status !== 'pending') {
    return { reason: ownLease && entry.status === result ? 'already_marked' : 'ledger_not_pending' };
  }
  if (!ownLease) return { reason: 'lease_lost' };
  if (!isTerminal(run)) return { reason: 'run_not_terminal' };

  const marked = addEvidence(withEntry(run, finalizer, { ...entry, status: result }), [delta.evidence]);
  return { run: addToList(marked, finalizer, result === 'completed' ? 'complete' : 'fail') };
}

function withEntry(run: RunRecord, finalizer: string, entry: FinalizerLedgerEntry): RunRecord {
  return { ...run, finalizer_ledger: { ...run.finalizer_ledger, [finalizer]: entry } };
}
