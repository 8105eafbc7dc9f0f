import { COMPLETED_REASON } from '../../engine/run-phase.js';
import type { Attributed, PendingGate, RunRecord, SealedBy } from '../../engine/run-record.js';
import type { RunStore } from '../../engine/run-store.js';
import type {
  AppliedSettlement,
  OpenGateDelta,
  RefusedSettlement,
  ReleaseStepDelta,
  SettlementDelta,
  SettlementRefusalReason,
  SettleStepDelta,
} from '../../engine/settlement/delta.js';
import { present } from '../../support/present.js';
import { own } from '../../support/values.js';
import type { WorkflowDefinition } from '../../workflow/definition.js';
import { expectFields, expectRejection, expectSame, violation } from '../expect.js';
import { sampleEvidence } from '../samples.js';
import { gateOn, lease, mark } from './deltas.js';

export type Outcome = SettleStepDelta['outcome'];

/** What a write answered, and what the store then held. */
export type Applied = AppliedSettlement & { stored: RunRecord };

/** The fields that end a run as completed, and those that open it again. */
export const ENDED: Partial<RunRecord> = {
  terminal_state: true,
  terminal_reason: COMPLETED_REASON,
  sealed_by: { arm: 'complete' },
};
export const REOPENED: Partial<RunRecord> = { terminal_state: false, terminal_reason: undefined, sealed_by: undefined };

/** One run in the store. Every write and every refusal is checked against a fresh read. */
export class RunUnderTest {
  readonly id: string;
  definition: WorkflowDefinition;
  readonly #store: Required<RunStore>;
  readonly #tokens = new Map<string, string | undefined>();

  constructor(store: Required<RunStore>, id: string, definition: WorkflowDefinition) {
    this.#store = store;
    this.id = id;
    this.definition = definition;
  }

  get(): Promise<RunRecord> {
    return this.#store.get(this.id);
  }

  async expectStored(expected: Partial<RunRecord>): Promise<void> {
    expectFields('the stored run', await this.get(), expected);
  }

  /** Writes fields through `update`. One given as `undefined` is removed. */
  async edit(fields: Partial<RunRecord>): Promise<RunRecord> {
    return this.#store.update(present({ ...(await this.get()), ...structuredClone(fields) }) as RunRecord);
  }

  async refuseEdit(fields: Partial<RunRecord>, code: string): Promise<void> {
    await this.expectUnchangedBy(() => expectRejection('the update', this.edit(fields), code));
  }

  async stamp(seal: SealedBy, versionOffset = 0) {
    return this.#store.stampSeal(this.id, structuredClone(seal), (await this.get()).version + versionOffset);
  }

  async claim(step: string, claimant?: Attributed): Promise<void> {
    const claimed = await this.#store.claimStep(this.id, step, this.definition, claimant);
    this.#tokens.set(step, own(claimed.claims, step)?.token);
  }

  token(step: string): string | undefined {
    return this.#tokens.get(step);
  }

  settling(step: string, outcome: Outcome = 'complete', fields: Partial<SettleStepDelta> = {}): SettleStepDelta {
    const failureMessage = outcome === 'fail' ? 'it broke' : undefined;
    const abort = outcome === 'abort' ? { stepId: step, abortMessage: 'stop here' } : undefined;
    const evidence = [sampleEvidence(step, { error: failureMessage })];
    const optional = present({ claimToken: this.token(step), failureMessage, abort, ...fields });
    return { kind: 'settle_step', step, outcome, evidence, ...optional };
  }

  opening(step: string, gate?: Partial<PendingGate>): OpenGateDelta {
    const evidence = [sampleEvidence(step)];
    return { kind: 'open_gate', step, pendingGate: gateOn(step, gate), evidence, claimToken: this.token(step) };
  }

  releasing(step: string, claimToken = this.token(step)): ReleaseStepDelta {
    return { kind: 'release_step', step, claimToken };
  }

  /** Claims the step and settles it. */
  async finish(step: string, outcome?: Outcome, fields?: Partial<SettleStepDelta>): Promise<Applied> {
    if (!this.#tokens.has(step)) await this.claim(step);
    return this.apply(this.settling(step, outcome, fields));
  }

  /** Claims the step and opens its gate, whose id is `gate-<step>`. */
  async openGate(step: string, gate?: Partial<PendingGate>): Promise<Applied> {
    if (!this.#tokens.has(step)) await this.claim(step);
    return this.apply(this.opening(step, gate));
  }

  /** Leases the finalizer and marks it. */
  async drain(finalizer: string, result?: 'completed' | 'failed'): Promise<Applied> {
    await this.apply(lease(finalizer));
    return this.apply(mark(finalizer, result));
  }

  send(delta: SettlementDelta, now?: Date) {
    return this.#store.settleStep(this.id, delta, this.definition, now && { now });
  }

  /** The delta must apply, in exactly one write. */
  async apply(delta: SettlementDelta, now?: Date): Promise<Applied> {
    const { version } = await this.get();
    const result = await this.send(delta, now);
    if (!result.applied) throw violation(`${delta.kind} to apply`, `the store refused it with '${result.reason}'`);
    const stored = await this.get();
    expectSame(`the number of writes for one ${delta.kind}`, stored.version - version, 1);
    return { ...result, stored };
  }

  /** The delta must be refused, with these fields in the answer, and nothing may be written. */
  async refuse(
    delta: SettlementDelta,
    reason: SettlementRefusalReason,
    { now, ...fields }: Partial<RefusedSettlement> & { now?: Date } = {},
  ): Promise<void> {
    await this.expectUnchangedBy(async () => {
      const result = await this.send(delta, now);
      if (result.applied) throw violation(`${delta.kind} to be refused with '${reason}'`, 'the store applied it');
      expectFields(`the refusal of ${delta.kind}`, result, { reason, ...fields });
    });
  }

  async expectUnchangedBy(refusedCall: () => Promise<unknown>): Promise<void> {
    const before = structuredClone(await this.get());
    await refusedCall();
    expectSame('the stored run after a refusal', await this.get(), before);
  }
}
