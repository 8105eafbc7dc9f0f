import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../support/user-error.js';
import type { JsonObject } from '../../support/values.js';
import { VERSION } from '../../support/version.js';
import { AgentFailure } from '../agent-failure.js';
import { type Launch, ServerProcess } from './server-process.js';

const STDERR_LINES_SHOWN = 12;

/** One of the workflow's `mcp_servers`. */
export class ToolServer {
  readonly id: string;
  readonly tools = new Map<string, Tool>();
  readonly #process: ServerProcess;
  readonly #client = new Client({ name: 'realm-replay', version: VERSION });

  constructor(id: string, launch: Launch) {
    this.id = id;
    this.#process = new ServerProcess(launch);
  }

  /** Starts the server and reads its tools. Resolves to the problem, if there is one. */
  async start(signal: AbortSignal | undefined): Promise<string | undefined> {
    const stop = (): void => void this.close();
    signal?.addEventListener('abort', stop);
    try {
      signal?.throwIfAborted();
      await this.#client.connect(this.#process);
      if (this.#client.getServerCapabilities()?.tools) await this.#readTools();
      return undefined;
    } catch (error) {
      if (signal?.aborted) return `Interrupted while MCP server '${this.id}' was starting.`;
      const cause = this.#process.ending ?? messageOf(error);
      return `MCP server '${this.id}' did not start: ${cause}.${this.#lastWords()}\nCheck its command and args under mcp_servers. It runs in the project root.`;
    } finally {
      signal?.removeEventListener('abort', stop);
    }
  }

  call(name: string, args: JsonObject, timeoutMs: number): Promise<JsonObject> {
    return this.#client.callTool({ name, arguments: args }, undefined, { timeout: timeoutMs });
  }

  assertRunning(): void {
    if (this.#process.ending === undefined) return;
    throw new AgentFailure(
      `MCP server '${this.id}' stopped while it was needed: ${this.#process.ending}.${this.#lastWords()}`,
      'Run its command in the project root to see why, then record again.',
    );
  }

  close(): Promise<void> {
    return this.#process.close();
  }

  async #readTools(): Promise<void> {
    const asked = new Set<string | undefined>();
    let cursor: string | undefined;
    while (!asked.has(cursor)) {
      asked.add(cursor);
      const page = await this.#client.listTools({ cursor });
      for (const tool of page.tools) this.tools.set(tool.name, tool);
      cursor = page.nextCursor;
    }
  }

  /** Stack frames are left out, because they push the error itself out of sight. */
  #lastWords(): string {
    const lines = this.#process.stderr.split(/\r?\n/).filter((line) => line.trim() !== '' && !/^\s+at /.test(line));
    return lines
      .slice(-STDERR_LINES_SHOWN)
      .map((line) => `\n  | ${line}`)
      .join('');
  }
}
