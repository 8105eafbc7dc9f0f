import { missingKey, modelLabel } from '../../agents/model-choice.js';
import type { Secrets } from '../../cassette/secrets/secrets.js';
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
      hideSecrets: (text) => this.#secrets.cleanText(text),
      noteSecrets: (env) => this.#secrets.learnEnvironment(env),
      progress: (step, text) => this.#host.progress?.stepStatus(step, this.#secrets.cleanText(text)),
    });
  }
}
