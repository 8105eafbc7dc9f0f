// All that a model is told besides the workflow's own text.
import type { AgentQuestion, AnswerRefusal } from '../engine/driver.js';

export const SUBMIT_TOOL = '__realm_submit__';
export const SUBMIT_DESCRIPTION = 'Gives the final answer of this step.';
export const NO_ANSWER_FOUND = 'That reply held no JSON object. Reply with the JSON object alone.';
export const ANSWER_NOW = 'No more tools can be called. Give the final answer now, from what you have.';

export function systemText({ profile, schema }: AgentQuestion): string {
  return [
    ...(profile ? [profile.trimEnd(), ''] : []),
    'You are carrying out one step of a workflow.',
    'Your final reply must be one bare JSON object, with no other text and no code fence.',
    ...(schema ? [`It must fit this JSON Schema: ${JSON.stringify(schema)}`] : []),
  ].join('\n');
}

export function refusalFeedback(refusal: AnswerRefusal): string {
  return `Your last answer did not fit the schema: ${refusalReasons(refusal)}. Give the whole answer again, corrected.`;
}

export function refusalReasons({ message, errors }: AnswerRefusal): string {
  return errors.map((error) => `${error.path || '(root)'} ${error.message} (${error.keyword})`).join('; ') || message;
}
