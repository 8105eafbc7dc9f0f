import type { ClaimProof, RunRecord } from '../../engine/run-record.js';
import type { GateClaim } from '../../engine/settlement/delta.js';
import { expectFields, expectSame } from '../expect.js';
import { CLAIMANT } from '../samples.js';
import { onRun, type SettlementNeed, type SettlementRule } from './bench.js';
import { answer, DUE, EXPIRES_TO_DEFAULT, HOLDS } from './deltas.js';
import { approve, letExpire } from './gate-moves.js';
import type { RunUnderTest } from './run-under-test.js';

const LAW = 'GATE_PROOF_NEVER_GATES_THE_ANSWER';

interface Relation {
  name: string;
  verdict: ClaimProof;
  token(run: RunUnderTest): string | undefined;
  /** Put in place of the run's claims once the gate is open. */
  claims?: RunRecord['claims'];
  need?: SettlementNeed;
}

const RELATIONS: Relation[] = [
  { name: 'the right token', verdict: { proof: 'matched' }, token: (run) => run.token('a') },
  { name: 'no token', verdict: { proof: 'absent' }, token: () => undefined },
  { name: 'a wrong token', verdict: { proof: 'mismatch' }, token: () => 'another' },
  { name: 'an empty token', verdict: { proof: 'mismatch' }, token: () => '' },
  {
    name: 'a token for a step with no claim',
    verdict: { proof: 'unverifiable', cause: 'no_claim' },
    token: () => 'any',
    claims: {},
  },
  {
    name: 'a token for a claim that has none',
    verdict: { proof: 'unverifiable', cause: 'claim_has_no_token' },
    token: () => 'any',
    claims: { a: { deadline: null } },
  },
  {
    name: 'a token in a store that keeps no claims',
    verdict: { proof: 'unverifiable', cause: 'store_keeps_no_claims' },
    token: () => 'any',
    // Such a store promises nothing, and may still have kept this one.
    claims: {},
    need: 'no claims',
  },
];

export const PROOF_RULES: SettlementRule[] = [
  ...RELATIONS.map(relationRule),
  onRun(LAW, 'a token sent after the gate was answered is spent, and changes nothing', {}, async (run) => {
    await approve(run);
    const gateClaim: GateClaim = { proof: 'spent', cause: 'answered' };
    await run.refuse(answer('a', 'approve', { claimToken: 'any' }), 'already_settled', { gateClaim });
  }),
  onRun(LAW, 'a token sent after the gate expired is spent, and changes nothing', {}, async (run) => {
    await letExpire(run);
    const gateClaim: GateClaim = { proof: 'spent', cause: 'expired' };
    await run.refuse(answer('a', 'reject', { claimToken: 'any' }), 'already_settled', { gateClaim });
  }),
  onRun(LAW, 'an answer that comes too late still gets its verdict', { needs: ['claims'] }, async (run) => {
    await run.openGate('a', EXPIRES_TO_DEFAULT);
    const gateClaim = await gateClaimFor(run, { proof: 'mismatch' });
    await run.refuse(answer('a', 'approve', { claimToken: 'another' }), 'gate_expired_pending', {
      gateClaim,
      now: DUE,
    });
  }),
  onRun(
    LAW,
    'the verdict survives a guard that is settled in the same write',
    { needs: ['claims'], guards: { g: { unless: HOLDS, after: 'a' } } },
    async (run) => {
      await run.openGate('a');
      const gateClaim = await gateClaimFor(run, { proof: 'matched' });
      const result = await run.apply(answer('a', 'approve', { claimToken: run.token('a') }));
      expectFields('the result', result, { gateClaim, guards: [{ step: 'g', outcome: 'pass' }] });
    },
  ),
];

function relationRule({ name, verdict, token, claims, need = 'claims' }: Relation): SettlementRule {
  const sentence = `an answer with ${name} is judged '${verdict.proof}', and otherwise stores what one with none does`;
  return onRun(LAW, sentence, { needs: [need] }, async (run, bench) => {
    const twin = await bench.start({});
    for (const each of [run, twin]) {
      await each.claim('a', CLAIMANT);
      await each.openGate('a');
      if (claims) await each.edit({ claims });
    }
    const expected = await gateClaimFor(run, verdict);
    const { gateClaim, stored } = await run.apply(answer('a', 'approve', { claimToken: token(run) }));
    expectSame('gateClaim', gateClaim, expected);
    expectFields("the answer's entry", stored.evidence.at(-1), { claim_proof: verdict });
    const tokenless = await twin.apply(answer('a'));
    expectSame("the run, compared with a tokenless twin's,", comparable(stored), comparable(tokenless.stored));
  });
}

/** The verdict with the claim's holder and time, and never its token. */
async function gateClaimFor(run: RunUnderTest, verdict: ClaimProof): Promise<GateClaim> {
  const claim = (await run.get()).claims?.a;
  return claim ? { ...verdict, claim: { holder: claim.holder, since: claim.since } } : verdict;
}

function comparable({ id, version, created_at, updated_at, evidence, ...rest }: RunRecord): object {
  return { ...rest, evidence: evidence.map(({ claim_proof, ...entry }) => entry) };
}
