import { bytesOf } from '../bodies/stored-body.js';
import type { HeaderPairs } from '../exchange.js';
import { isCredentialHeader } from '../matching/meaning.js';
import type { CassetteSettings } from '../rules.js';
import { Secrets } from '../secrets/secrets.js';
import { outsideSession, type SentRequest } from '../session.js';

/** The real secrets that a replay meets. One whose requests all match as they are never pays for looking at them. */
export class ReplaySecrets {
  readonly #settings: CassetteSettings;
  #known: Secrets | undefined;
  /** Credentials that were sent, by value, and not learnt yet. */
  readonly #sent = new Map<string, string>();

  constructor(settings: CassetteSettings & { known?: Secrets | undefined }) {
    this.#settings = settings;
    this.#known = settings.known;
  }

  get known(): Secrets {
    this.#known ??= outsideSession(() => new Secrets(this.#settings));
    for (const [value, name] of this.#sent) {
      this.#known.maskRequest({ method: 'GET', url: '', headers: [[name, value]], body: Buffer.alloc(0) });
    }
    this.#sent.clear();
    return this.#known;
  }

  noteHeaders(headers: HeaderPairs): void {
    for (const [name, value] of headers) if (isCredentialHeader(name)) this.#sent.set(value, name);
  }

  mask(request: SentRequest): SentRequest {
    return this.known.maskRequest({ ...request, body: bytesOf(request.body) });
  }

  cleanText(text: string): string {
    return this.known.cleanText(text);
  }
}
