import type { SubmitAnswer } from '../engine/driver.js';
import { DEFAULT_REJECTION_THRESHOLD } from '../engine/steps/agent-step.js';
import type { StepDefinition } from '../workflow/definition.js';
import { AgentFailure } from './agent-failure.js';
import type { Model, Task } from './model.js';
import { refusalFeedback, refusalReasons } from './wording.js';

const DEFAULT_SCHEMA_RETRIES = 2;

export interface RetryRules {
  schemaRetries: number | undefined;
  exhaustion: StepDefinition['validation_exhaustion'];
}

/** Asks the model, and asks again after each refused answer, until the engine settles the step. */
export async function answerStep(model: Model, task: Task, submit: SubmitAnswer, rules: RetryRules): Promise<void> {
  const { question, tools } = task;
  let answer = await model.ask(question.prompt, task);
  for (let refusals = 1; ; refusals += 1) {
    const refusal = await submit(answer.value, question.tools?.length ? [...tools.calls] : undefined);
    if (!refusal) return;
    const reasons = refusalReasons(refusal);
    task.progress(`answer refused: ${reasons}`);

    const feedback = refusalFeedback(refusal);
    if (tools.calls.length === 0) {
      if (!mayAskAfresh(refusals, rules)) throw neverFits(refusals, reasons, 'raise --schema-retries');
      answer = await model.ask(`${question.prompt}\n\n${feedback}`, task);
    } else {
      // A fresh conversation would run the tools again, and some of them write.
      if (!answer.correct || !mayCorrect(refusals, rules, tools.exhausted)) {
        throw neverFits(refusals, reasons, tools.exhausted ? 'raise max_tool_calls' : 'use another model');
      }
      tools.spend();
      answer = await answer.correct(feedback);
    }
  }
}

/** A step that declares `validation_exhaustion` is asked up to its threshold, so that what it declares can be recorded. */
function mayAskAfresh(refusals: number, { schemaRetries, exhaustion }: RetryRules): boolean {
  if (exhaustion && schemaRetries === undefined)
    return refusals < (exhaustion.threshold ?? DEFAULT_REJECTION_THRESHOLD);
  return refusals <= (schemaRetries ?? DEFAULT_SCHEMA_RETRIES);
}

/** Any other step stops one short of the threshold, where the engine would fail it without giving the reasons. */
function mayCorrect(refusals: number, { exhaustion }: RetryRules, budgetExhausted: boolean): boolean {
  if (exhaustion) return refusals < (exhaustion.threshold ?? DEFAULT_REJECTION_THRESHOLD);
  return !budgetExhausted && refusals < DEFAULT_REJECTION_THRESHOLD - 1;
}

function neverFits(refusals: number, reasons: string, otherFix: string): AgentFailure {
  const tries = refusals === 1 ? '1 try' : `${refusals} tries`;
  return new AgentFailure(
    `The model's answer did not fit the schema in ${tries}. The last one: ${reasons}.`,
    `Make the prompt and the schema agree, ${otherFix}, or give the answer with --answer.`,
  );
}
