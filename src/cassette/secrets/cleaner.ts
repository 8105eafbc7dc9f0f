import type { HttpRequest, HttpResponse } from '../exchange.js';
import { findEncoded } from './encodings.js';
import type { Locator } from './locator.js';
import { changeData, changeMessage, changeRequest, type TextChange } from './messages.js';
import type { Position } from './positions.js';
import { replaceSpans, type Span } from './spans.js';
import { isStream, replaceAcrossEvents } from './streams.js';
import type { Vault } from './vault.js';

/** Puts stand-ins in the place of the secrets that the vault knows. */
export class Cleaner {
  readonly #vault: Vault;
  readonly #locator: Locator;

  constructor(vault: Vault, locator: Locator) {
    this.#vault = vault;
    this.#locator = locator;
  }

  readonly text: TextChange = (text, header, body) => {
    if (this.#vault.isEmpty) return text;
    const byPlace = this.#locator.inText(text, header, body).flatMap((position) => this.#standInAt(position));
    return this.#vault.withoutShortSecrets(
      replaceSpans(text, byPlace.concat(findEncoded(text, this.#vault.find))),
      'reply',
    );
  };

  value(value: unknown): unknown {
    if (this.#vault.isEmpty) return value;
    return changeData(value, (leaf, keys) => {
      const text = String(leaf);
      const field = this.#locator.ofField(leaf, keys);
      const byPlace = field ? this.#standInAt({ ...field, isNumber: false }) : [];
      const cleaned =
        byPlace.length > 0 ? replaceSpans(text, byPlace) : (this.#vault.standInOfShort(text) ?? this.text(text));
      if (cleaned === text) return leaf;
      return typeof leaf === 'number' && /^\d+$/.test(cleaned) ? Number(cleaned) : cleaned;
    });
  }

  request(request: HttpRequest): HttpRequest {
    return changeRequest(request, (text, header, body) => {
      const cleaned = this.#vault.withoutShortSecrets(this.text(text, header, body));
      this.#vault.noteStored(cleaned);
      return cleaned;
    });
  }

  response(response: HttpResponse): HttpResponse {
    const findSplit = (joined: string): Span[] => findEncoded(joined, this.#vault.find);
    const cleaned = changeMessage(response, (text, header, body) => {
      const isEvents = header === undefined && isStream(response.headers);
      return isEvents ? this.text(replaceAcrossEvents(text, findSplit)) : this.text(text, header, body);
    });
    return { ...cleaned, statusText: this.text(response.statusText) };
  }

  #standInAt(position: Position): Span[] {
    const secret = this.#vault.get(position.value);
    if (!secret) return [];
    const { origin, isIssued } = secret.sighting;
    if (!position.isCredential && origin !== 'secret' && !isIssued) return [];
    const standIn = this.#vault.use(secret);
    return [{ ...position, text: position.isNumber && !/^\d+$/.test(standIn) ? `"${standIn}"` : standIn }];
  }
}
