import type { Exchange, HttpRequest, HttpResponse } from '../exchange.js';
import type { CassetteSettings } from '../rules.js';
import { findEncoded, findNested, replaceSpans, type Span } from './encodings.js';
import { type Fragment, findFragments } from './fragments.js';
import { changeBytes, changeData, changeMessage, changeRequest, type TextChange } from './messages.js';
import { basicCredentialsIn, fieldPosition, findHeaderPositions, findPositions, type Position } from './positions.js';
import { RedactRules } from './redact-rules.js';
import { maskFoundStandIns } from './shapes.js';
import { findMarks, hasStandIn, MASK, standInsIn } from './stand-ins.js';
import { isStream, joinedTexts, replaceAcrossEvents } from './streams.js';
import { findTokens } from './token-shapes.js';
import { isPlaceholder } from './values.js';
import { guessStandIn, readAmbient, readDeclared, type Variable, workingValueOf } from './variables.js';
import { type Secret, type Sighting, Vault } from './vault.js';
import { watchEnvironment } from './watch-environment.js';

export type { Fragment } from './fragments.js';
export { standInsIn } from './stand-ins.js';

type Environment = Readonly<Record<string, string | undefined>>;
type Source = Omit<Sighting, 'origin' | 'label'>;

/** The secrets of one recording or replay. Learn from everything first, then clean, then ask for the stand-ins. */
export class Secrets {
  readonly #vault = new Vault((text) => this.#isPublic(text));
  readonly #rules: RedactRules;
  readonly #configured: readonly string[];
  readonly #environment = new Map<string, Variable>();
  readonly #named = new Map<string, Variable>();
  readonly #read = new Set<string>();
  /** Declared secrets too short to search for, which still go when one is all of a field or a path segment. */
  readonly #short = new Map<string, Secret>();
  readonly #maskedFields = new Set<string>();
  readonly #publicWords = new Set<string>();
  readonly #unreadTexts: (() => string)[] = [];

  constructor(settings: CassetteSettings = {}, env: Environment = process.env) {
    this.#rules = new RedactRules(settings.redact);
    this.#configured = settings.secrets ?? [];
    this.learnEnvironment(env);
  }

  /** Learns the variables that are configured as secrets, are named like credentials, or have one inside. */
  learnEnvironment(env: Environment): void {
    for (const name of Object.keys(env).sort()) {
      const value = env[name];
      if (!value) continue;
      const isDeclared = this.#configured.includes(name);
      const variable = isDeclared ? this.#declare(name, value) : readAmbient(name, value, this.#vault);
      if (variable) this.#environment.set(name, variable);
    }
  }

  /** While recording: counts a variable as used once code reads it. Returns the function that stops watching. */
  watchEnvironment(): () => void {
    const seen = new Map<string, string>();
    return watchEnvironment((name, value) => {
      if (seen.get(name) === value) return;
      seen.set(name, value);
      this.#read.add(name);
      this.learnEnvironment({ [name]: value });
    });
  }

  /** Learns the value of a `${secret:NAME}`. Store what `namedStandIns` gives at the end, which knows the traffic. */
  addNamed(name: string, value: string): string {
    const variable = this.#declare(name, value);
    this.#named.set(name, variable);
    return variable.standIn();
  }

  /** Keeps the stand-ins in a text, such as calls reused from an older cassette, from being given to found secrets. */
  adopt(text: string): void {
    for (const mark of standInsIn(text)) if (!mark.startsWith('__secret')) this.#vault.marks.reserve(mark);
  }

  learnExchange({ request, response }: Exchange, step?: string): void {
    let context: string | undefined;
    const source: Source = { step, context: () => (context ??= this.#describe(request)) };
    changeRequest(request, this.#learner(source));
    this.#unreadTexts.push(() => `${request.url} ${request.body.toString()}`);
    if (!response) return;
    const learn = this.#learner({ ...source, isIssued: true });
    changeMessage(response, learn);
    if (isStream(response.headers)) for (const text of joinedTexts(response.body.toString())) learn(text);
  }

  /** Learns from plain data, such as params or a mocked result. */
  learnValue(value: unknown, label: string): void {
    const source: Source = { step: label, isIssued: true };
    const learn = this.#learner(source);
    changeData(value, (leaf, keys) => {
      const field = this.#fieldPosition(leaf, keys);
      if (field) this.#learn(field, source);
      if (!field?.isCredential) this.#unreadTexts.push(() => String(leaf));
      return typeof leaf === 'string' ? learn(leaf) : leaf;
    });
  }

  cleanText(text: string): string {
    return this.#clean(text);
  }

  cleanBytes(bytes: Buffer): Buffer {
    return changeBytes(bytes, this.#clean);
  }

  cleanValue<T>(value: T): T {
    if (this.#vault.isEmpty) return value;
    return changeData(value, (leaf, keys) => {
      const text = String(leaf);
      const field = this.#fieldPosition(leaf, keys);
      const [span] = field ? this.#standInAt(field) : [];
      const short = keys.length > 0 ? this.#short.get(text) : undefined;
      const cleaned = span ? replaceSpans(text, [span]) : short ? this.#use(short) : this.#clean(text);
      if (cleaned === text) return leaf;
      return typeof leaf === 'number' && /^\d+$/.test(cleaned) ? Number(cleaned) : cleaned;
    }) as T;
  }

  /** Fields other than the request and the response are kept as they are. */
  cleanExchange<E extends Exchange>(exchange: E): E {
    if (this.#vault.isEmpty) return exchange;
    const request = changeRequest(exchange.request, this.#cleanSent);
    return { ...exchange, request, ...(exchange.response && { response: this.#cleanResponse(exchange.response) }) };
  }

  /**
   * The form in which to compare requests whose text differs: one mask for every credential, whatever it is, and
   * ordinary data as it was. Put the recorded requests through it first, then each request of the replay.
   */
  maskRequest(request: HttpRequest): HttpRequest {
    changeRequest(request, this.#learner({}));
    const path = request.url.replace(/^\w+:\/\/[^/]*|\?.*/g, '');
    return changeRequest(request, (text, header) => {
      const masks = this.#positions(text, header).flatMap((position) => {
        // `?key=dummy` could be ordinary data, unless the recording has a credential in that place.
        const field = `${path} ${position.name}`;
        if (position.isCredential || hasStandIn(position.value)) this.#maskedFields.add(field);
        return this.#maskedFields.has(field) ? [{ ...position, text: position.isNumber ? `"${MASK}"` : MASK }] : [];
      });
      const cleaned = this.#cleanSent(replaceSpans(text, masks), header);
      const findStandIns = (layer: string): Span[] => maskFoundStandIns(layer).concat(findMarks(layer));
      return replaceSpans(cleaned, findEncoded(cleaned, findStandIns, 'canonical'));
    });
  }

  /** The stand-ins of the environment variables that were read or sent, by name. */
  environmentStandIns(): Record<string, string> {
    const used = [...this.#environment].filter(
      ([name, { secrets }]) =>
        this.#read.has(name) || this.#configured.includes(name) || secrets.some((secret) => secret.isUsed),
    );
    return standInsOf(used);
  }

  namedStandIns(): Record<string, string> {
    return standInsOf([...this.#named]);
  }

  /** A value for a `${secret:NAME}` that no cassette lists. */
  standInFor(name: string): string {
    return this.handOut(guessStandIn(name));
  }

  /** What code gets in replay for a stored stand-in: the stand-in itself, or a throwaway key for a private key's. */
  handOut(standIn: string): string {
    return workingValueOf(standIn, this.#vault);
  }

  /** The long pieces of secrets that are left in a cleaned text. */
  findFragments(text: string): Fragment[] {
    return findFragments(text, this.#vault.all());
  }

  #declare(name: string, value: string): Variable {
    const variable = readDeclared(name, value, this.#vault, (text) => this.#isPublic(text));
    for (const secret of variable.secrets) {
      if (secret.reach === 'nowhere' && /^(?=.*[^a-z]).{4}/i.test(secret.value)) this.#short.set(secret.value, secret);
    }
    return variable;
  }

  #positions(text: string, header?: string): Position[] {
    const byName = header === undefined ? [] : findHeaderPositions(header, text);
    if (byName.some((position) => position.isCredential || hasStandIn(position.value))) return byName;
    return findNested(text, (layer) => findPositions(layer).concat(this.#rules.find(layer))).concat(byName);
  }

  #fieldPosition(leaf: string | number, keys: readonly string[]): Position | undefined {
    const name = keys.findLast((key) => key !== '') ?? '';
    const value = String(leaf);
    if (!this.#rules.picks(keys))
      return typeof leaf === 'number' && value.length < 3 ? undefined : fieldPosition(name, value);
    return { start: 0, end: value.length, text: '', name, value, isCredential: true, isCompound: true };
  }

  #learner(source: Source): TextChange {
    return (text, header) => {
      for (const position of this.#positions(text, header)) this.#learn(position, source);
      const found = (name: string, value: string): void => this.#learn({ name, value, isCredential: true }, source);
      for (const value of header === undefined ? [] : basicCredentialsIn(text)) found('password', value);
      findEncoded(text, (layer) => {
        for (const token of findTokens(layer)) if (!this.#vault.get(token.text)) found('token', token.text);
        return [];
      });
      return text;
    };
  }

  #learn({ name, value, isCredential, isCompound }: Omit<Position, keyof Span>, source: Source): void {
    if (!isCredential || isPlaceholder(value)) return;
    this.#vault.add(value, { ...source, origin: 'redacted', label: name, isCompound }).isUsed = true;
  }

  readonly #clean: TextChange = (text, header) => {
    if (this.#vault.isEmpty) return text;
    const byPlace = this.#positions(text, header).flatMap((position) => this.#standInAt(position));
    return replaceSpans(text, byPlace.concat(findEncoded(text, this.#vault.find)));
  };

  readonly #cleanSent: TextChange = (text, header) => {
    const cleaned = this.#clean(text, header);
    if (this.#short.size === 0) return cleaned;
    return cleaned.replace(/(?<=^|[/=]|: ?")[^/=&?"\s]{4,7}(?=$|[/&?"])/g, (field) => {
      const secret = this.#short.get(field);
      return secret ? this.#use(secret) : field;
    });
  };

  #cleanResponse(response: HttpResponse): HttpResponse {
    const findSplit = (joined: string): Span[] => findEncoded(joined, this.#vault.find);
    const cleaned = changeMessage(response, (text, header) => {
      const isEvents = header === undefined && isStream(response.headers);
      return this.#clean(isEvents ? replaceAcrossEvents(text, findSplit) : text, header);
    });
    return { ...cleaned, statusText: this.#clean(response.statusText) };
  }

  #standInAt(position: Position): Span[] {
    const secret = this.#vault.get(position.value);
    if (!secret || (!position.isCredential && secret.sighting.origin !== 'secret')) return [];
    const standIn = this.#use(secret);
    return [{ ...position, text: position.isNumber && !/^\d+$/.test(standIn) ? `"${standIn}"` : standIn }];
  }

  #use(secret: Secret): string {
    secret.isUsed = true;
    return this.#vault.standInOf(secret);
  }

  /** A request without what differs between recordings: its host, whose port may be random, and its credentials. */
  #describe({ method, url, body }: HttpRequest): string {
    const blank = (text: string): string =>
      replaceSpans(
        text,
        this.#positions(text).filter((position) => position.isCredential),
      );
    return `${method} ${blank(url.replace(/^\w+:\/\/[^/]*/, ''))} ${blank(body.toString())}`;
  }

  /** Whether every word of a text is in the requests or the plain data. They are only read if this is ever asked. */
  #isPublic(text: string): boolean {
    const wordsOf = (source: string): string[] => source.match(/[a-z\d]+/gi) ?? [];
    for (const read of this.#unreadTexts.splice(0)) {
      for (const word of wordsOf(read().replace(/%[\dA-F]{2}|\\[nrt]/g, ' '))) this.#publicWords.add(word);
    }
    return !this.#vault.get(text)?.isUsed && wordsOf(text).every((word) => this.#publicWords.has(word));
  }
}

function standInsOf(variables: [string, Variable][]): Record<string, string> {
  const sorted = variables.sort(([one], [other]) => (one < other ? -1 : 1));
  return Object.fromEntries(sorted.map(([name, variable]) => [name, variable.standIn()]));
}
