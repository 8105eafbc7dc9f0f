import type { Exchange, HttpRequest } from '../exchange.js';
import { findEncoded } from './encodings.js';
import { credentialsInside } from './header-positions.js';
import type { Locator } from './locator.js';
import { changeData, changeMessage, changeRequest, type TextChange } from './messages.js';
import { isDocument, type Position } from './positions.js';
import { replaceSpans, type Span } from './spans.js';
import { isStream, joinedTexts } from './streams.js';
import { findTokens } from './token-shapes.js';
import { isPlaceholder } from './values.js';
import type { Sighting, Vault } from './vault.js';

type Source = Omit<Sighting, 'origin' | 'label'>;

/** Fills the vault with the secrets that traffic and plain data show. */
export class Learner {
  readonly #vault: Vault;
  readonly #locator: Locator;

  constructor(vault: Vault, locator: Locator) {
    this.#vault = vault;
    this.#locator = locator;
  }

  exchange({ request, response }: Exchange, step: string | undefined): void {
    let context: string | undefined;
    const source: Source = { step, context: () => (context ??= this.#describe(request)) };
    changeRequest(request, this.#reader(source));
    this.#vault.notePublic(() => `${request.url} ${request.body.toString()}`);
    if (!response) return;
    const read = this.#reader({ ...source, isIssued: true });
    changeMessage(response, read);
    if (isStream(response.headers)) for (const text of joinedTexts(response.body.toString())) read(text);
  }

  value(value: unknown, label: string): void {
    const source: Source = { step: label, isIssued: true };
    const read = this.#reader(source);
    changeData(value, (leaf, keys) => {
      const field = this.#locator.ofField(leaf, keys);
      if (field && !field.isCompound && isDocument(field.value)) read(JSON.stringify({ [field.name]: leaf }));
      else if (field) this.#learn(field, source);
      if (!field?.isCredential) this.#vault.notePublic(() => String(leaf));
      return typeof leaf === 'string' ? read(leaf) : leaf;
    });
  }

  /** Learns what stands in the credential positions of one text, and returns the positions. */
  positions(text: string, header: string | undefined, source: Source = {}, body?: Buffer): Position[] {
    const positions = this.#locator.inText(text, header, body);
    for (const position of positions) this.#learn(position, source);
    for (const part of header === undefined ? [] : credentialsInside(header, text)) {
      this.#learn({ ...part, isCredential: true }, source);
    }
    return positions;
  }

  /** Learns the well-known tokens that stand in a text as they are. */
  tokens(text: string, source: Source = {}): void {
    for (const { text: value } of findTokens(text)) {
      if (!this.#vault.get(value)) this.#learn({ name: 'token', value, isCredential: true }, source);
    }
  }

  #reader(source: Source): TextChange {
    return (text, header, body) => {
      this.positions(text, header, source, body);
      findEncoded(text, (layer) => {
        this.tokens(layer, source);
        return [];
      });
      return text;
    };
  }

  #learn({ name, value, isCredential, isCompound }: Omit<Position, keyof Span>, source: Source): void {
    if (!isCredential || isPlaceholder(value)) return;
    const secret = this.#vault.add(value, { ...source, origin: 'redacted', label: name, isCompound });
    secret.isUsed = true;
    // A short number that was issued is too likely to be some id as well.
    if (source.isIssued && !/^\d+$/.test(value)) this.#vault.follow(secret);
  }

  /** A request without what differs between recordings: its host, whose port may be random, and its credentials. */
  #describe({ method, url, body }: HttpRequest): string {
    const blank = (text: string): string => {
      const credentials = this.#locator.inText(text).filter((position) => position.isCredential);
      return replaceSpans(text, credentials);
    };
    return `${method} ${blank(url.replace(/^\w+:\/\/[^/]*/, ''))} ${blank(body.toString())}`;
  }
}
