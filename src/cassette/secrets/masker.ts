import type { HttpRequest } from '../exchange.js';
import { loopbackPortOf } from '../matching/loopback.js';
import { findEncoded } from './encodings.js';
import type { Learner } from './learner.js';
import { changeRequest } from './messages.js';
import type { Position } from './positions.js';
import { maskFoundStandIns } from './shapes.js';
import { replaceSpans, type Span } from './spans.js';
import { findMarks, hasStandIn, MASK } from './stand-ins.js';
import type { Vault } from './vault.js';

/** What other tools leave where they removed a credential. */
const BLANKED = /^(?:<.+>|\[?(?:REDACTED|FILTERED|DUMMY)\]?|X{4,}|x{4,}|\*{3,})$/;

/** Makes requests that differ only in their credentials read the same. */
export class Masker {
  readonly #vault: Vault;
  readonly #learner: Learner;
  /** `?key=dummy` could be ordinary data, unless a credential was removed from that field of that path. */
  readonly #credentialFields = new Set<string>();
  /** The paths that were requested under a secret address, with that address's stand-in. */
  readonly #addresses = new Map<string, string>();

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
    const masked = changeRequest(request, (text) => {
      const byPlace = (positions.shift() ?? []).flatMap((position) => this.#maskAt(position, path));
      const rest = replaceSpans(text, byPlace);
      return this.#vault.withoutShortSecrets(replaceSpans(rest, findEncoded(rest, this.#find, 'canonical')));
    });
    return { ...masked, url: this.#underSecretAddress(masked.url) };
  }

  /**
   * One local server often plays several services, some reached through a secret address and some by its plain one.
   * The recording cannot tell those apart. Any other host is compared, since a changed host is a changed request.
   */
  #underSecretAddress(url: string): string {
    const [, origin = '', path = '', query = ''] = /^(\w+:\/\/[^/]*)([^?]*)(.*)$/.exec(url) ?? [];
    if (hasStandIn(origin) && path !== '/') this.#addresses.set(path, origin);
    if (this.#addresses.size === 0 || loopbackPortOf(url) === undefined) return url;
    for (let at = 0; at !== -1; at = path.indexOf('/', at + 1)) {
      const address = this.#addresses.get(path.slice(at));
      if (address) return address + path.slice(at) + query;
    }
    return url;
  }

  #maskAt(position: Position, path: string): Span[] {
    const field = `${path} ${position.name}`;
    if (hasStandIn(position.value) || BLANKED.test(position.value)) this.#credentialFields.add(field);
    if (!position.isCredential && !this.#credentialFields.has(field)) return [];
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
