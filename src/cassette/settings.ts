import { suggestName } from '../support/suggest.js';
import { messageOf, type Place, UserError } from '../support/user-error.js';
import { isObject } from '../support/values.js';
import type { CassetteSettings, Rule } from './rules.js';

const NAME_LISTS = ['secrets', 'matchHeaders', 'ignore', 'allowHosts', 'allowPrograms'] as const;
const RULE_LISTS = ['volatile', 'redact'] as const;
export const RULE_FORMS = "Each rule is { path: 'meta.trace_id' } or { pattern: 'req_[a-z0-9]+' }.";

/** Throws a `UserError` unless `settings` holds only valid settings, and keys listed in `otherKeys`. */
export function checkSettings(
  settings: unknown,
  otherKeys: readonly string[] = [],
  place: Partial<Place> = {},
): asserts settings is CassetteSettings {
  if (!isObject(settings)) throw new UserError(`The options must be an object, not ${show(settings)}.`, place);
  const known = [...otherKeys, ...NAME_LISTS, ...RULE_LISTS];
  const unknown = Object.keys(settings).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new UserError(`Unknown option '${unknown}'.`, { ...place, fix: suggestName(unknown, known) });
  }
  for (const key of NAME_LISTS) {
    const names = settings[key] ?? [];
    if (Array.isArray(names) && names.every((name) => typeof name === 'string' && name.trim() !== '')) continue;
    throw new UserError(`'${key}' must be a list of names, not ${show(names)}.`, {
      ...place,
      fix: `Write it as ${key}: ['name'].`,
    });
  }
  for (const key of RULE_LISTS) checkRules(settings[key] ?? [], key, place);
}

/** `name` is the setting that holds the rules. */
function checkRules(rules: unknown, name: string, place: Partial<Place> = {}): asserts rules is Rule[] {
  const fix = RULE_FORMS;
  if (!Array.isArray(rules)) throw new UserError(`'${name}' must be a list, not ${show(rules)}.`, { ...place, fix });
  for (const [index, rule] of rules.entries()) {
    const fault = ruleFault(rule);
    if (fault) throw new UserError(`'${name}[${index}]' ${fault}.`, { ...place, fix });
  }
}

/** What is wrong with a rule, worded to follow the rule's name. */
export function ruleFault(rule: unknown): string | undefined {
  if (isObject(rule) && Object.keys(rule).length === 1) {
    const { path, pattern } = rule;
    if (typeof path === 'string') return /[^.[\]]/.test(path) ? undefined : 'has an empty path';
    if (pattern instanceof RegExp || typeof pattern === 'string') {
      try {
        return new RegExp(pattern).test('') ? 'has a pattern that matches empty text' : undefined;
      } catch (error) {
        return `has a pattern that cannot be used: ${messageOf(error)}`;
      }
    }
  }
  return `must have one path or one pattern, but it is ${show(rule)}`;
}

function show(value: unknown): string {
  return process.getBuiltinModule('node:util').inspect(value, { breakLength: Number.POSITIVE_INFINITY });
}
