import { readText } from '../support/read-text.js';
import { messageOf, UserError } from '../support/user-error.js';
import { isObject } from '../support/values.js';

export interface Route {
  method: string;
  segments: string[];
  status: number;
  body: unknown;
  echo: string[] | undefined;
}

const EXAMPLE = 'Write each route as "GET /repos/:owner/:repo": { "status": 200, "body": {} }.';

export function readRoutes(file: string): Route[] {
  const text = readText(file);
  const refuse = (problem: string): UserError => new UserError(problem, { file, fix: EXAMPLE });
  let routes: unknown;
  try {
    routes = JSON.parse(text);
  } catch (error) {
    throw refuse(`The file is not JSON: ${messageOf(error)}`);
  }
  if (!isObject(routes)) throw refuse('The file must hold an object of routes.');

  return Object.entries(routes).map(([name, reply]) => {
    const [, method, path] = /^([A-Za-z]+) +(\/\S*)$/.exec(name) ?? [];
    if (!method || !path) throw refuse(`The route "${name}" is not a method and a path.`);
    if (path.includes('?')) throw refuse(`The route "${name}" has a query string, which is never matched.`);
    if (!isObject(reply) || !isStatus(reply.status))
      throw refuse(`The route "${name}" needs a status from 200 to 599.`);
    const { status, body, echo } = reply;
    if (echo !== undefined && !isNames(echo))
      throw refuse(`The echo of route "${name}" must be a list of field names.`);
    return { method: method.toUpperCase(), segments: path.split('/'), status, body, echo };
  });
}

/** The first route that fits. The query string plays no part. */
export function findRoute(routes: Route[], method: string | undefined, url: string): Route | undefined {
  const [path = ''] = url.split('?', 1);
  const segments = path.split('/');
  const fits = (wanted: string, index: number): boolean =>
    wanted.startsWith(':') ? segments[index] !== '' : wanted === segments[index];
  return routes.find(
    (route) => route.method === method && route.segments.length === segments.length && route.segments.every(fits),
  );
}

function isStatus(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 200 && value <= 599;
}

function isNames(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string');
}
