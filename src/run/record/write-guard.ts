import { UserError } from '../../support/user-error.js';
import type { RecordHost } from './host.js';
import type { Journal } from './journal.js';
import { asksBeforeWrites, reusesSteps } from './options.js';
import type { Plan } from './plan.js';

/** Stands before every live write: asks where it must, and notes the write before it is sent. */
export class WriteGuard {
  readonly #plan: Plan;
  readonly #host: RecordHost;
  readonly #journal: Journal;
  readonly #decisions = new Map<string, Promise<void>>();
  #decisionAtLoad: Promise<void> | undefined;

  constructor(plan: Plan, host: RecordHost, journal: Journal) {
    this.#plan = plan;
    this.#host = host;
    this.#journal = journal;
  }

  /** Resolves once the step may write. It is asked about once, however many requests or attempts it makes. */
  clear(step: string, write: string): Promise<void> {
    const decision = this.#decisions.get(step) ?? this.#decide(step, write);
    this.#decisions.set(step, decision);
    return decision.then(() => this.#journal.add({ step, sending: write }));
  }

  /** The same for what the project's modules send as they load. No recording can go on without it, so it is not noted. */
  clearAtLoad(write: string): Promise<void> {
    if (!asksBeforeWrites(this.#plan.options)) return Promise.resolve();
    const situation = `The project's code would write as it loads: ${write}.`;
    this.#decisionAtLoad ??= this.#confirm(
      situation,
      'It was not sent.',
      'Add --allow-writes to send it, or move the request into the handler or adapter that needs it.',
    );
    return this.#decisionAtLoad;
  }

  hasSent(step: string): boolean {
    return this.#decisions.has(step);
  }

  /** Says that a step which may have sent its write last time is not sending it now. */
  noteReused(step: string): void {
    const doubt = this.#doubtAbout(step);
    if (doubt) this.#host.progress?.warn(`${doubt} It is not sent again: an earlier reply is reused.`);
  }

  #doubtAbout(step: string): string | undefined {
    const { draft, options } = this.#plan;
    const write = draft?.writes.get(step);
    if (!write) return undefined;
    if (!write.finished) {
      return `The last recording stopped while '${step}' was sending ${write.sending}, and it is unknown whether that arrived.`;
    }
    if (reusesSteps(options)) return undefined;
    return `The last recording stopped after '${step}' had sent ${write.sending}; --changed would go on from there.`;
  }

  async #decide(step: string, write: string): Promise<void> {
    const { options } = this.#plan;
    const doubt = this.#doubtAbout(step);
    if (doubt && options.allowWrites) this.#host.progress?.warn(`${doubt} It is sent again, as --allow-writes says.`);
    if (options.allowWrites || (!doubt && !asksBeforeWrites(options))) return;

    const keep = options.reuseWrites ? '' : ", or --reuse-writes to keep a service's old reply and send nothing";
    await this.#confirm(
      doubt ?? `Step '${step}' would write: ${write}.`,
      `It was not sent${doubt ? ' again' : ''}.`,
      `${doubt ? 'Look at the service. ' : ''}Add --allow-writes to send it${keep}.`,
    );
  }

  async #confirm(situation: string, refusal: string, fix: string): Promise<void> {
    if (await this.#host.operator?.confirm(`${situation} Send it?`)) return;
    throw new UserError(`${situation} ${refusal}`, { fix });
  }
}
