import type { Agent, ClientRequest, IncomingMessage, RequestOptions, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { nextTurn } from '../ambient/real-time.js';
import { BodyLog, readUpload } from '../bodies/body-log.js';
import { hasBody, headerValue, pairsOfRaw } from '../headers.js';
import { inSession, outsideSession, type Reply, type Session } from '../session.js';
import { MemorySocket } from './memory-socket.js';

/** Where a request was going, and how it would have got there. */
export interface Route {
  origin: string;
  options: RequestOptions;
  agent: Agent;
  /** A mock of the user's has passed the request on. */
  isFromMock?: boolean;
}

const CRLF = Buffer.from('\r\n');
const receivers = new WeakMap<Duplex, (incoming: IncomingMessage | Error) => void>();
let parser: Server | undefined;

/** A socket for one request, which the session answers. */
export function connectInMemory(session: Session, route: Route): MemorySocket {
  const socket = new MemorySocket(route.origin.startsWith('https:'));
  socket.once('free', () => socket.destroy());
  receivers.set(socket.peer, (incoming) => {
    if (incoming instanceof Error) socket.destroy(incoming);
    else void inSession(session, () => answer(session, route, incoming, socket));
  });
  parser ??= createParser();
  parser.emit('connection', socket.peer);
  return socket;
}

/** A server that never listens: it is there to read what clients write. */
function createParser(): Server {
  const receive = (incoming: IncomingMessage): void => receivers.get(incoming.socket)?.(incoming);
  return process
    .getBuiltinModule('node:http')
    .createServer({ maxHeaderSize: 2 ** 20, requireHostHeader: false }, receive)
    .on('checkExpectation', receive)
    .on('clientError', (error, peer) => receivers.get(peer)?.(error));
}

async function answer(session: Session, route: Route, incoming: IncomingMessage, socket: MemorySocket): Promise<void> {
  const givingUp = new AbortController();
  const giveUp = (): void => givingUp.abort();
  socket.once('close', giveUp);
  let hasBegun = false;
  try {
    const method = incoming.method ?? 'GET';
    const body = await readUpload(incoming.iterator({ destroyOnReturn: false }));
    const reply = await session.answer({
      request: { method, url: urlOf(incoming, route.origin), headers: pairsOfRaw(incoming.rawHeaders), body },
      signal: givingUp.signal,
      sendLive: (stop) => outsideSession(() => sendLive(route, incoming, body, stop)),
    });
    hasBegun = true;
    await writeReply(socket, reply, method);
    socket.off('close', giveUp);
  } catch (error) {
    // The client reads what has arrived first. Node makes its own "aborted" error for a reply that is cut short.
    await nextTurn();
    const isCut = hasBegun && (error as Error).message === 'aborted';
    socket.destroy(isCut ? undefined : (error as Error));
  }
}

/** A request to a proxy names the whole URL. */
function urlOf({ url = '/', headers }: IncomingMessage, origin: string): string {
  if (!url.startsWith('/')) return new URL(url, origin).href;
  const named = headers.host && URL.parse(`${origin.slice(0, origin.indexOf('//'))}//${headers.host}${url}`);
  return (named || new URL(origin + url)).href;
}

async function writeReply(socket: MemorySocket, reply: Reply, method: string): Promise<void> {
  const { status, statusText, headers } = reply;
  const lines = headers.map(([name, value]) => `${name}: ${value}\r\n`).join('');
  socket.receive(Buffer.from(`HTTP/1.1 ${status} ${statusText}\r\n${lines}\r\n`, 'latin1'));
  const isChunked = hasBody(method, status) && /chunked/i.test(headerValue(headers, 'transfer-encoding') ?? '');
  const frame = (chunk: Buffer): Buffer =>
    Buffer.concat([Buffer.from(`${chunk.length.toString(16)}\r\n`), chunk, CRLF]);
  for await (const chunk of reply.body) {
    if (chunk.length > 0) socket.receive(isChunked ? frame(chunk) : chunk);
  }
  if (isChunked) socket.receive(frame(Buffer.alloc(0)));
  socket.push(null);
}

function sendLive(route: Route, incoming: IncomingMessage, body: Buffer, signal: AbortSignal): Promise<Reply> {
  return new Promise((resolve, reject) => {
    const { method, url: path, rawHeaders } = incoming;
    const { agent, options } = route;
    const protocol = new URL(route.origin).protocol;
    const bare = { headers: undefined, auth: undefined, setHost: false };
    const request = openRequest(route, { ...options, ...bare, protocol, agent, method, path, signal });
    for (let index = 0; index < rawHeaders.length; index += 2) {
      request.appendHeader(rawHeaders[index] as string, rawHeaders[index + 1] as string);
    }
    request.on('error', reject).on('response', (response) => {
      const log = new BodyLog();
      // A reset reaches the request first. The reply only hears that it was "aborted".
      request.on('error', (error) => log.fail(error));
      response.on('data', (chunk) => log.push(chunk));
      response.on('end', () => log.end()).on('error', (error) => log.fail(error));
      const { statusCode: status = 0, statusMessage: statusText = '' } = response;
      resolve({ status, statusText, headers: pairsOfRaw(response.rawHeaders), body: log });
    });
    request.end(body);
  });
}

function openRequest({ isFromMock }: Route, options: RequestOptions): ClientRequest {
  // Proxy agents look for `https.request` on the stack to tell the protocol. A mock has replaced that function, though.
  if (options.protocol === 'https:' && !isFromMock) return process.getBuiltinModule('node:https').request(options);
  const unpatched = process.getBuiltinModule('node:_http_client') as typeof import('node:http');
  return new unpatched.ClientRequest(options);
}
