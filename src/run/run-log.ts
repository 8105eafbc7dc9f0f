import type { AgentQuestion, GateQuestion, StepCall, ToolCall } from '../engine/driver.js';
import { hashOutput } from '../engine/evidence.js';
import type { EvidenceSnapshot } from '../engine/run-record.js';
import { type Entry, impliedOutput, Turns } from '../fixture/entries.js';
import { compareValues } from '../support/compare-values.js';
import { jsonCopy } from '../support/json-copy.js';
import { present } from '../support/present.js';
import type { JsonObject } from '../support/values.js';
import type { Flow, StoredForms } from './flow.js';

type Details = Partial<Entry>;

/** What each step was asked and how it was answered, which the engine's evidence leaves out. */
export class RunLog {
  readonly #flow: Flow;
  readonly #attempts = new Map<string, Details[]>();
  /** Questions to an agent and at a gate, which belong to the step's last entry. */
  readonly #questions = new Map<string, Details>();

  constructor(flow: Flow) {
    this.#flow = flow;
  }

  noteAttempt(step: string, details: Details): void {
    this.#attempts.set(step, [...(this.#attempts.get(step) ?? []), details]);
  }

  note(step: string, details: Details): void {
    this.#questions.set(step, { ...this.#questions.get(step), ...details });
  }

  /** Notes an answer. The one before it, if any, was refused. */
  noteAnswer(step: string, answer: JsonObject): void {
    const { answer: previous, refused = [] } = this.#questions.get(step) ?? {};
    this.note(step, { answer: jsonCopy(answer), ...(previous && { refused: [...refused, previous] }) });
  }

  /** The fixture's entries for some evidence, which must hold all the entries of each step in it. */
  entries(evidence: readonly EvidenceSnapshot[], forms: StoredForms): Entry[] {
    const executions = evidence.filter(({ kind }) => kind !== 'gate_response');
    const lastOfStep = new Map(executions.map((snapshot) => [snapshot.step_id, snapshot]));
    const turns = new Turns();
    return executions.map((snapshot) => {
      const step = snapshot.step_id;
      const attempt = this.#attempts.get(step)?.[turns.next(step)];
      const questions = lastOfStep.get(step) === snapshot ? this.#questions.get(step) : undefined;
      const entry: Entry = {
        step_id: step,
        status: snapshot.status,
        ...storedDetails({ error: snapshot.error, warn: snapshot.warn, ...attempt, ...questions }, forms),
      };
      const output = forms.pinned(snapshot.output_summary);
      const hash = output === snapshot.output_summary ? snapshot.evidence_hash : hashOutput(output);
      return { ...entry, ...this.#shownOutput(entry, snapshot, output, forms), evidence_hash: hash };
    });
  }

  #shownOutput(entry: Entry, snapshot: EvidenceSnapshot, output: unknown, forms: StoredForms): Details {
    if (snapshot.output_source === 'dependency') {
      return { output_of: this.#flow.definition.steps[entry.step_id]?.depends_on?.[0] };
    }
    return compareValues(forms.masked(impliedOutput(entry)), output).length === 0 ? {} : { output };
  }
}

export function askedOfCode(call: StepCall): Details {
  const { params } = call;
  if (call.kind === 'handler') {
    const { config } = call.context;
    return jsonCopy({
      handler: { name: call.handler, params },
      config: Object.keys(config).length > 0 ? config : undefined,
    });
  }
  const { service, method, operation, config } = call;
  return jsonCopy({ call: { service, method, operation, params }, config });
}

export function askedOfAgent({ step, prompt, profile, schema, tools }: AgentQuestion, flow: Flow): Details {
  const { structured_output, max_tool_calls, max_fan_out } = flow.definition.steps[step] ?? {};
  return { prompt, profile, schema, structured_output, tools, max_tool_calls, max_fan_out };
}

export function shownAtGate({ step, message, prompt, choices }: GateQuestion, flow: Flow): Details {
  // An agent step's prompt is pinned already.
  const ownPrompt = flow.definition.steps[step]?.execution === 'agent' ? undefined : prompt;
  return { gate: jsonCopy({ message, prompt: ownPrompt, choices }) };
}

export function shownToolCalls(calls: readonly ToolCall[] | undefined): Entry['tool_calls'] {
  if (!calls?.length) return undefined;
  return calls.map(({ server_id, tool, args, result, error }) =>
    jsonCopy({ tool: `${server_id}:${tool}`, args, result, error }),
  );
}

/** Details as a fixture holds them, in the order in which it shows them. */
export function storedDetails(details: Details, { portable, pinned }: StoredForms): Details {
  const { call, handler } = details;
  const stored: Details = {
    error: pinned(details.error),
    warn: pinned(details.warn),
    // A `volatile` path starts at the params, not at the call around them.
    call: call && { ...call, params: pinned(call.params) },
    handler: handler && { ...handler, params: pinned(handler.params) },
    config: pinned(details.config),
    model: details.model,
    profile: pinned(details.profile),
    prompt: pinned(details.prompt),
    schema: portable(details.schema),
    structured_output: details.structured_output,
    tools: details.tools,
    max_tool_calls: details.max_tool_calls,
    max_fan_out: details.max_fan_out,
    tool_calls: portable(details.tool_calls),
    gate: pinned(details.gate),
    reply: portable(details.reply),
    result: portable(details.result),
    answer: portable(details.answer),
    refused: portable(details.refused),
    choice: details.choice,
  };
  return present(stored);
}
