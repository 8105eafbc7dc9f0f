import { tryParseJson } from '../../support/try-parse-json.js';
import { demandFunction, demandOptions } from '../define/checks.js';
import type { Principal } from '../dispatch/permissions.js';
import type { Awaitable } from '../promises.js';

/** Holds the `principal` of a test request as JSON, for a test's `authenticate` hook to read. */
export const TEST_PRINCIPAL_HEADER = 'x-realm-replay-test-principal';

const ORIGIN = 'http://app.test';

export interface TestHttpOptions {
  /** These win over the headers that the body, `principal` and `token` set. */
  readonly headers?: ConstructorParameters<typeof Headers>[0];
  readonly principal?: Principal | undefined;
  /** Sent as `authorization: Bearer <token>`. */
  readonly token?: string | undefined;
}

export interface TestHttpRequest extends TestHttpOptions {
  readonly method: string;
  readonly path: string;
  /** Sent as JSON. */
  readonly body?: unknown;
}

export interface TestHttpResponse {
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
  /** The parsed text; `undefined` if that is empty or not JSON. */
  readonly body: unknown;
}

type WithoutBody = (path: string, options?: TestHttpOptions) => Promise<TestHttpResponse>;
type WithBody = (path: string, body?: unknown, options?: TestHttpOptions) => Promise<TestHttpResponse>;

export interface TestHttpClient {
  readonly get: WithoutBody;
  readonly delete: WithoutBody;
  readonly post: WithBody;
  readonly put: WithBody;
  readonly patch: WithBody;
  readonly request: (request: TestHttpRequest) => Promise<TestHttpResponse>;
}

/** A client for any `{ fetch(request) }` handler. It opens no socket. */
export function testHttp(handler: { fetch(request: Request): Awaitable<Response> }): TestHttpClient {
  demandFunction(handler?.fetch, "The handler's fetch");
  const request = async (given: TestHttpRequest): Promise<TestHttpResponse> => {
    const response = await handler.fetch(buildRequest(given));
    const text = await response.text();
    return { status: response.status, headers: response.headers, text, body: tryParseJson(text) };
  };
  return {
    get: (path, options) => request({ ...options, method: 'GET', path }),
    delete: (path, options) => request({ ...options, method: 'DELETE', path }),
    post: (path, body, options) => request({ ...options, method: 'POST', path, body }),
    put: (path, body, options) => request({ ...options, method: 'PUT', path, body }),
    patch: (path, body, options) => request({ ...options, method: 'PATCH', path, body }),
    request,
  };
}

function buildRequest(given: TestHttpRequest): Request {
  demandOptions(given, ['method', 'path', 'body', 'headers', 'principal', 'token'], 'A test request');
  const { method, path, body, principal, token } = given;
  const headers = new Headers(given.headers);
  const setUnlessGiven = (name: string, value: string) => headers.has(name) || headers.set(name, value);
  if (body !== undefined) setUnlessGiven('content-type', 'application/json');
  if (token !== undefined) setUnlessGiven('authorization', `Bearer ${token}`);
  if (principal) setUnlessGiven(TEST_PRINCIPAL_HEADER, principalHeader(principal));
  // Joined as text, because URL resolution would take the start of `//notes` for a host.
  const url = path.startsWith('/') ? ORIGIN + path : new URL(path, ORIGIN);
  return new Request(url, { method: method.toUpperCase(), headers, body: JSON.stringify(body) });
}

/** JSON has no Set, and a header cannot hold every character of a name. */
function principalHeader(principal: Principal): string {
  const json = JSON.stringify({ ...principal, permissions: [...principal.permissions] });
  return json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
