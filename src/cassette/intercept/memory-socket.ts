const { Duplex } = process.getBuiltinModule('node:stream');

/** The client's end of a connection that goes nowhere. What it writes can be read from `peer`. */
export class MemorySocket extends Duplex {
  readonly connecting = false;
  readonly remoteAddress = '127.0.0.1';
  readonly encrypted: boolean;
  readonly authorized: boolean;
  readonly peer = new Duplex({
    read() {},
    write: (chunk, _encoding, done) => {
      this.receive(chunk);
      done();
    },
  });
  #idleTimer: NodeJS.Timeout | undefined;
  timeout = 0;

  constructor(isSecure: boolean) {
    super();
    this.encrypted = isSecure;
    this.authorized = isSecure;
  }

  receive(bytes: Buffer): void {
    this.#idleTimer?.refresh();
    this.push(bytes);
  }

  setTimeout(ms: number, onTimeout?: () => void): this {
    clearTimeout(this.#idleTimer);
    this.timeout = ms;
    this.#idleTimer = ms > 0 ? setTimeout(() => this.emit('timeout'), ms).unref() : undefined;
    if (onTimeout) this[ms > 0 ? 'once' : 'off']('timeout', onTimeout);
    return this;
  }

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  address(): object {
    return {};
  }

  getPeerCertificate(): object {
    return {};
  }

  override _read(): void {}

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#idleTimer?.refresh();
    this.peer.push(chunk);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearTimeout(this.#idleTimer);
    this.peer.destroy();
    done(error);
  }
}
