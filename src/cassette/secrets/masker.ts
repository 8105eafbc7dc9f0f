import type { HttpRequest } from '../exchange.js';
import { findEncoded } from './encodings.js';
import type { Learner } from './learner.js';
import { changeRequest } from './messages.js';
import type { Position } from './positions.js';
import { maskFoundStandIns } from './shapes.js';
import { replaceSpans, type Span } from './spans.js';
import { findMarks, hasStandIn, MASK } from './stand-ins.js';
import type { Vault } from './vault.js';

/** Makes requests that differ only in their credentials read the same. */
export class Masker {
  readonly #vault: Vault;
  readonly #learner: Learner;
  /** `?key=dummy` could be ordinary data, unless a credential has been seen in that field of that path. */
  readonly #credentialFields = new Set<string>();

  constructor(vault: Vault, learner: Learner) {
    this.#vault = vault;
    this.#learner = learner;
  }

  request(request: HttpRequest): HttpRequest {
    // A credential in a header may be repeated in the URL or the body, so all are learnt before any is masked.
    const positions: Position[][] = [];
    changeRequest(request, (text, header) => {
      positions.push(this.#learner.positions(text, header));
      return text;
    });
    const path = request.url.replace(/^\w+:\/\/[^/]*|\?.*/g, '');
    return changeRequest(request, (text) => {
      const byPlace = (positions.shift() ?? []).flatMap((position) => this.#maskAt(position, path));
      const masked = replaceSpans(text, byPlace);
      return this.#vault.withoutShortSecrets(replaceSpans(masked, findEncoded(masked, this.#find, 'canonical')));
    });
  }

  #maskAt(position: Position, path: string): Span[] {
    const field = `${path} ${position.name}`;
    // Other tools leave `<API_KEY>` where they removed a credential.
    const wasRemoved = hasStandIn(position.value) || /^<.+>$/.test(position.value);
    if (!position.isCredential && !wasRemoved && !this.#credentialFields.has(field)) return [];
    this.#credentialFields.add(field);
    return [{ ...position, text: position.isNumber ? `"${MASK}"` : MASK }];
  }

  /** A secret with a name keeps its own stand-in, so that posting to another webhook is still another request. */
  readonly #find = (text: string): Span[] => {
    this.#learner.tokens(text);
    const secrets = this.#vault.find(text).map((span) => ({
      ...span,
      text: replaceSpans(span.text, maskFoundStandIns(span.text)),
    }));
    return secrets.concat(maskFoundStandIns(text), findMarks(text));
  };
}
