import { nearestName, suggestName } from './suggest.js';
import { UserError } from './user-error.js';
import { isObject, type JsonObject, own } from './values.js';
import type { YamlDocument } from './yaml-document.js';

export type ShapeType = 'string' | 'number' | 'integer' | 'boolean' | 'object' | 'array' | 'null';

/** The part of JSON Schema that `checkShape` knows. It needs no compiling, so it costs nothing at start-up. */
export interface Shape {
  $schema?: string;
  $id?: string;
  title?: string;
  description?: string;
  type?: ShapeType | readonly ShapeType[];
  enum?: readonly (string | number | boolean | null)[];
  anyOf?: readonly Shape[];
  properties?: Readonly<Record<string, Shape>>;
  additionalProperties?: boolean | Shape;
  required?: readonly string[];
  items?: Shape;
  minItems?: number;
  maxItems?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
}

type Path = (string | number)[];

export interface ShapeProblem {
  path: Path;
  /** A sentence that names the place. */
  problem: string;
  fix?: string | undefined;
  /** The keyword that refused the value. */
  keyword: keyof Shape;
}

const TYPES: Record<ShapeType, { name: string; holds(value: unknown): boolean }> = {
  string: { name: 'text', holds: (value) => typeof value === 'string' },
  number: { name: 'a number', holds: Number.isFinite },
  integer: { name: 'a whole number', holds: Number.isInteger },
  boolean: { name: 'true or false', holds: (value) => typeof value === 'boolean' },
  object: { name: 'a map', holds: isObject },
  array: { name: 'a list', holds: Array.isArray },
  null: { name: 'null', holds: (value) => value === null },
};

type Bound = Extract<keyof Shape, `min${string}` | `max${string}` | 'exclusiveMinimum'>;
const BOUNDS: [Bound, broken: (value: unknown, bound: number) => boolean, demand: (bound: number) => string][] = [
  ['minimum', (value, bound) => typeof value === 'number' && value < bound, (n) => `be at least ${n}`],
  ['exclusiveMinimum', (value, bound) => typeof value === 'number' && value <= bound, (n) => `be above ${n}`],
  ['maximum', (value, bound) => typeof value === 'number' && value > bound, (n) => `be at most ${n}`],
  ['minItems', (value, bound) => Array.isArray(value) && value.length < bound, (n) => atLeast(n, 'items')],
  ['maxItems', (value, bound) => Array.isArray(value) && value.length > bound, (n) => `have at most ${n} items`],
  ['minLength', (value, bound) => characters(value, bound) < bound, (n) => atLeast(n, 'characters')],
  ['maxLength', (value, bound) => characters(value, bound) > bound, (n) => `have at most ${n} characters`],
];

/** What is worked out once for each shape, which a large file meets many thousands of times. */
interface Outline extends Pick<Shape, 'anyOf' | 'items'> {
  types: readonly ShapeType[];
  bounds: typeof BOUNDS;
  constrainsValue: boolean;
}

const outlines = new WeakMap<Shape, Outline>();

const MOST_PROBLEMS_SHOWN = 10;

/** Every place where `value` does not fit the schema. */
export function checkShape(shape: Shape, value: unknown, path: Path = []): ShapeProblem[] {
  const problems: ShapeProblem[] = [];
  visit(shape, value, [...path], problems);
  return problems;
}

/** Throws one error that gives each problem with its file and line. */
export function refuseProblems(
  problems: readonly Omit<ShapeProblem, 'keyword'>[],
  document: YamlDocument,
  file: string | undefined,
): void {
  if (problems.length === 0) return;
  const messages = problems
    .slice(0, MOST_PROBLEMS_SHOWN)
    .map(({ path, problem, fix }) => new UserError(problem, { file, line: document.lineOf(path), fix }).message);
  if (problems.length > messages.length) messages.push(`There are ${problems.length - messages.length} more.`);
  throw new UserError(messages.join('\n'));
}

/** Such as `adapters.github.config` or `volatile[0].path`. */
export function describePath(path: readonly (string | number)[]): string {
  return path.map((key, index) => (typeof key === 'number' ? `[${key}]` : index === 0 ? key : `.${key}`)).join('');
}

/** `path` grows and shrinks as the walk goes, so a problem takes a copy. */
function visit(shape: Shape, value: unknown, path: Path, problems: ShapeProblem[]): void {
  const { types, constrainsValue, anyOf, items } = outlineOf(shape);
  if (!hasType(types, value)) {
    const wanted = [...new Set(types)].map((type) => TYPES[type].name).join(' or ');
    problems.push(demand(path, 'type', `be ${wanted}, but it is ${describeValue(value)}`, fixForType(types, value)));
    return;
  }
  if (constrainsValue) checkValue(shape, value, path, problems);
  if (anyOf) visitNearest(anyOf, value, path, problems);
  if (isObject(value)) visitMap(shape, value, path, problems);
  if (Array.isArray(value) && items) {
    for (let index = 0; index < value.length; index += 1) visitUnder(index, items, value[index], path, problems);
  }
}

function visitUnder(key: string | number, shape: Shape, value: unknown, path: Path, problems: ShapeProblem[]): void {
  path.push(key);
  visit(shape, value, path, problems);
  path.pop();
}

function checkValue(shape: Shape, value: unknown, path: Path, problems: ShapeProblem[]): void {
  if (shape.enum && !shape.enum.includes(value as string)) {
    const allowed = shape.enum.map(String);
    const nearest = typeof value === 'string' ? nearestName(value, allowed) : undefined;
    const wanted = `be ${allowed.length > 1 ? 'one of ' : ''}${allowed.join(', ')}, but it is ${describeValue(value)}`;
    problems.push(demand(path, 'enum', wanted, nearest && `Did you mean '${nearest}'?`));
  }
  for (const [keyword, broken, wanted] of outlineOf(shape).bounds) {
    const bound = shape[keyword] as number;
    if (broken(value, bound)) problems.push(demand(path, keyword, wanted(bound)));
  }
  if (shape.pattern !== undefined && typeof value === 'string' && !new RegExp(shape.pattern, 'u').test(value)) {
    problems.push(
      demand(path, 'pattern', `match ${shape.pattern}, but it is ${describeValue(value)}`, shape.description),
    );
  }
}

function demand(path: Path, keyword: keyof Shape, wanted: string, fix?: string): ShapeProblem {
  const subject = path.length === 0 ? 'The top level' : `'${describePath(path)}'`;
  return { path: [...path], keyword, problem: `${subject} must ${wanted}.`, fix };
}

function visitMap(shape: Shape, map: JsonObject, path: Path, problems: ShapeProblem[]): void {
  const { properties, additionalProperties = true, required = [] } = shape;
  const under = (): string => (path.length === 0 ? '' : ` under '${describePath(path)}'`);
  for (const key of properties || additionalProperties !== true ? Object.keys(map) : []) {
    const declared = own(properties, key);
    if (declared) {
      if (map[key] !== undefined) visitUnder(key, declared, map[key], path, problems);
    } else if (additionalProperties === false) {
      const fix = suggestName(key, Object.keys(properties ?? {}));
      problems.push({
        path: [...path, key],
        keyword: 'additionalProperties',
        problem: `Unknown key '${key}'${under()}.`,
        fix,
      });
    } else if (additionalProperties !== true) {
      visitUnder(key, additionalProperties, map[key], path, problems);
    }
  }
  for (const key of required) {
    if (own(map, key) !== undefined) continue;
    problems.push({
      path: [...path, key],
      keyword: 'required',
      problem: `'${key}' is missing${under()}.`,
      fix: 'Add it.',
    });
  }
}

/** When no alternative fits, the one with the fewest problems is taken to be the one that was meant. */
function visitNearest(alternatives: readonly Shape[], value: unknown, path: Path, problems: ShapeProblem[]): void {
  const ofItsType = alternatives.filter((alternative) => hasType(outlineOf(alternative).types, value));
  let nearest: ShapeProblem[] | undefined;
  for (const alternative of ofItsType.length > 0 ? ofItsType : alternatives) {
    const found = checkShape(alternative, value, path);
    if (found.length === 0) return;
    if (!nearest || distance(found) < distance(nearest)) nearest = found;
  }
  for (const problem of nearest ?? []) problems.push(problem);
}

/** A near miss counts half. */
function distance(problems: readonly ShapeProblem[]): number {
  return problems.reduce((sum, { fix }) => sum + (fix?.startsWith('Did you mean') ? 0.5 : 1), 0);
}

function outlineOf(shape: Shape): Outline {
  let outline = outlines.get(shape);
  if (!outline) {
    const { anyOf, items } = shape;
    const bounds = BOUNDS.filter(([keyword]) => shape[keyword] !== undefined);
    const constrainsValue = bounds.length > 0 || shape.enum !== undefined || shape.pattern !== undefined;
    outline = { types: typesOf(shape), bounds, constrainsValue, anyOf, items };
    outlines.set(shape, outline);
  }
  return outline;
}

/** Empty when any type will do. */
function typesOf(shape: Shape): readonly ShapeType[] {
  if (shape.type !== undefined) return typeof shape.type === 'string' ? [shape.type] : shape.type;
  const alternatives = shape.anyOf?.map(typesOf) ?? [];
  return alternatives.some((types) => types.length === 0) ? [] : alternatives.flat();
}

function hasType(types: readonly ShapeType[], value: unknown): boolean {
  return types.length === 0 || types.some((type) => TYPES[type].holds(value));
}

function describeValue(value: unknown): string {
  if (value === null || value === undefined) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  if (typeof value !== 'string') return String(value);
  return `the text '${value.length > 60 ? `${value.slice(0, 60)}…` : value}'`;
}

function fixForType(types: readonly ShapeType[], value: unknown): string | undefined {
  if (value === null || value === undefined) return 'Give it a value, or remove it.';
  if (typeof value === 'object') return undefined;
  if (types.includes('string')) return 'Put quotes around it.';
  if (types.includes('array')) return 'Put it in square brackets.';
  const isNumeric = types.includes('number') || types.includes('integer');
  return isNumeric && typeof value === 'string' && /^-?[\d.]+$/.test(value) ? 'Remove the quotes.' : undefined;
}

/** Counts code points, as JSON Schema does, but only as far as is needed to compare with `bound`. */
function characters(value: unknown, bound: number): number {
  if (typeof value !== 'string') return bound;
  return value.length > 2 * bound ? value.length : [...value].length;
}

function atLeast(count: number, unit: string): string {
  return count === 1 ? 'not be empty' : `have at least ${count} ${unit}`;
}
