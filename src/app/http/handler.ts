import { tryParseJson } from '../../support/try-parse-json.js';
import { isObject, mapValues, own } from '../../support/values.js';
import type { AnyApplication } from '../application.js';
import { demandFunction, demandOptions } from '../define/checks.js';
import { errorOptions } from '../define/operation.js';
import type { Principal } from '../dispatch/permissions.js';
import type { DispatchResult } from '../dispatch/result.js';
import { type Awaitable, callQuietly } from '../promises.js';
import { createRouter, type Route, type RouteMatch } from './routes.js';

export interface HttpHandler {
  fetch(request: Request): Promise<Response>;
}

export interface AuthenticationRequest {
  readonly method: string;
  readonly path: string;
  /** Looks a header up by its name, in any case. */
  headers(name: string): string | undefined;
}

export interface HttpHandlerOptions {
  /** Gives the caller, or `null` for an anonymous one. */
  readonly authenticate?: ((request: AuthenticationRequest) => Awaitable<Principal | null | undefined>) | undefined;
  /** Gets what a 500 reply leaves out: the fault, or what was thrown. */
  readonly onError?:
    | ((error: unknown, request: { method: string; path: string; operationId?: string }) => unknown)
    | undefined;
}

/** Serves the operations that have an `http` route, as a function from `Request` to `Response`. */
export function createHttpHandler(app: AnyApplication, options: HttpHandlerOptions = {}): HttpHandler {
  demandOptions(options, ['authenticate', 'onError'], 'createHttpHandler()');
  for (const [name, hook] of Object.entries(options)) if (hook !== undefined) demandFunction(hook, `'${name}'`);
  const routesFor = createRouter(app.operations);

  async function answer(request: Request, url: URL, { route, params }: RouteMatch): Promise<Response> {
    const principal = await options.authenticate?.({
      method: request.method,
      path: url.pathname,
      headers: (name) => request.headers.get(name) ?? undefined,
    });
    if (!app.authorize(route.operation, principal)) return failure(403, { code: 'PERMISSION_DENIED' });
    const text = await request.text();
    const body = text.trim() === '' ? {} : tryParseJson(text);
    if (body === undefined) return failure(400, { code: 'INVALID_JSON' });
    const input = isObject(body) ? { ...body, ...queryOf(url), ...params } : body;
    return replyTo(await app.dispatch(route.operation, { input, principal, signal: request.signal }), route);
  }

  return {
    async fetch(request) {
      const url = new URL(request.url);
      const matches = routesFor(url.pathname);
      const match = matches.find(({ route }) => route.method === request.method);
      if (!match) return noRoute(matches);
      try {
        return await answer(request, url, match);
      } catch (error) {
        const place = { method: request.method, path: url.pathname, operationId: match.route.operation.id };
        callQuietly(() => options.onError?.(error, place));
        return failure(500, { code: 'INTERNAL' });
      }
    },
  };
}

/** Throws a fault, for `onError`. */
function replyTo(result: DispatchResult, { operation, status = 200 }: Route): Response {
  if (result.kind === 'completed') {
    const { outcome } = result;
    if (outcome.ok) return Response.json(outcome, { status });
    return failure(errorOptions(own(operation.errors, outcome.error.code) ?? {}).http ?? 422, outcome.error);
  }
  const { error } = result;
  if (error.code === 'INVALID_INPUT') return failure(400, { code: error.code, issues: error.issues });
  if (error.code === 'PERMISSION_DENIED') return failure(403, { code: error.code });
  throw error;
}

function noRoute(otherMethods: readonly RouteMatch[]): Response {
  if (otherMethods.length === 0) return failure(404, { code: 'NOT_FOUND' });
  const allow = [...new Set(otherMethods.map(({ route }) => route.method))].sort().join(', ');
  return failure(405, { code: 'METHOD_NOT_ALLOWED' }, { allow });
}

/** A name that is given more than once has a list of values. */
function queryOf({ searchParams }: URL): Record<string, unknown> {
  const query = new Map<string, string[]>();
  for (const [name, value] of searchParams) {
    if (!query.has(name)) query.set(name, []);
    query.get(name)?.push(value);
  }
  return mapValues(Object.fromEntries(query), (values) => (values.length > 1 ? values : values[0]));
}

function failure(status: number, error: object, headers?: Record<string, string>): Response {
  return Response.json({ ok: false, error }, { status, headers });
}
