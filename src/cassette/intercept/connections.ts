import type { ClientHttp2Session } from 'node:http2';
import type { LookupFunction, Socket, TcpNetConnectOpts } from 'node:net';
import { currentSession } from '../session.js';
import { patch } from './patch.js';

/** Node keeps the name that a socket was opened with, and the server that accepted it, without documenting them. */
type NodeSocket = Socket & { _host?: string | null; server?: unknown };

const UNRECORDABLE = 'from a client that cassettes cannot record (such as WebSocket, HTTP/2 or a database driver)';

/** The paths of local sockets, which a socket does not keep. */
const socketPaths = new WeakMap<Socket, string>();
let guardsHttp2 = false;
let mayHaveHttp2Session = false;

/** Asks the session about every use of the network that no HTTP adapter has met. */
export function guardConnections(): void {
  mayHaveHttp2Session = isHttp2Loaded();
  guardSockets();
  guardDatagrams();
  guardLookups();
}

/** An HTTP/2 session that was opened earlier writes to its socket natively, past the guard on sockets. */
export function guardOpenHttp2Sessions(): void {
  if (guardsHttp2 || !mayHaveHttp2Session || !isHttp2Loaded()) return;
  guardsHttp2 = true;
  // The class is not exported, so it is taken from a session over a stream that leads nowhere.
  const { Duplex } = process.getBuiltinModule('node:stream');
  const createConnection = () => new Duplex({ read() {}, write() {} });
  const sample = process.getBuiltinModule('node:http2').connect('http://localhost', { createConnection });
  sample.on('error', () => {}).destroy();
  patch<ClientHttp2Session>(Object.getPrototypeOf(sample), 'request', (_args, callReal, { socket, destroyed }) => {
    const refusal = destroyed ? undefined : refuseOpenSocket(socket, 'an HTTP/2 request');
    if (refusal) throw refusal;
    return callReal();
  });
}

function isHttp2Loaded(): boolean {
  return (Reflect.get(process, 'moduleLoadList') as string[]).includes('NativeModule http2');
}

function guardSockets(): void {
  const { Socket } = process.getBuiltinModule('node:net');
  patch<Socket>(Socket.prototype, 'connect', (args, callReal, socket) => {
    const { path, host, port } = targetOf(args);
    mayHaveHttp2Session = true;
    if (path) socketPaths.set(socket, path);
    const refusal = path ? refuse('a connection', path) : refuse('a connection', host || 'localhost', Number(port));
    if (!refusal) return callReal();
    // A look-up that fails takes the socket down the path of a real failure, which every client is ready for.
    const lookup: LookupFunction = (_name, _options, done) => process.nextTick(done, refusal);
    return callReal([{ host: 'refused.invalid', port: 1, lookup }]);
  });
  // A kept-alive socket may have been opened before the session began.
  for (const method of ['write', 'end']) {
    patch<Socket>(Socket.prototype, method, ([data], callReal, socket) => {
      const hasData = Boolean(data) && typeof data !== 'function';
      const refusal = hasData && refuseOpenSocket(socket, 'a write on an open connection');
      if (refusal) socket.destroy(refusal);
      return callReal();
    });
  }
}

function targetOf(args: unknown[]): Partial<TcpNetConnectOpts> & { path?: string } {
  // `net.connect` passes on its arguments as one list.
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  if (typeof first === 'object' && first !== null) return first;
  if (Number.isNaN(Number(first))) return { path: first };
  return { port: first, host: typeof second === 'string' ? second : undefined };
}

function refuseOpenSocket(socket: NodeSocket, action: string): Error | undefined {
  if (!currentSession() || socket.server || socket.connecting || socket.destroyed) return undefined;
  const path = socketPaths.get(socket);
  if (path) return refuse(action, path);
  // Standard output and the pipes of a child process are sockets too, but have no port.
  const { remotePort, remoteAddress = '' } = socket;
  return remotePort === undefined ? undefined : refuse(action, socket._host ?? remoteAddress, remotePort);
}

function guardDatagrams(): void {
  const { Socket } = process.getBuiltinModule('node:dgram');
  for (const method of ['send', 'connect']) {
    patch<InstanceType<typeof Socket>>(Socket.prototype, method, (args, callReal, socket) => {
      if (!currentSession()) return callReal();
      const given = method === 'send' ? args.slice(1) : args;
      const numbers = given.filter((value) => typeof value === 'number');
      // `send` may have an offset and a length before the port, and has no port on a connected socket.
      const { address, port } =
        numbers.length % 2 === 1
          ? { address: given.find((value) => typeof value === 'string'), port: numbers.at(-1) }
          : socket.remoteAddress();
      const refusal = refuse('a UDP message', address || 'localhost', port, '');
      if (refusal) throw refusal;
      return callReal();
    });
  }
}

function guardLookups(): void {
  const dns = process.getBuiltinModule('node:dns');
  const { isIP } = process.getBuiltinModule('node:net');
  for (const api of [dns, dns.Resolver.prototype, dns.promises, dns.promises.Resolver.prototype]) {
    for (const method of Object.getOwnPropertyNames(api).filter((name) => /^(?:lookup|resolve|reverse)/.test(name))) {
      patch(api, method, (args, callReal) => {
        const name = String(args[0]);
        // Listening on a port looks up its address, which needs no network.
        if (method === 'lookup' && (!args[0] || name === 'localhost' || isIP(name))) return callReal();
        const refusal = currentSession()?.refuse({ kind: 'connection', what: `a DNS look-up of ${name}`, host: name });
        if (!refusal) return callReal();
        const callback = args.at(-1);
        return typeof callback === 'function' ? process.nextTick(callback, refusal) : Promise.reject(refusal);
      });
    }
  }
}

function refuse(action: string, host: string, port?: number, detail = ` ${UNRECORDABLE}`): Error | undefined {
  const what = `${action} to ${port === undefined ? host : `${host}:${port}`}${detail}`;
  return currentSession()?.refuse({ kind: 'connection', what, host, port });
}
