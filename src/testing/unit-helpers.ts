import type {
  Processor,
  ProcessorContent,
  ServiceAdapter,
  ServiceResponse,
  StepContext,
  StepHandler,
  StepHandlerInputs,
  StepHandlerResult,
} from '../engine/extensions.js';
import type { JsonObject } from '../support/values.js';

export async function testStepHandler(
  handler: StepHandler,
  inputs: StepHandlerInputs,
  context: Partial<StepContext> = {},
): Promise<StepHandlerResult> {
  return handler.execute(inputs, { run_id: 'test-run', run_params: {}, config: {}, ...context });
}

export async function testAdapter(
  adapter: ServiceAdapter,
  operation: string,
  params: JsonObject = {},
): Promise<ServiceResponse> {
  return adapter.fetch(operation, params, {});
}

export async function testProcessor(
  processor: Processor,
  content: ProcessorContent,
  config: JsonObject = {},
): Promise<ProcessorContent> {
  return processor.process(content, config);
}
