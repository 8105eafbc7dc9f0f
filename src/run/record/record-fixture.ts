import { setImmediate as nextTurn } from 'node:timers/promises';
import { Secrets } from '../../cassette/secrets/secrets.js';
import type { FixtureReport } from '../../report/model.js';
import { displayPath } from '../../support/paths.js';
import { messageOf, UserError } from '../../support/user-error.js';
import { reportHead } from '../fixture-report.js';
import { storedForms } from '../flow.js';
import { recordCommand } from '../next-command.js';
import type { RecordHost } from './host.js';
import { Journal, journalFile } from './journal.js';
import type { RecordingSession } from './live-pass.js';
import { lockTarget } from './lock.js';
import { Models } from './models.js';
import { modelFlags, reusesSteps } from './options.js';
import type { Plan } from './plan.js';
import { adviceFor, prove } from './prove.js';
import type { LiveRun } from './run-live.js';
import { runToEnd } from './run-to-end.js';
import { type Outcome, saveProof } from './save-proof.js';
import { UsageLog } from './usage-log.js';
import { WriteGuard } from './write-guard.js';

/** Records one fixture: runs it live, proves it offline, and writes both files or neither. It throws only if it cannot start. */
export async function recordFixture(plan: Plan, host: RecordHost): Promise<FixtureReport> {
  const { flow, target, options } = plan;
  const unlock = lockTarget(flow, target);
  const session = openSession(plan, host);
  const { secrets, journal, models, usage, forms } = session;
  let hasStarted = false;
  const start = (): void => {
    if (!hasStarted)
      journal.add(forms.portable({ params: plan.params, answers: plan.newAnswers, model: models.label }));
    hasStarted = true;
  };
  host.progress?.fixtureStarted(flow.definition.id, target.name);
  if (plan.draft && reusesSteps(options)) {
    const file = displayPath(journalFile(flow, target));
    host.progress?.warn(
      `This goes on from a recording that was not saved, with its inputs. To drop it, delete ${file}.`,
    );
  }
  let outcome: Outcome;
  try {
    if (plan.model && plan.modelSteps.length > 0 && !reusesSteps(options)) await models.start();
    const live = await runToEnd(session, start);
    journal.add({ ended: true });
    await models.close();
    outcome = refuseEnding(plan, live) ?? (await proveAndSave(session, live));
  } catch (error) {
    const message = secrets.cleanToShow(messageOf(error));
    if (!hasStarted) throw new UserError(message);
    outcome = notSaved(plan, message);
  } finally {
    await models.close();
    unlock();
  }
  host.progress?.runEnded(usage.all);
  if (outcome.status !== 'failed') journal.remove();
  return secrets.cleanToShow({ ...reportHead(flow.definition.id, target.name, target.files.fixture), ...outcome });
}

function openSession(plan: Plan, host: RecordHost): RecordingSession {
  const { flow, target, draft, options } = plan;
  const secrets = new Secrets(flow.config);
  secrets.learnEnvironment(plan.dotenv);
  for (const [name, value] of Object.entries(plan.secretValues)) secrets.addNamed(name, value);
  secrets.learnValue(plan.params, 'params');
  for (const [step, answer] of plan.answers) secrets.learnValue([answer], step);
  // A recording that starts anew still remembers the writes of one that was cut short.
  const writes = [...(draft?.writes ?? [])].flatMap(([step, write]) => [
    ...(draft?.lines.filter((line) => 'entries' in line && line.step === step) ?? []),
    { ...write, step },
  ]);
  const journal = new Journal(flow, target, secrets, reusesSteps(options) ? (draft?.lines ?? []) : writes);
  return {
    plan,
    host,
    secrets,
    forms: storedForms(flow, (value) => secrets.cleanValue(value)),
    journal,
    writes: new WriteGuard(plan, host, journal),
    models: new Models(plan, host, secrets),
    usage: new UsageLog(host.progress),
    ruledOut: new Set(),
  };
}

function refuseEnding(plan: Plan, { run, stalled }: LiveRun): Outcome | undefined {
  if (stalled !== undefined) return notSaved(plan, stalled);
  const { expect } = plan.options;
  const allowed = expect === undefined ? ['completed', plan.target.existing?.fixture.expected.final_state] : [expect];
  if (allowed.includes(run.run_phase)) return undefined;
  const reason =
    run.run_phase === 'completed'
      ? ''
      : ` ${run.terminal_reason ?? run.aborted_at?.abort_message ?? `Step '${run.aborted_at?.step_id}' aborted it.`}`;
  const advice = `If that is the ending to test, add --expect ${run.run_phase} to the next command.`;
  return notSaved(plan, `The run ended '${run.run_phase}', not '${expect ?? 'completed'}'.${reason}\n${advice}`);
}

async function proveAndSave(session: RecordingSession, live: LiveRun): Promise<Outcome> {
  const { plan } = session;
  const proof = await prove(session, live);
  // A promise that the code let fail unheeded is reported on the next turn, and would fail every replay.
  await nextTurn();
  session.host.signal?.throwIfAborted();
  const { differences } = proof;
  if (differences.length === 0) return saveProof(session, proof);
  const problem = `The offline replay differs from the live run, so it could never pass.\n${adviceFor(plan.flow, differences)}`;
  return { ...notSaved(plan, problem), differences };
}

function notSaved({ flow, target, options, choices }: Plan, problem: string): Outcome {
  const flags = [
    ...(options.from === undefined ? ['--changed'] : ['--from', options.from]),
    ...[...choices].flatMap(([step, choice]) => ['--gate', `${step}=${choice}`]),
    ...(options.expect === undefined ? [] : ['--expect', options.expect]),
    ...(options.schemaRetries === undefined ? [] : ['--schema-retries', `${options.schemaRetries}`]),
    ...(options.llmTimeout === undefined ? [] : ['--llm-timeout', `${options.llmTimeout}`]),
    ...(options.reuseWrites ? ['--reuse-writes'] : []),
    ...modelFlags(options),
  ];
  return {
    status: 'failed',
    error: `${problem}\nNothing was saved. The steps that finished are kept, and the next command goes on from them.`,
    differences: [],
    next: recordCommand(flow, target.name, ...flags),
  };
}
