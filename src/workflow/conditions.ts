import type { JsonObject } from '../support/values.js';
import { type Operator, parseCondition } from './parse-condition.js';
import { type RunValues, resolvePath, resolveRunPath } from './paths.js';

interface WhenLeaf {
  leaf: string;
  lhs_present: boolean;
  resolved_value?: unknown;
  passed: boolean;
}

export interface WhenResult {
  passed: boolean;
  expression: string;
  leaves: WhenLeaf[];
}

export interface PreconditionResult {
  expression: string;
  passed: boolean;
  resolved_value: unknown;
}

export interface GuardResult {
  conditions: { condition: string; resolved_value: unknown; passed: boolean }[];
  /** The first condition that could not be decided. */
  unresolved?: { condition: string; path: string };
}

type Conditions = string | readonly string[];

export function evaluateWhen(when: Conditions, values: RunValues): WhenResult {
  const leaves = [when].flat().map((leaf) => evaluateLeaf(leaf, values));
  const expression = leaves.map(({ leaf }) => leaf).join(' && ');
  return { passed: leaves.every(({ passed }) => passed), expression, leaves };
}

export function evaluatePreconditions(list: readonly string[], resources: JsonObject): PreconditionResult[] {
  return [list].flat().map((expression) => {
    const { value, verdict } = judge(expression, resources);
    return { expression, passed: verdict === true, resolved_value: value };
  });
}

export function evaluateGuard(abortUnless: Conditions, resources: JsonObject): GuardResult {
  const result: GuardResult = { conditions: [] };
  for (const condition of [abortUnless].flat()) {
    const { path, value, verdict } = judge(condition, resources);
    if (verdict === undefined) result.unresolved ??= { condition, path };
    // This object is hashed as evidence, so the order of its keys is part of the format.
    result.conditions.push({ condition, resolved_value: value, passed: verdict === true });
  }
  return result;
}

function evaluateLeaf(leaf: string, values: RunValues): WhenLeaf {
  const { path, comparison } = parseCondition(leaf);
  const value = path.startsWith('run.') ? resolveRunPath(values, path) : resolvePath(values.resources, path);
  if (value === undefined) {
    return { leaf, lhs_present: false, passed: comparison?.operator === '==' && comparison.literal === null };
  }
  const passed = comparison ? compare(value, comparison.operator, comparison.literal) === true : Boolean(value);
  return { leaf, lhs_present: true, resolved_value: value, passed };
}

/** Preconditions and guards read only steps' outputs, and take `null` as the text "null". */
function judge(condition: string, resources: JsonObject): { path: string; value: unknown; verdict?: boolean } {
  const { path, comparison } = parseCondition(condition);
  const value = resolvePath(resources, path);
  if (value === undefined) return { path, value };
  const verdict = comparison ? compare(value, comparison.operator, comparison.literal ?? 'null') : Boolean(value);
  return { path, value, verdict };
}

/** `undefined` when an ordering is asked of something that is not a number. */
function compare(value: unknown, operator: Operator, literal: unknown): boolean | undefined {
  if (operator === '==') return value === literal;
  if (operator === '!=') return value !== literal;
  if (typeof value !== 'number' || typeof literal !== 'number') return undefined;
  return { '>': value > literal, '>=': value >= literal, '<': value < literal, '<=': value <= literal }[operator];
}
