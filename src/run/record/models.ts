import { missingKey, modelLabel } from '../../agents/model-choice.js';
import { findEncoded } from '../../cassette/secrets/encodings.js';
import type { Secrets } from '../../cassette/secrets/secrets.js';
import { replaceSpans } from '../../cassette/secrets/spans.js';
import { findMarks } from '../../cassette/secrets/stand-ins.js';
import { UserError } from '../../support/user-error.js';
import type { RecordHost } from './host.js';
import type { Plan } from './plan.js';

type Agents = Awaited<ReturnType<typeof import('../../agents/start-agents.js').startAgents>>;

/** The model and tool servers of one recording. Their libraries load, and the servers start, on first use. */
export class Models {
  readonly #plan: Plan;
  readonly #host: RecordHost;
  readonly #secrets: Secrets;
  #agents: Promise<Agents> | undefined;

  constructor(plan: Plan, host: RecordHost, secrets: Secrets) {
    this.#plan = plan;
    this.#host = host;
    this.#secrets = secrets;
  }

  get label(): string | undefined {
    return this.#plan.model && modelLabel(this.#plan.model);
  }

  start(): Promise<Agents> {
    this.#agents ??= this.#start();
    return this.#agents;
  }

  async close(): Promise<void> {
    const agents = await this.#agents?.catch(() => undefined);
    await agents?.close();
  }

  /** For text that a model reads. It gets no stand-in, which it could pass on to a tool or a live service. */
  #redact(text: string): string {
    this.#secrets.learnValue(text, 'tools');
    const cleaned = this.#secrets.cleanText(text);
    const marks = findEncoded(cleaned, (layer) => findMarks(layer).map((mark) => ({ ...mark, text: '[REDACTED]' })));
    return replaceSpans(cleaned, marks);
  }

  async #start(): Promise<Agents> {
    const { flow, model: choice, modelSteps, options } = this.#plan;
    const problem = choice ? missingKey(choice, process.env) : 'No model was chosen. Give --model <name>.';
    if (!choice || problem) throw new UserError(problem as string);
    const { startAgents } = await import('../../agents/start-agents.js');
    return startAgents({
      definition: flow.definition,
      steps: modelSteps,
      root: flow.root,
      choice,
      schemaRetries: options.schemaRetries,
      llmTimeoutSeconds: options.llmTimeout,
      strictBaseUrl: options.strictBaseUrl,
      signal: this.#host.signal,
      hideSecrets: (text) => this.#redact(text),
      noteSecrets: (env) => this.#secrets.learnEnvironment(env),
      progress: (step, text) => this.#host.progress?.stepStatus(step, this.#secrets.cleanToShow(text)),
    });
  }
}
