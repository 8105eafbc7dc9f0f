import type { ToolCall } from '../../engine/driver.js';
import { messageOf } from '../../support/user-error.js';
import { isObject, type JsonObject, mapStrings } from '../../support/values.js';
import type { StepDefinition } from '../../workflow/definition.js';
import type { ToolDefinition, ToolStepOptions } from '../llm-provider.js';
import { timerMs } from '../timed-request.js';
import type { OfferedTool } from './toolbox.js';

const DEFAULT_MAX_TOOL_CALLS = 20;
const DEFAULT_TOOL_TIMEOUT_SECONDS = 30;
const FAN_OUT_TOOLS = ['start_run', 'start_run_batch'];

interface Hooks {
  hideSecrets(text: string): string;
  progress(text: string): void;
}

/** The tools of one step: runs calls one after another within the step's limits, and keeps their record. */
export class StepTools {
  readonly definitions: ToolDefinition[];
  readonly limits: Pick<ToolStepOptions, 'maxToolCalls' | 'maxFanOut' | 'toolTimeoutMs'>;
  readonly calls: ToolCall[] = [];
  readonly #offered: OfferedTool[];
  readonly #hooks: Hooks;
  #spent = 0;
  #fannedOut = 0;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(offered: OfferedTool[], step: StepDefinition, hooks: Hooks) {
    this.definitions = offered.map(({ definition }) => definition);
    this.limits = {
      maxToolCalls: step.max_tool_calls ?? DEFAULT_MAX_TOOL_CALLS,
      maxFanOut: step.max_fan_out,
      toolTimeoutMs: timerMs(step.tool_timeout ?? DEFAULT_TOOL_TIMEOUT_SECONDS),
    };
    this.#offered = offered;
    this.#hooks = hooks;
  }

  get exhausted(): boolean {
    return this.#spent >= this.limits.maxToolCalls || this.#fannedOut >= (this.limits.maxFanOut ?? Infinity);
  }

  /** Takes one from `max_tool_calls`, which a corrected answer costs too. */
  spend(): void {
    this.#spent += 1;
  }

  /** Resolves to the MCP result. Neither that nor an error holds a secret. */
  call(name: string, args: unknown): Promise<JsonObject> {
    const result = this.#queue.then(() => this.#callNow(name, args));
    this.#queue = result.catch(() => undefined);
    return result;
  }

  assertServersRunning(): void {
    for (const { server } of this.#offered) server.assertRunning();
  }

  async #callNow(name: string, args: unknown): Promise<JsonObject> {
    if (this.exhausted) throw new Error('tool call budget exhausted');
    // A call that cannot be made is paid for too, so a model that keeps making them still comes to an end.
    this.spend();
    const tool = this.#offered.find(({ definition }) => definition.name === name || definition.id === name);
    if (!tool) throw new Error(`this step has no tool '${name}'`);
    if (!isObject(args)) throw new Error('the arguments must be a JSON object');
    if (FAN_OUT_TOOLS.includes(tool.definition.name)) this.#fannedOut += 1;
    return this.#run(tool, args);
  }

  async #run({ definition, server }: OfferedTool, args: JsonObject): Promise<JsonObject> {
    const { hideSecrets, progress } = this.#hooks;
    progress(`calling ${definition.id}`);
    const call: ToolCall = { server_id: server.id, tool: definition.name, args, result: null, duration_ms: 0 };
    const started = performance.now();
    try {
      const result = mapStrings(await server.call(definition.name, args, this.limits.toolTimeoutMs), hideSecrets);
      call.result = JSON.stringify(result);
      if (result.isError === true) call.error = errorText(result);
      return result;
    } catch (error) {
      call.error = hideSecrets(messageOf(error));
      throw new Error(call.error);
    } finally {
      call.duration_ms = Math.round(performance.now() - started);
      this.calls.push(call);
    }
  }
}

function errorText({ content }: JsonObject): string {
  const texts = (Array.isArray(content) ? content : []).flatMap((part: JsonObject) => part.text ?? []);
  return texts.join('\n') || 'The tool reported an error.';
}
