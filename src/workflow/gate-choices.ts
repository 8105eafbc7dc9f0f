import type { StepDefinition } from './definition.js';
import { resolvePath } from './paths.js';

/** The answers that a step's gate takes, or undefined for a step with no gate. */
export function gateChoices(step: StepDefinition): string[] | undefined {
  if (step.trust !== 'human_confirmed' && step.trust !== 'human_reviewed') return undefined;
  const fromSchema = resolvePath(step.input_schema, 'properties.choice.enum');
  return step.gate?.choices ?? (Array.isArray(fromSchema) ? fromSchema.map(String) : ['approve', 'reject']);
}
