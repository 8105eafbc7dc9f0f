import { isObject } from '../support/values.js';
import { everyMatchOf, type Rule } from './rules.js';

const VOLATILE_MASK = '<volatile>';

interface CompiledRules {
  paths: string[][];
  patterns: RegExp[];
}

const compiled = new WeakMap<readonly Rule[], CompiledRules>();

/**
 * A copy of plain data with what the rules pick replaced by a mask. A path starts at the top of `value`; in it `*`
 * is any one key, `**` any number of them, and a list's index may be left out.
 */
export function maskVolatile<T>(value: T, rules: readonly Rule[] | undefined): T {
  if (!rules?.length) return value;
  const { paths, patterns } = compile(rules);
  return mask(value, paths, patterns) as T;
}

function compile(rules: readonly Rule[]): CompiledRules {
  const known = compiled.get(rules);
  if (known) return known;
  const result: CompiledRules = { paths: [], patterns: [] };
  for (const rule of rules) {
    if ('path' in rule) result.paths.push(rule.path.split(/[.[\]]/).filter(Boolean));
    else result.patterns.push(everyMatchOf(rule.pattern));
  }
  compiled.set(rules, result);
  return result;
}

/** `paths` holds what is left of each path that has matched so far. */
function mask(value: unknown, paths: string[][], patterns: RegExp[]): unknown {
  if (paths.some((path) => path.length === 0)) return VOLATILE_MASK;
  if (paths.length === 0 && patterns.length === 0) return value;
  if (typeof value === 'string' || typeof value === 'number') {
    const masked = maskText(String(value), patterns);
    return masked === String(value) ? value : masked;
  }
  if (Array.isArray(value)) {
    return value.map((item, index) => mask(item, [...new Set([...paths, ...enter(paths, String(index))])], patterns));
  }
  if (!isObject(value)) return value;
  const entries = new Map<string, unknown>();
  const uses = new Map<string, number>();
  for (const [key, item] of Object.entries(value)) {
    // Keys that mask alike are numbered, or all their values but one would drop out of the comparison.
    const masked = maskText(key, patterns);
    const use = (uses.get(masked) ?? 0) + 1;
    uses.set(masked, use);
    entries.set(use === 1 ? masked : `${masked} ${use}`, mask(item, enter(paths, key), patterns));
  }
  return Object.fromEntries(entries);
}

function enter(paths: string[][], key: string): string[][] {
  return paths.flatMap((path) => {
    if (path[0] === '**') return [path, ...enter([path.slice(1)], key)];
    return path[0] === key || path[0] === '*' ? [path.slice(1)] : [];
  });
}

function maskText(text: string, patterns: RegExp[]): string {
  return patterns.reduce((masked, pattern) => masked.replace(pattern, (match) => match && VOLATILE_MASK), text);
}
