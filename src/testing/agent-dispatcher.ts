import { copyData, viewRun } from '../engine/copies.js';
import type { ExtensionRegistry } from '../engine/registry.js';
import { notRegistered, requirementOf } from '../engine/registry-worker.js';
import { adapterConfig, handlerContext, type StepDispatcher } from '../engine/steps/work.js';
import { type WorkflowError, workflowError } from '../engine/workflow-error.js';
import { type JsonObject, own } from '../support/values.js';
import type { WorkflowDefinition } from '../workflow/definition.js';

/** The `dispatcher` for `executeChain`. An agent step throws each of its `agentErrors` in turn, then gives its answer. */
export function createAgentDispatcher(
  definition: WorkflowDefinition,
  registry: ExtensionRegistry,
  agentResponses: Record<string, JsonObject>,
  fallbackRegistry?: ExtensionRegistry,
  agentErrors?: Record<string, string[]>,
): StepDispatcher {
  const errorsLeft = copyData(agentErrors);
  return async (name, input, run, signal) => {
    const step = own(definition.steps, name);
    if (step?.execution === 'agent') {
      const message = own(errorsLeft, name)?.shift();
      if (message !== undefined) throw workflowError('ENGINE_HANDLER_FAILED', message, { stepId: name });
      const answer = own(agentResponses, name);
      if (!answer) throw noAnswerFor(name);
      return copyData(answer);
    }
    const requirement = step && requirementOf(definition, step);
    if (!step || !requirement) return {};

    const source = registry.has(requirement.kind, requirement.name) ? registry : fallbackRegistry;
    if (requirement.kind === 'adapter') {
      const adapter = source?.getAdapter(requirement.name);
      if (!adapter) throw notRegistered(definition, step, requirement);
      const reply = await adapter.fetch(step.operation ?? name, input, adapterConfig(definition, step), signal);
      return reply.data as JsonObject;
    }
    const handler = source?.getHandler(requirement.name);
    if (!handler) throw notRegistered(definition, step, requirement);
    const result = await handler.execute({ params: input }, handlerContext(viewRun(run), step), signal);
    return result.data ?? {};
  };
}

export function noAnswerFor(step: string): WorkflowError {
  const message = `createAgentDispatcher: no pre-built response for agent step '${step}'`;
  return workflowError('ENGINE_HANDLER_FAILED', message, { stepId: step });
}
