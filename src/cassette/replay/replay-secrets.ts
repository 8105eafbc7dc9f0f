import { bytesOf } from '../bodies/stored-body.js';
import type { HeaderPairs } from '../exchange.js';
import { isCredentialHeader } from '../matching/meaning.js';
import type { CassetteSettings } from '../rules.js';
import { type Environment, Secrets } from '../secrets/secrets.js';
import { workingValueOf } from '../secrets/variables.js';
import { outsideSession, type SentRequest } from '../session.js';

export interface SecretSources extends CassetteSettings {
  /** Real secrets that are present, to keep out of messages. By default, those of `environment`. */
  known?: Secrets | undefined;
  /** By default, this process's. */
  environment?: Environment | undefined;
}

/** The real secrets that a replay meets. One whose requests all match as they are never pays for looking at them. */
export class ReplaySecrets {
  readonly #settings: SecretSources;
  #known: Secrets | undefined;
  /** Credentials that were sent, by value, and not learnt yet. */
  readonly #sent = new Map<string, string>();

  constructor(settings: SecretSources) {
    this.#settings = settings;
    this.#known = settings.known;
  }

  get known(): Secrets {
    this.#known ??= outsideSession(() => new Secrets(this.#settings, this.#settings.environment));
    for (const [value, name] of this.#sent) {
      this.#known.maskRequest({ method: 'GET', url: '', headers: [[name, value]], body: Buffer.alloc(0) });
    }
    this.#sent.clear();
    return this.#known;
  }

  /** What code gets for a stored stand-in: the stand-in itself, or a throwaway key for a private key's. */
  handOut(standIn: string): string {
    return outsideSession(() => workingValueOf(standIn, (key, ofKey) => this.known.learnThrowawayKey(key, ofKey)));
  }

  noteHeaders(headers: HeaderPairs): void {
    for (const [name, value] of headers) if (isCredentialHeader(name)) this.#sent.set(value, name);
  }

  mask(request: SentRequest): SentRequest {
    return this.known.maskRequest({ ...request, body: bytesOf(request.body) });
  }
}
