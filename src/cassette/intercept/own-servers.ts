import type { IncomingMessage } from 'node:http';
import { REAL } from '../ambient/real-time.js';
import { loopbackPortOf } from '../matching/loopback.js';
import { inSession, type Session } from '../session.js';
import { patch } from './patch.js';

/** A request that has not arrived by then went to another process. */
const ARRIVAL_MS = 10_000;

/** Requests that were let through to a local port, oldest first. */
const onTheirWay = new Set<{ target: string; session: Session; sentAt: number }>();

/**
 * Carries a session into the app under test, when that is a server in this process. It was often started before the
 * cassette, and the calls that it makes for a request would otherwise go live.
 */
export function followIntoOwnServers(): void {
  patch(process.getBuiltinModule('node:net').Server.prototype, 'emit', ([event, message], callReal) => {
    if (event !== 'request' || onTheirWay.size === 0) return callReal();
    const request = message as IncomingMessage;
    const session = takeSession(`${request.socket.localPort} ${request.method} ${request.url}`);
    if (!session) return callReal();
    // The events of its body come from the connection, which knows no session.
    patch(request, 'emit', (_args, emit) => inSession(session, emit));
    return inSession(session, callReal);
  });
}

/** Called for a request that is about to pass through. */
export function noteDeparture(session: Session, method: string, url: string): void {
  const port = loopbackPortOf(url);
  if (port === undefined) return;
  const sentAt = REAL.now();
  for (const visit of onTheirWay) {
    if (sentAt - visit.sentAt < ARRIVAL_MS) break;
    onTheirWay.delete(visit);
  }
  onTheirWay.add({
    target: `${port} ${method} ${url.replace(/^\w+:\/\/[^/]*/, '')}`,
    session: session.whole ?? session,
    sentAt,
  });
}

function takeSession(target: string): Session | undefined {
  for (const visit of onTheirWay) {
    if (visit.target !== target) continue;
    onTheirWay.delete(visit);
    return visit.session;
  }
  return undefined;
}
