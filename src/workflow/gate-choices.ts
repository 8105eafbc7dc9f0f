import type { StepDefinition } from './definition.js';
import { resolvePath } from './paths.js';

/** The answers that a step's gate takes. */
export function gateChoices(step: StepDefinition): string[] {
  const fromSchema = resolvePath(step.input_schema, 'properties.choice.enum');
  return step.gate?.choices ?? (Array.isArray(fromSchema) ? fromSchema.map(String) : ['approve', 'reject']);
}
