import type { StepDefinition } from '../definition.js';
import { type Condition, OPERATORS, parseCondition } from '../parse-condition.js';
import { maskQuotes } from '../quotes.js';
import type { Findings } from './findings.js';

type Field = 'when' | 'preconditions' | 'abort_unless';
type Problem = [message: string, fix?: string];

const FIELDS: Field[] = ['when', 'preconditions', 'abort_unless'];
const PATH = /^(?:[A-Za-z_]|\$settlement\.[\w-])[\w.-]*$/;
const FORM = "A condition is a path, such as step.field, alone or compared with a value: step.field == 'x'.";

export function checkConditions(step: StepDefinition, findings: Findings): void {
  // A finalizer takes preconditions and ignores them.
  if (step.execution === 'finalizer') return;
  for (const field of FIELDS) {
    for (const [index, text] of [step[field] ?? []].flat().entries()) {
      const condition = parseCondition(text);
      const problem = syntaxProblem(field, text, condition) ?? referenceProblem(field, text, condition, step);
      if (problem) {
        findings.error([field, index], ...problem);
      } else if (/^=|&&|\|\|/.test(maskQuotes(condition.comparison?.source ?? ''))) {
        const message = `'${field}' compares with the text "${condition.comparison?.source}"`;
        findings.warn(
          [field, index],
          message,
          'There is no ===, && or ||: use == or !=, and a list for several conditions.',
        );
      }
    }
  }
}

function syntaxProblem(field: Field, text: string, { path, comparison }: Condition): Problem | undefined {
  const unquoted = maskQuotes(text);
  if (text.trim() === '') return [`'${field}' has an empty condition`, FORM];
  if (unquoted.includes(' and ')) {
    const items = text.split(' and ').map((part) => JSON.stringify(part.trim()));
    return [`'${field}' uses unsupported 'and' — write it as a list: [${items.join(', ')}]`];
  }
  if (unquoted.includes(' or ')) {
    return [`'${field}' uses unsupported 'or'`, 'Use a step for each case, or work the answer out in an earlier step.'];
  }
  if ((unquoted.match(OPERATORS)?.length ?? 0) > 1) {
    return [`'${field}' has more than one operator in '${text}'`, 'Write a list, with one comparison in each item.'];
  }
  if (field === 'preconditions' && !comparison) {
    return [`precondition '${text}' must be a comparison (e.g. "step.field >= 1").`];
  }
  if (!PATH.test(path)) return [`'${field}' has an invalid path '${path}'`, FORM];
  return comparison?.source === '' ? [`'${field}' has nothing to compare with in '${text}'`, FORM] : undefined;
}

function referenceProblem(field: Field, text: string, condition: Condition, step: StepDefinition): Problem | undefined {
  const { depends_on = [], trigger_rule = 'all_success' } = step;
  const [root = '', second = '', ...rest] = condition.path.split('.');
  const isSettlement = root === '$settlement';
  if (!isSettlement && (field !== 'when' || (root === 'run' && second === 'params'))) return undefined;
  const name = isSettlement ? second : root;
  if (!depends_on.includes(name)) {
    const alternative = field === 'when' ? " or use 'run.params.*'" : '';
    return [
      `'${field}' references step '${name}' which is not in its depends_on [${depends_on.join(', ')}]. Add it to depends_on${alternative}.`,
      name === 'context'
        ? "In a condition a path starts with the step's name, without 'context.resources.'."
        : undefined,
    ];
  }
  const { operator, literal } = condition.comparison ?? {};
  const wantsFailure = isSettlement && rest.join('.') === 'failed' && operator === '==' && literal === true;
  if (!wantsFailure || !['all_success', 'none_failed'].includes(trigger_rule)) return undefined;
  return [
    `'${field}' condition '${text}' can never be true under trigger_rule '${trigger_rule}'`,
    "A step runs after a failure only with 'trigger_rule: all_done', 'one_failed' or 'all_failed'.",
  ];
}
