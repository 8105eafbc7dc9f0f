import { suggestName } from '../../support/suggest.js';
import { mapValues, own } from '../../support/values.js';
import type { McpServerDefinition } from '../../workflow/definition.js';
import type { AgentOptions } from '../agent-options.js';
import type { ToolDefinition } from '../llm-provider.js';
import type { ToolServer } from './tool-server.js';

export interface OfferedTool {
  definition: ToolDefinition;
  server: ToolServer;
}

/** The tool servers of one recording, and the tools that each step may use. */
export class Toolbox {
  readonly #options: AgentOptions;
  readonly #servers = new Map<string, ToolServer>();
  readonly #toolsByStep = new Map<string, OfferedTool[]>();

  constructor(options: AgentOptions) {
    this.#options = options;
  }

  /** Starts the servers that these steps need and finds their tools. Resolves to every problem. */
  async open(steps: string[]): Promise<string[]> {
    const needed = new Set(steps.flatMap((step) => this.#listedTools(step).map(({ serverId }) => serverId)));
    const declared = (this.#options.definition.mcp_servers ?? []).filter(({ id }) => needed.has(id));
    const startProblems = await Promise.all(declared.map((server) => this.#start(server)));
    return [...startProblems.flat(), ...steps.flatMap((step) => this.#findTools(step))];
  }

  toolsOf(step: string): OfferedTool[] {
    return this.#toolsByStep.get(step) ?? [];
  }

  async close(): Promise<void> {
    await Promise.all([...this.#servers.values()].map((server) => server.close()));
  }

  async #start({ id, command, args = [], env: declaredEnv = {} }: McpServerDefinition): Promise<string[]> {
    const { env, unset } = fillEnvironment(declaredEnv);
    if (unset.length > 0) {
      return unset.map(
        (name) => `MCP server '${id}': env var ${name} is not set. Set it in the environment or in .env.`,
      );
    }
    this.#options.noteSecrets(env);

    const { ToolServer } = await import('./tool-server.js');
    const server = new ToolServer(id, { command, args: args.map(String), env, cwd: this.#options.root });
    const problem = await server.start(this.#options.signal);
    if (problem === undefined) {
      this.#servers.set(id, server);
      return [];
    }
    await server.close();
    return [problem];
  }

  #findTools(step: string): string[] {
    const problems: string[] = [];
    const byName = new Map<string, OfferedTool>();
    const declared = (this.#options.definition.mcp_servers ?? []).map(({ id }) => id);
    for (const { id, serverId, name } of this.#listedTools(step)) {
      const server = this.#servers.get(serverId);
      const tool = server?.tools.get(name);
      const rival = byName.get(name)?.definition.id;
      if (!declared.includes(serverId)) {
        problems.push(`Step '${step}': mcp_servers has no '${serverId}'. ${suggestName(serverId, declared)}`);
      } else if (server && !tool) {
        const fix = suggestName(name, [...server.tools.keys()]);
        problems.push(`Step '${step}': MCP server '${serverId}' has no tool '${name}' (MCP_TOOL_NOT_FOUND). ${fix}`);
      } else if (rival !== undefined && rival !== id) {
        problems.push(
          `Step '${step}': ${rival} and ${id} have the same name (MCP_TOOL_NAME_COLLISION). List only one of them in a step.`,
        );
      } else if (server && tool) {
        const { description = '', inputSchema } = tool;
        byName.set(name, { server, definition: { id, serverId, name, description, inputSchema } });
      }
    }
    this.#toolsByStep.set(step, [...byName.values()]);
    return problems;
  }

  #listedTools(step: string): { id: string; serverId: string; name: string }[] {
    return (own(this.#options.definition.steps, step)?.tools ?? []).map((id) => {
      const [serverId = '', ...rest] = id.split(':');
      return { id, serverId, name: rest.join(':') };
    });
  }
}

function fillEnvironment(declared: Record<string, string>): { env: Record<string, string>; unset: string[] } {
  const unset = new Set<string>();
  const env = mapValues(declared, (value) =>
    String(value).replace(/\$\{([^${}]+)\}/g, (_reference, name: string) => {
      const found = own(process.env, name);
      if (found === undefined) unset.add(name);
      return found ?? '';
    }),
  );
  return { env, unset: [...unset] };
}
