import { type ModelChoice, resolveProvider } from '../../agents/model-choice.js';
import type { AgentQuestion } from '../../engine/driver.js';
import { messageOf } from '../../support/user-error.js';
import { type JsonObject, own } from '../../support/values.js';
import type { StepDefinition, WorkflowDefinition } from '../../workflow/definition.js';
import { answerProblem, missingParams } from './check-inputs.js';
import type { Operator } from './host.js';
import { parseJsonInput } from './json-input.js';
import type { RecordOptions } from './options.js';

const BY_HAND = 'I will type the answers';

export async function askForParams(
  definition: WorkflowDefinition,
  known: JsonObject,
  areStored: boolean,
  operator: Operator,
): Promise<JsonObject> {
  const properties = definition.params_schema?.properties as Record<string, JsonObject> | undefined;
  const typed: [string, unknown][] = [];
  for (const name of missingParams(definition, known, areStored)) {
    const { type = 'string', description } = own(properties, name) ?? {};
    const read = (reply: string): unknown =>
      type === 'string' ? reply : parseJsonInput(`{"value":${reply}}`, name).value;
    const question = `Param '${name}'${type === 'string' ? '' : ` (${type}, as JSON)`}${description ? `: ${description}` : ''}`;
    typed.push([name, read(await operator.type(question, (reply) => failureOf(() => void read(reply))))]);
  }
  return { ...known, ...Object.fromEntries(typed) };
}

export async function askForModel(
  { provider, baseUrl }: RecordOptions,
  operator: Operator,
): Promise<ModelChoice | undefined> {
  const chosen = provider ?? (await operator.choose('Who answers the agent steps?', ['openai', 'anthropic', BY_HAND]));
  if (chosen === BY_HAND) return undefined;
  const model = await operator.type('Which model?', (reply) =>
    reply.trim() === '' ? "Type the model's name." : undefined,
  );
  return { provider: resolveProvider(chosen, process.env), model: model.trim(), baseUrl };
}

export async function askForAnswer(
  question: AgentQuestion,
  step: StepDefinition,
  operator: Operator,
): Promise<JsonObject> {
  const read = (reply: string): JsonObject => parseJsonInput(reply, 'The answer');
  const context = question.schema ? `${question.prompt}\nSchema: ${JSON.stringify(question.schema)}` : question.prompt;
  const check = (reply: string): string | undefined => failureOf(() => answerProblem(step, read(reply)));
  return read(await operator.type(`The answer for '${question.step}', as JSON or @file`, check, context));
}

function failureOf(check: () => string | undefined): string | undefined {
  try {
    return check();
  } catch (error) {
    return messageOf(error);
  }
}
