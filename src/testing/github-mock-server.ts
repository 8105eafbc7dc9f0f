import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../support/user-error.js';
import { isObject, own } from '../support/values.js';
import { findRoute, type Route, readRoutes } from './github-routes.js';

export interface GitHubMockServerHandle {
  url: string;
  close(): Promise<void>;
}

/** Starts a loopback server that answers from a JSON file of routes. With no port, the system picks a free one. */
export async function startGitHubMockServer(fixturePath: string, port = 0): Promise<GitHubMockServerHandle> {
  const routes = readRoutes(fixturePath);
  const { createServer } = await import('node:http');
  const server = createServer(async (request, response) => {
    const { status, body } = await answer(routes, request);
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (cause) {
    throw new Error(`GitHubMockServer: cannot bind to port ${port}: ${messageOf(cause)}`, { cause });
  }
  return {
    url: `http://localhost:${(server.address() as AddressInfo).port}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

async function answer(routes: Route[], request: IncomingMessage): Promise<{ status: number; body: unknown }> {
  const route = findRoute(routes, request.method, request.url ?? '');
  if (!route) return { status: 404, body: { error: 'no matching fixture route' } };
  if (!route.echo) return route;
  const { json } = await import('node:stream/consumers');
  try {
    const sent = await json(request);
    const fields = route.echo.map((field) => [field, isObject(sent) ? own(sent, field) : undefined]);
    return { status: route.status, body: Object.fromEntries(fields) };
  } catch {
    return { status: 400, body: { error: 'invalid JSON body' } };
  }
}
