import { REAL } from '../cassette/ambient/real-time.js';
import { driveRun } from '../engine/drive-run.js';
import type { RunDriver, Runtime, StepCall } from '../engine/driver.js';
import type { RunRecord } from '../engine/run-record.js';
import { InMemoryStore } from '../stores/in-memory-store.js';
import type { JsonObject } from '../support/values.js';
import type { Flow } from './flow.js';
import { type Outcome, outcomeOfError, outcomeOfResult, TIMED_OUT, withReusedMark } from './outcomes.js';
import { askedOfAgent, askedOfCode, RunLog, shownAtGate, shownToolCalls } from './run-log.js';
import type { RunIdentity } from './run-notes.js';
import { startLimit } from './time-limit.js';

/** What differs between a live run and a replay. */
export interface Performer extends Omit<RunDriver, 'runtime'> {
  identity: RunIdentity;
  sleep(ms: number): Promise<void>;
  /** How long an attempt that just ended counts for, in a step with a `total_timeout_seconds`. */
  attemptMs(call: StepCall, measured: number): number;
  /** Whether the fixture answers this handler step, and so must show its call and result. */
  mocksHandler(step: string): boolean;
}

/** Only the engine and the run's log see these records, and neither changes one, so they need no copies. */
class UnsharedStore extends InMemoryStore {
  protected override lend(run: RunRecord): RunRecord {
    return run;
  }
}

/** One run of a flow in a store of its own, with a log of all that its steps were asked. */
export class ObservedRun {
  readonly log: RunLog;
  readonly #flow: Flow;
  #id = '';
  #ids = 0;
  /** The engine's time moves only by what a replay can repeat, so retry budgets run out at the same point in both. */
  #now = Date.now();
  readonly #clockAndIds = { now: () => new REAL.Date(this.#now), newId: () => `id-${this.#ids++}` };
  readonly #store = new UnsharedStore(this.#clockAndIds);

  constructor(flow: Flow) {
    this.#flow = flow;
    this.log = new RunLog(flow);
  }

  /** The run as far as it has got. */
  record(): Promise<RunRecord> {
    return this.#store.get(this.#id);
  }

  /** Resolves to the reason why the run stays open, if it does. */
  async drive(params: JsonObject, performer: Performer): Promise<string | undefined> {
    const { definition } = this.#flow;
    const { run } = await this.#store.create({
      workflowId: definition.id,
      workflowVersion: definition.version,
      params,
    });
    this.#id = run.id;
    const { stalled } = await driveRun(this.#store, definition, run.id, {
      ...performer,
      runtime: this.#runtime(performer),
      worker: { ...performer.worker, perform: (call) => this.#perform(call, performer) },
      answerAgent: (question, submit) => {
        const { step } = question;
        this.log.note(step, askedOfAgent(question, this.#flow));
        return performer.answerAgent(question, (answer, toolCalls) => {
          this.log.noteAnswer(step, answer);
          if (toolCalls) this.log.note(step, { tool_calls: shownToolCalls(toolCalls) });
          return submit(answer, toolCalls);
        });
      },
      answerGate: async (question) => {
        this.log.note(question.step, shownAtGate(question, this.#flow));
        const choice = await performer.answerGate(question);
        this.log.note(question.step, { choice });
        return choice;
      },
    });
    return stalled;
  }

  #runtime(performer: Performer): Runtime {
    return {
      ...this.#clockAndIds,
      templateTime: () => new Date(performer.identity.time()),
      startLimit,
      sleep: (ms) => {
        this.#now += ms;
        return performer.sleep(ms);
      },
    };
  }

  async #perform(call: StepCall, performer: Performer): Promise<unknown> {
    const shown = call.kind === 'service' || performer.mocksHandler(call.step);
    const details = shown ? askedOfCode(call) : {};
    this.log.noteAttempt(call.step, details);
    if (call.kind === 'handler') {
      // Read lazily, so that a run which never looks at its id stores none.
      Object.defineProperty(call.context, 'run_id', {
        get: performer.identity.id,
        enumerable: true,
        configurable: true,
      });
    }

    const started = Date.now();
    const hasBudget = this.#flow.definition.steps[call.step]?.retry?.total_timeout_seconds !== undefined;
    let ended = false;
    const end = (outcome: () => Outcome, ms: () => number): void => {
      if (ended) return;
      if (shown)
        Object.assign(details, { [call.kind === 'service' ? 'reply' : 'result']: withReusedMark(call, outcome()) });
      ended = true;
      this.#now += ms();
    };
    const elapsed = (): number => (hasBudget ? performer.attemptMs(call, Date.now() - started) : 0);
    const onTimeOut = (): void =>
      end(
        () => TIMED_OUT,
        () => call.timeoutMs,
      );
    call.signal.addEventListener('abort', onTimeOut);
    try {
      const result = await performer.worker.perform(call);
      end(
        () => outcomeOfResult(call, result),
        () => 0,
      );
      return result;
    } catch (error) {
      end(() => outcomeOfError(error), elapsed);
      throw error;
    } finally {
      call.signal.removeEventListener('abort', onTimeOut);
    }
  }
}
