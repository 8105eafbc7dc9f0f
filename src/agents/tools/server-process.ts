import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { getDefaultEnvironment } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import spawn from 'cross-spawn';
import { onExit } from 'signal-exit';
import { messageOf } from '../../support/user-error.js';

const GRACE_MS = 500;
const STDERR_KEPT = 64 * 1024;
const HAS_PROCESS_GROUPS = process.platform !== 'win32';

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

/**
 * MCP over a child's stdio. The SDK's own transport signals only the child, which leaves the real server running when
 * the command is a launcher such as `npx` or a shell script. This one stops the child's whole process group.
 */
export class ServerProcess implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** How the process ended, once it has. */
  ending: string | undefined;
  /** The end of what it wrote to stderr. */
  stderr = '';
  readonly #launch: Launch;
  readonly #incoming = new ReadBuffer();
  #child: ChildProcessWithoutNullStreams | undefined;
  #closed: Promise<void> = Promise.resolve();

  constructor(launch: Launch) {
    this.#launch = launch;
  }

  async start(): Promise<void> {
    const { command, args, env, cwd } = this.#launch;
    const options = {
      cwd,
      env: { ...getDefaultEnvironment(), ...env },
      detached: HAS_PROCESS_GROUPS,
      windowsHide: true,
    };
    const child = spawn(command, args, options) as ChildProcessWithoutNullStreams;
    this.#child = child;
    const forget = onExit(() => this.#signal('SIGKILL'));

    child.stdout.on('data', (chunk: Buffer) => this.#read(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_KEPT);
    });
    // A write to a dead server fails, and its exit says why.
    child.stdin.on('error', () => undefined);
    child.on('error', (error: NodeJS.ErrnoException) => {
      this.ending ??= error.code === 'ENOENT' ? `there is no command '${command}'` : error.message;
    });
    child.on('exit', (code, signal) => {
      this.ending ??= signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
      this.#signal('SIGKILL');
      // A process that has left the group may still hold the pipes, and must not keep us waiting.
      setTimeout(() => {
        child.stdout.destroy();
        child.stderr.destroy();
      }, GRACE_MS).unref();
    });
    this.#closed = new Promise((resolve) => {
      child.on('close', () => {
        this.#child = undefined;
        forget();
        this.onclose?.();
        resolve();
      });
    });
    await once(child, 'spawn');
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
  }

  /** Closes the server's input, as MCP asks, and signals it only if it stays. */
  async close(): Promise<void> {
    this.#child?.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await Promise.race([this.#closed, delay(GRACE_MS, undefined, { ref: false })]);
      this.#signal(signal);
    }
    await this.#closed;
  }

  #read(chunk: Buffer): void {
    try {
      this.#incoming.append(chunk);
    } catch (error) {
      this.ending ??= `it sent too large a message (${messageOf(error)})`;
      this.#signal('SIGKILL');
    }
    for (;;) {
      try {
        const message = this.#incoming.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Many servers log to stdout, and a line that is no message does no harm.
      }
    }
  }

  #signal(signal: NodeJS.Signals): void {
    const pid = this.#child?.pid;
    if (pid === undefined) return;
    try {
      process.kill(HAS_PROCESS_GROUPS ? -pid : pid, signal);
    } catch {
      // Nothing of it is left.
    }
  }
}
