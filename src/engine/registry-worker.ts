import { own } from '../support/values.js';
import type { StepDefinition, WorkflowDefinition } from '../workflow/definition.js';
import type { StepWorker } from './driver.js';
import type { ExtensionRegistry } from './registry.js';
import type { CapabilityBlock } from './run-record.js';
import { type WorkflowError, workflowError } from './workflow-error.js';

export type Requirement = CapabilityBlock['requirement'];

/** Does each step's work with the adapters and handlers of a registry. */
export function registryWorker(definition: WorkflowDefinition, registry: ExtensionRegistry): StepWorker {
  return {
    canPerform(name) {
      const step = own(definition.steps, name);
      const requirement = step && requirementOf(definition, step);
      return !requirement || registry.has(requirement.kind, requirement.name);
    },
    async perform(call) {
      if (call.kind === 'handler') {
        const handler = registry.getHandler(call.handler);
        if (!handler) throw handlerNotRegistered(call.handler);
        return handler.execute({ params: call.params }, call.context, call.signal);
      }
      const adapter = registry.getAdapter(call.adapter);
      if (!adapter) throw adapterNotRegistered(definition, call.adapter, call.service);
      const method = adapter[call.method];
      if (typeof method !== 'function') {
        const message = `Adapter '${call.adapter}' does not support service_method '${call.method}'`;
        throw workflowError('ADAPTER_OP_UNSUPPORTED', message);
      }
      return method.call(adapter, call.operation, call.params, call.config, call.signal);
    },
    defaultRetryAfterSeconds: (adapter) => registry.getAdapter(adapter)?.defaultRetryAfterSeconds,
  };
}

/** The project code that does a step's work, if any does. A service wins over a handler. */
export function requirementOf(definition: WorkflowDefinition, step: StepDefinition): Requirement | undefined {
  if (step.execution === 'agent' || step.execution === 'guard') return undefined;
  if (step.uses_service !== undefined) {
    return { kind: 'adapter', name: own(definition.services, step.uses_service)?.adapter ?? step.uses_service };
  }
  return step.handler === undefined ? undefined : { kind: 'handler', name: step.handler };
}

export function notRegistered(
  definition: WorkflowDefinition,
  step: StepDefinition,
  missing: Requirement,
): WorkflowError {
  return step.uses_service === undefined
    ? handlerNotRegistered(missing.name)
    : adapterNotRegistered(definition, missing.name, step.uses_service);
}

function handlerNotRegistered(handler: string): WorkflowError {
  return workflowError('ENGINE_HANDLER_NOT_REGISTERED', `Handler '${handler}' is not registered`);
}

function adapterNotRegistered(definition: WorkflowDefinition, adapter: string, service: string): WorkflowError {
  const fix = definition.extensions
    ? ''
    : ". Declare this adapter under 'adapters:' in realm.yaml at your deployment root.";
  const message = `Adapter '${adapter}' for service '${service}' is not registered${fix}`;
  return workflowError('ENGINE_ADAPTER_NOT_REGISTERED', message);
}
