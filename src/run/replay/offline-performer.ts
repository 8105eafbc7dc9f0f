import type { Player } from '../../cassette/player.js';
import type { AgentQuestion, ServiceCall, StepCall, StepWorker, SubmitAnswer } from '../../engine/driver.js';
import { isMocked } from '../../fixture/compare-fixtures.js';
import type { TestFixture } from '../../fixture/format.js';
import { jsonCopy } from '../../support/json-copy.js';
import { restoreRoot } from '../../support/portable-root.js';
import { own } from '../../support/values.js';
import { noAnswerFor } from '../../testing/agent-dispatcher.js';
import { replyInTurn } from '../../testing/mock-replies.js';
import { noMockFor } from '../../testing/mock-service-recorder.js';
import { adapterOf, type Flow, handlerOf, isAlwaysMocked, serviceOf } from '../flow.js';
import type { Performer } from '../observed-run.js';
import { enact } from '../outcomes.js';
import { performInScope } from '../perform-in-scope.js';
import type { RunLog } from '../run-log.js';
import { freshIdentity, type RunNotes, recordedIdentity } from '../run-notes.js';
import type { MockBook } from './mock-book.js';

/** The project's code, as one replay sees it. */
export interface OfflineCode {
  worker: StepWorker;
  /** Adapters that would reach a real service, so that a hand-written fixture must mock them. */
  mustMock(adapter: string): boolean;
}

export interface OfflineParts {
  flow: Flow;
  fixture: TestFixture;
  notes: RunNotes;
  player: Player;
  code: OfflineCode;
  mocks: MockBook;
  log: RunLog;
  /** Collects the steps for which the fixture has nothing, with the reason. */
  unanswered: Map<string, string>;
}

/** The run cannot go on, because the fixture has no answer that the step accepts. */
export class NoAnswer extends Error {
  readonly step: string;
  readonly detail: string;

  constructor(step: string, message: string, detail: string) {
    super(message);
    this.step = step;
    this.detail = detail;
  }
}

/** Answers each step from the fixture, or runs its code over the cassette. */
export function offlinePerformer(parts: OfflineParts): Performer {
  const { flow, fixture, notes, code, mocks } = parts;
  const mocksHandler = (step: string): boolean =>
    handlerOf(flow, step) !== undefined &&
    (isAlwaysMocked(flow, step) || own(fixture.handler_results, step) !== undefined);
  const hasMock = (step: string): boolean => {
    const service = serviceOf(flow, step);
    if (service === undefined) return mocksHandler(step);
    return fixture.format !== undefined || mocks.hasService(service) || code.mustMock(adapterOf(flow, service));
  };
  return {
    identity: fixture.format === undefined ? freshIdentity({}) : recordedIdentity(notes),
    sleep: async () => {},
    attemptMs: ({ step, attempt }) => own(notes.attempt_ms, step)?.[attempt - 1] ?? 0,
    mocksHandler,
    agentErrors: fixture.agent_errors,
    worker: {
      canPerform: (step) => hasMock(step) || code.worker.canPerform(step),
      defaultRetryAfterSeconds: (adapter) => code.worker.defaultRetryAfterSeconds(adapter),
      perform: (call) => {
        const fromFixture = call.kind === 'service' ? !runsAdapter(call, parts) : mocksHandler(call.step);
        if (fromFixture) return answerFromFixture(call, parts);
        return performInScope(call, code.worker, parts.player, mocks.recordedEntry(call.step, call.attempt));
      },
    },
    answerAgent: (question, submit) => answerAgent(question, submit, parts),
    answerGate: async ({ step }) => own(fixture.gate_responses, step) ?? 'approve',
  };
}

function runsAdapter(call: ServiceCall, { flow, fixture, mocks, code }: OfflineParts): boolean {
  if (isAlwaysMocked(flow, call.step)) return false;
  const { reply } = mocks.recordedEntry(call.step, call.attempt) ?? {};
  if (!isMocked({ step_id: call.step, call, reply }, fixture)) return true;
  return fixture.format === undefined && !mocks.hasService(call.service) && !code.mustMock(call.adapter);
}

function answerFromFixture(call: StepCall, { flow, fixture, mocks, unanswered }: OfflineParts): Promise<unknown> {
  const outcome =
    call.kind === 'service' ? mocks.take(call) : replyInTurn(own(fixture.handler_results, call.step), call.attempt - 1);
  if (outcome) return enact(restoreRoot(jsonCopy(outcome), flow.root), call);

  const error = missingMock(call, fixture, mocks);
  unanswered.set(call.step, error.message);
  return Promise.reject(error);
}

function missingMock(call: StepCall, fixture: TestFixture, mocks: MockBook): Error {
  if (call.kind === 'handler') return new Error(`The fixture has no result for the mocked handler '${call.handler}'.`);
  if (fixture.format !== undefined)
    return new Error(`The fixture has no reply for this call of ${call.service}.${call.operation}.`);
  if (!mocks.hasService(call.service)) {
    return new Error(
      `Unmocked project adapter '${call.adapter}' — mock it in the fixture (it would hit a real service).`,
    );
  }
  return noMockFor(call.operation);
}

async function answerAgent({ step, schema }: AgentQuestion, submit: SubmitAnswer, parts: OfflineParts): Promise<void> {
  const { flow, fixture, notes, log } = parts;
  const { model, tool_calls } = own(notes.agents, step) ?? {};
  log.note(step, { model: model && configuredModel(model, flow), tool_calls: restoreRoot(tool_calls, flow.root) });

  const answer = own(fixture.agent_responses, step);
  if (answer === undefined) {
    const refusal = schema && (await submit({}));
    const message = refusal?.message ?? noAnswerFor(step).message;
    throw new NoAnswer(step, message, 'The fixture has no answer for this step.');
  }
  let refusal: Awaited<ReturnType<SubmitAnswer>>;
  for (const candidate of [...(own(fixture.refused_answers, step) ?? []), answer]) {
    refusal = await submit(restoreRoot(candidate, flow.root));
    if (!refusal) return;
  }
  const reasons = refusal?.errors.map(({ path, message }) => `${path || '(root)'} ${message}`).join('; ');
  throw new NoAnswer(step, refusal?.message ?? '', `The fixture's answer does not fit the step's schema: ${reasons}.`);
}

/** The model that a new recording would use: the config's, where it names one. */
function configuredModel(recorded: string, { config }: Flow): string {
  const [provider, ...model] = recorded.split('/');
  return `${config.provider ?? provider}/${config.model ?? model.join('/')}`;
}
