import { suggestName } from '../../support/suggest.js';
import { isObject, type JsonObject, own } from '../../support/values.js';
import type { ValuePath } from '../../support/yaml-lines.js';
import type { StepDefinition } from '../definition.js';
import { gateChoices } from '../gate-choices.js';
import { checkConditions } from './conditions.js';
import type { Findings } from './findings.js';
import { checkStepSchemas } from './schema-blocks.js';
import type { TopLevel } from './top-level.js';

const DEEPEST_INPUT_MAP = 10;
const INPUT_ROOTS = /^(?:run\.params|context\.resources)(?:\.|$)/;
const LITERAL_FIX = 'Write a fixed value as { $literal: … }.';

/** Settings that make sense only beside another: where the setting is, when it is wrong, and what it needs. */
const NEEDS: [path: ValuePath, broken: (step: StepDefinition, top: TopLevel) => unknown, message: string][] = [
  [
    ['retry', 'on_timeout'],
    (step) => step.retry?.on_timeout && !step.idempotent,
    "'retry.on_timeout' requires 'idempotent: true'",
  ],
  [['tools'], (step) => step.tools?.length && !step.input_schema, "'tools' requires 'input_schema'"],
  [['tools'], (step, top) => step.tools?.length && !top.mcp_servers, "'tools' requires 'mcp_servers'"],
  [['tools'], (step) => step.tools?.length && step.handler, "'tools' cannot be used with 'handler'"],
  [['tool_timeout'], (step) => step.tool_timeout && !step.tools?.length, "'tool_timeout' requires 'tools'"],
  [
    ['structured_output'],
    (step) => step.structured_output && !step.output_schema && !step.input_schema,
    "'structured_output' requires 'output_schema' or 'input_schema'",
  ],
  [
    ['validation_exhaustion'],
    ({ validation_exhaustion: rule }) => rule?.mode === 'default' && !rule.default_output,
    "'validation_exhaustion.mode: default' requires 'default_output'",
  ],
  [
    ['validation_exhaustion'],
    (step) => step.validation_exhaustion?.mode === 'default' && !step.output_schema,
    "'validation_exhaustion.mode: default' requires 'output_schema'",
  ],
  [
    ['gate', 'on_expiry'],
    ({ gate }) => gate?.on_expiry === 'settle_default' && gate.default_choice === undefined,
    "'gate.on_expiry: settle_default' requires 'gate.default_choice'",
  ],
];

/** The rules that join the keys of a well-formed step to each other and to the top level. */
export function checkStepRules(step: StepDefinition, top: TopLevel, findings: Findings): void {
  for (const [path, broken, message] of NEEDS) if (broken(step, top)) findings.error(path, message);
  const service = step.uses_service;
  if (service !== undefined && !own(top.services, service)) {
    const fix = top.services ? suggestName(service, Object.keys(top.services)) : "Declare it under 'services:'.";
    findings.error(['uses_service'], `uses_service '${service}' is not defined in 'services'`, fix);
  }
  checkTools(step, top, findings);
  checkGate(step, findings);
  checkConditions(step, findings);
  checkStepSchemas(step, findings);
  if (step.input_map) checkInputMap(step.input_map, ['input_map'], findings);
}

function checkTools({ tools = [] }: StepDefinition, { mcp_servers }: TopLevel, findings: Findings): void {
  for (const [index, tool] of tools.entries()) {
    const server = /^([^:]+):./.exec(tool)?.[1];
    const ids = mcp_servers?.map(({ id }) => id);
    if (server === undefined) {
      findings.error(['tools', index], `tool '${tool}' must be written as 'server:tool'`);
    } else if (ids && !ids.includes(server)) {
      findings.error(
        ['tools', index],
        `tool '${tool}' references unknown MCP server '${server}'`,
        suggestName(server, ids),
      );
    }
  }
}

function checkGate(step: StepDefinition, findings: Findings): void {
  if (!step.gate) return;
  const choices = gateChoices(step);
  const fallback = step.gate.default_choice;
  if (choices && fallback !== undefined && !choices.includes(fallback)) {
    const message = `'gate.default_choice' is '${fallback}', which is not one of the choices`;
    findings.error(['gate', 'default_choice'], message, suggestName(fallback, choices));
  }
  if (!choices && ['auto', 'agent'].includes(step.execution)) {
    findings.warn(['gate'], "'gate' is ignored, so nobody is asked", "Add 'trust: human_confirmed'.");
  }
}

function checkInputMap(map: JsonObject, path: string[], findings: Findings): void {
  for (const [key, node] of Object.entries(map)) {
    const here = [...path, key];
    const refuse = (problem: string, fix?: string): void => findings.error(here, `'${here.join('.')}' ${problem}`, fix);
    if (key.startsWith('$')) {
      refuse('is not allowed', "The only key that starts with $ is '$literal', as the value of a param.");
    } else if (node === '' || (isObject(node) && Object.keys(node).length === 0)) {
      refuse('must not be empty', LITERAL_FIX);
    } else if (typeof node === 'string') {
      if (INPUT_ROOTS.test(node)) continue;
      const fix = `A path starts with 'run.params.' or 'context.resources.'. ${LITERAL_FIX}`;
      findings.warn(here, `'${here.join('.')}' is the path '${node}', which never has a value`, fix);
    } else if (!isObject(node)) {
      refuse('must be a path, a map or a $literal', LITERAL_FIX);
    } else if (Object.hasOwn(node, '$literal')) {
      if (Object.keys(node).length > 1) refuse("has other keys beside '$literal'");
    } else if (path.length > DEEPEST_INPUT_MAP) {
      refuse(`is nested more than ${DEEPEST_INPUT_MAP} deep`);
    } else {
      checkInputMap(node, here, findings);
    }
  }
}
