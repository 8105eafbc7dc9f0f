import type { AgentQuestion, SubmitAnswer } from '../../engine/driver.js';
import { restoreRoot } from '../../support/portable-root.js';
import { UserError } from '../../support/user-error.js';
import type { JsonObject } from '../../support/values.js';
import type { StepDefinition } from '../../workflow/definition.js';
import { askedOfAgent } from '../run-log.js';
import { noteHandedOn, refuseStandIns } from './credentials.js';
import { versionsOf } from './earlier.js';
import type { LivePass } from './live-pass.js';
import { missingAnswer } from './plan.js';
import { askForAnswer } from './questions.js';
import { wasAskedTheSame } from './step-reuse.js';

/** Answers an agent step: with the answer a person gave, an earlier one to the same question, or the model's. */
export async function answerLive(question: AgentQuestion, submit: SubmitAnswer, pass: LivePass): Promise<void> {
  const { plan, host, log, models, recorder, secrets } = pass;
  const { step } = question;
  const usage = pass.usage.of(step);
  const learnAndSubmit: SubmitAnswer = (answer, toolCalls) => {
    secrets.learnValue([answer, toolCalls], step);
    return submit(answer, toolCalls);
  };

  if (!plan.answers.has(step) && !plan.model) {
    if (!host.operator) throw new UserError(missingAnswer(step));
    const definition = plan.flow.definition.steps[step] as StepDefinition;
    plan.answers.set(step, await askForAnswer(secrets.cleanToShow(question), definition, host.operator));
  }
  const given = plan.answers.get(step);
  if (given) {
    usage.how = 'answered';
    noteHandedOn(given, pass);
    // The plan lets through an answer that does not fit only where refusals settle the step in the end.
    while (await learnAndSubmit(given));
    return;
  }

  log.note(step, { model: models.label });
  if (await reuseAnswer(question, submit, pass)) return;
  usage.how = 'live';
  refuseStandIns(step, question.prompt, pass);
  const agents = await models.start();
  const spent = { requests: 0, inputTokens: 0, outputTokens: 0 };
  try {
    await recorder.run({ step, transcript: true }, () => agents.answer(question, learnAndSubmit, spent));
  } finally {
    usage.calls = spent.requests;
    usage.inputTokens += spent.inputTokens;
    usage.outputTokens += spent.outputTokens;
  }
}

async function reuseAnswer(question: AgentQuestion, submit: SubmitAnswer, pass: LivePass): Promise<boolean> {
  const { plan, log, models, recorder, forms } = pass;
  const { step } = question;
  const { root } = plan.flow;
  const asked = { ...askedOfAgent(question, plan.flow), model: models.label };
  const versions = versionsOf(step, pass.reusable(step)).filter((version) => !pass.ruledOut.has(version));
  for (const { entries, cassette, trusted } of versions) {
    const entry = entries.at(-1);
    if (!entry?.answer || !trusted || !wasAskedTheSame(entry, asked, forms)) continue;
    pass.usage.of(step).how = 'reused';
    noteHandedOn(entry.answer, pass);
    log.note(step, { tool_calls: restoreRoot(entry.tool_calls, root) });
    for (const answer of [...(entry.refused ?? []), entry.answer] as JsonObject[]) {
      if (await submit(restoreRoot(answer, root))) continue;
      if (cassette) recorder.adopt(cassette, { step });
      return true;
    }
    return false;
  }
  return false;
}
