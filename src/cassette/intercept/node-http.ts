import type { Agent, ClientRequest, RequestOptions } from 'node:http';
import type { Socket } from 'node:net';
import type { Session } from '../session.js';
import { connectInMemory, type Route } from './node-http-call.js';
import { noteDeparture } from './own-servers.js';
import { sessionOfRequest } from './strays.js';

type PoolingAgent = Agent & {
  options?: RequestOptions;
  addRequest(request: ClientRequest, options: RequestOptions): void;
  /** Set on the agent with which MSW and nock replace the user's. They connect through it for what they pass on. */
  customAgent?: unknown;
};

/**
 * Meets the requests of `node:http` and `node:https`. Each `ClientRequest` assigns `this.agent` and then asks it for
 * a socket, so this one place sees them all: however `request` was imported or saved, and whatever the agent is.
 */
export function interceptNodeHttp(): void {
  const { ClientRequest } = process.getBuiltinModule('node:http');
  Object.defineProperty(ClientRequest.prototype, 'agent', {
    configurable: true,
    set(this: ClientRequest, agent: PoolingAgent | undefined) {
      const session = sessionOfRequest();
      const value = session && agent ? divert(agent, session) : agent;
      Object.defineProperty(this, 'agent', { value, writable: true, enumerable: true, configurable: true });
    },
  });
}

function divert(agent: PoolingAgent, session: Session): PoolingAgent {
  const addRequest = (request: ClientRequest, options: RequestOptions): void => {
    Reflect.set(request, 'agent', agent);
    const host = options.host?.includes(':') ? `[${options.host}]` : options.host;
    const route: Route = { origin: `${request.protocol}//${host}:${options.port}`, options, agent };
    // A tunnel or an upgrade is left to the guard on connections.
    const isHttp = request.method !== 'CONNECT' && !request.hasHeader('upgrade');
    const target = request.path.startsWith('/') ? route.origin + request.path : request.path;
    if (!isHttp || session.passesThrough(target)) {
      if (isHttp) noteDeparture(session, request.method, target);
      agent.addRequest(request, options);
    } else if ('customAgent' in agent) {
      connectBeneath(agent, session, route);
      agent.addRequest(request, options);
    } else {
      const socket = connectInMemory(session, route);
      socket.setTimeout(options.timeout ?? agent.options?.timeout ?? 0);
      request.onSocket(socket as unknown as Socket);
    }
  };
  return new Proxy(agent, { get: (target, key) => (key === 'addRequest' ? addRequest : Reflect.get(target, key)) });
}

/** The user's own mocks come first; only what they pass on is ours. */
function connectBeneath(mockAgent: PoolingAgent, session: Session, route: Route): void {
  const http = process.getBuiltinModule('node:http');
  const { globalAgent } = route.origin.startsWith('https:') ? process.getBuiltinModule('node:https') : http;
  const agent = (mockAgent.customAgent || globalAgent) as Agent;
  mockAgent.customAgent = Object.assign(new http.Agent(), {
    createConnection: () => connectInMemory(session, { ...route, agent, isFromMock: true }),
  });
}
