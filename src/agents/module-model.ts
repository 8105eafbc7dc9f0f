import { messageOf } from '../support/user-error.js';
import { isObject } from '../support/values.js';
import { AgentFailure } from './agent-failure.js';
import type { LlmProvider, ToolCapableLlmProvider } from './llm-provider.js';
import type { Model, Task } from './model.js';
import { timedRequest } from './timed-request.js';

/** The user's own provider. It is judged by shape, since it may extend Realm's class rather than ours. */
export function moduleModel(provider: LlmProvider, label: string): Model {
  return {
    whyNoTools:
      'callStepWithTools' in provider
        ? undefined
        : `${label} has no callStepWithTools. Make it a ToolCapableLlmProvider.`,

    async ask(prompt, task) {
      const value = await timedRequest(label, task, () => callProvider(provider, label, prompt, task));
      if (isObject(value)) return { value };
      throw new AgentFailure(
        `${label} did not answer with an object.`,
        'callStep must resolve to the answer, and callStepWithTools to { output: answer }.',
      );
    },
  };
}

async function callProvider(provider: LlmProvider, label: string, prompt: string, task: Task): Promise<unknown> {
  const { question, tools } = task;
  try {
    if (tools.definitions.length === 0) return await provider.callStep(prompt, question.schema, question.profile);
    const result = await (provider as ToolCapableLlmProvider).callStepWithTools(
      prompt,
      tools.definitions,
      (name, args) => tools.call(name, args),
      { inputSchema: question.schema, agentProfileInstructions: question.profile, ...tools.limits },
    );
    return result?.output;
  } catch (error) {
    throw new AgentFailure(`${label} threw: ${messageOf(error)}`, 'Fix the provider module, then record again.');
  } finally {
    // The module may have caught the error of a server that died, and that is the real cause.
    tools.assertServersRunning();
  }
}
