import type { AgentQuestion, SubmitAnswer } from '../engine/driver.js';
import { messageOf, UserError } from '../support/user-error.js';
import { own } from '../support/values.js';
import type { StepDefinition } from '../workflow/definition.js';
import { AgentFailure } from './agent-failure.js';
import type { AgentOptions, ModelUsage } from './agent-options.js';
import { answerStep } from './answer-step.js';
import type { Model, Task } from './model.js';
import { moduleModel } from './module-model.js';
import { StepTools } from './tools/step-tools.js';
import { Toolbox } from './tools/toolbox.js';

const DEFAULT_TIMEOUT_SECONDS = 600;

export interface Agents {
  /** Settles one agent step through the model, or throws a `UserError`. Adds to `usage` either way. */
  answer(question: AgentQuestion, submit: SubmitAnswer, usage: ModelUsage): Promise<void>;
  /** Stops the tool servers, and any request that is under way. */
  close(): Promise<void>;
}

/** Gets the model and the tool servers ready. What is wrong with them is reported here, before any paid call. */
export async function startAgents(options: AgentOptions): Promise<Agents> {
  const model = await loadModel(options);
  const toolbox = new Toolbox(options);
  const stopped = new AbortController();
  const close = (): Promise<void> => {
    stopped.abort();
    return toolbox.close();
  };

  const stepsWithTools = options.steps.filter((name) => own(options.definition.steps, name)?.tools?.length);
  const problems = model.whyNoTools
    ? stepsWithTools.map((name) => `Step '${name}' has tools, but ${model.whyNoTools}`)
    : await toolbox.open(stepsWithTools);
  if (problems.length > 0) {
    await close();
    throw new UserError(options.hideSecrets(problems.join('\n')));
  }

  async function answer(question: AgentQuestion, submit: SubmitAnswer, usage: ModelUsage): Promise<void> {
    const step = own(options.definition.steps, question.step) as StepDefinition;
    const progress = (text: string): void => options.progress(question.step, options.hideSecrets(text));
    const task: Task = {
      question,
      tools: new StepTools(toolbox.toolsOf(question.step), step, {
        progress,
        hideSecrets: (text) => options.hideSecrets(text),
      }),
      strict: step.structured_output === 'strict',
      timeoutSeconds: step.llm_timeout_seconds ?? options.llmTimeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
      usage,
      signal: stopped.signal,
      progress,
    };
    try {
      task.tools.assertServersRunning();
      await answerStep(model, task, submit, {
        schemaRetries: options.schemaRetries,
        exhaustion: step.validation_exhaustion,
      });
    } catch (error) {
      if (stopped.signal.aborted) throw new UserError(`Step '${question.step}' was interrupted.`);
      if (!(error instanceof AgentFailure)) throw error;
      throw new UserError(`Step '${question.step}': ${options.hideSecrets(messageOf(error))}`, { fix: error.fix });
    }
  }

  return { answer, close };
}

async function loadModel({ choice, strictBaseUrl = false, hideSecrets }: AgentOptions): Promise<Model> {
  if ('module' in choice) return moduleModel(choice.module, choice.label);
  const { hostedModel } = await import('./hosted/hosted-model.js');
  return hostedModel(choice, { strictBaseUrl, hideSecrets });
}
