import type { WorkflowDefinition } from '../../workflow/definition.js';
import { deriveRunPhase, isTerminal } from '../run-phase.js';
import type { RunRecord } from '../run-record.js';
import { systemRuntime } from '../runtime.js';
import { workflowError } from '../workflow-error.js';
import type { SettlementContext, Transition } from './changes.js';
import type { DecidedGuard, SettlementDelta, SettlementOptions, SettlementResult } from './delta.js';
import { pendingFinalizers } from './ending.js';
import { leaseFinalizer, markFinalizer } from './finalizers.js';
import { expireGate, openGate, settleGate } from './gates.js';
import { decideNextGuard, settleGuard, writeGuard } from './guards.js';
import { releaseStep, settleStep } from './steps.js';

const CASCADING: SettlementDelta['kind'][] = ['settle_step', 'settle_gate', 'expire_gate', 'settle_guard'];

/** The record that a delta leads to, or the reason it is refused. Changes none of its arguments, and writes nothing. */
export function applySettlement(
  run: RunRecord,
  delta: SettlementDelta,
  definition: WorkflowDefinition,
  options: SettlementOptions = {},
): SettlementResult {
  const context = { definition, now: options.now ?? systemRuntime.now(), storeKeepsClaims: options.storeKeepsClaims };
  const result = transition(run, delta, context);
  if ('reason' in result) return { applied: false, ...result, run };

  const cascades = options.cascadeGuards && CASCADING.includes(delta.kind);
  const { run: next, guards } = cascades ? cascadeGuards(result.run, context) : { run: result.run, guards: [] };
  return {
    applied: true,
    ...result,
    run: { ...next, run_phase: deriveRunPhase(next) },
    transitioned: isTerminal(next) && !isTerminal(run),
    pendingFinalizers: pendingFinalizers(next),
    ...(guards.length > 0 && { guards }),
  };
}

function transition(run: RunRecord, delta: SettlementDelta, context: SettlementContext): Transition {
  switch (delta.kind) {
    case 'settle_step':
      return settleStep(run, delta, context);
    case 'release_step':
      return releaseStep(run, delta, context);
    case 'open_gate':
      return openGate(run, delta, context);
    case 'settle_gate':
      return settleGate(run, delta, context);
    case 'expire_gate':
      return expireGate(run, delta, context);
    case 'settle_guard':
      return settleGuard(run, delta, context);
    case 'lease_finalizer':
      return leaseFinalizer(run, delta, context);
    case 'mark_finalizer':
      return markFinalizer(run, delta);
    default:
      throw workflowError('ENGINE_INTERNAL', `Unknown kind of settlement: '${(delta as SettlementDelta).kind}'`);
  }
}

function cascadeGuards(
  settled: RunRecord,
  { definition, now }: SettlementContext,
): { run: RunRecord; guards: DecidedGuard[] } {
  const guards: DecidedGuard[] = [];
  let run = settled;
  for (;;) {
    const delta = decideNextGuard(definition, run, now);
    if (!delta) return { run, guards };
    run = writeGuard(run, delta, definition);
    guards.push({ step: delta.step, outcome: delta.outcome });
  }
}
