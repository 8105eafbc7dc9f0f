import type { Exchange, HttpRequest } from '../exchange.js';
import { compareText } from '../messages.js';
import type { CassetteSettings } from '../rules.js';
import { Cleaner } from './cleaner.js';
import { type Fragment, Fragments } from './fragments.js';
import { Learner } from './learner.js';
import { Locator } from './locator.js';
import { Masker } from './masker.js';
import { standInsIn } from './stand-ins.js';
import { readAmbient, readDeclared, readListed, type Variable } from './variables.js';
import { Vault } from './vault.js';

export type { Fragment } from './fragments.js';
export { standInsIn, standInsUsedBy } from './stand-ins.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The secrets of one recording or replay. Learn from everything first, then clean, then ask for the stand-ins. */
export class Secrets {
  readonly #vault = new Vault();
  readonly #fragments = new Fragments(this.#vault);
  readonly #learner: Learner;
  readonly #cleaner: Cleaner;
  readonly #masker: Masker;
  readonly #configured: readonly string[];
  readonly #environment = new Map<string, Variable>();
  readonly #named = new Map<string, Variable>();
  readonly #read = new Set<string>();

  constructor(settings: CassetteSettings = {}, env: Environment = process.env) {
    const locator = new Locator(settings.redact);
    this.#learner = new Learner(this.#vault, locator);
    this.#cleaner = new Cleaner(this.#vault, locator);
    this.#masker = new Masker(this.#vault, this.#learner);
    this.#configured = settings.secrets ?? [];
    this.learnEnvironment(env);
  }

  /** Learns the variables that are configured as secrets, are named like credentials, or have one inside. */
  learnEnvironment(env: Environment): void {
    for (const name of Object.keys(env).sort()) {
      const value = env[name];
      if (!value) continue;
      const read = this.#configured.includes(name) ? readListed : readAmbient;
      const variable = read(name, value, this.#vault);
      if (variable) this.#environment.set(name, variable);
    }
  }

  /** While recording: code has read this variable. A signing key is never in the traffic, yet a replay needs it. */
  noteRead(name: string, value: string): void {
    this.#read.add(name);
    this.learnEnvironment({ [name]: value });
  }

  /** How many secrets are known. What was cleaned stays clean until this grows. */
  get count(): number {
    return this.#vault.size;
  }

  /** Learns the value of a `${secret:NAME}`. Store what `namedStandIns` gives at the end, which knows the traffic. */
  addNamed(name: string, value: string): string {
    const variable = readDeclared(name, value, this.#vault);
    this.#named.set(name, variable);
    return variable.standIn();
  }

  /** Keeps the stand-ins in a text, such as calls reused from an older cassette, from being given to found secrets. */
  adopt(text: string): void {
    for (const mark of standInsIn(text)) if (!mark.startsWith('__secret')) this.#vault.marks.reserve(mark);
  }

  /** Frees the stand-ins in adopted calls that are being made again, so that their secrets get the same ones. */
  release(text: string): void {
    for (const mark of standInsIn(text)) this.#vault.marks.release(mark);
  }

  learnExchange(exchange: Exchange, step?: string): void {
    this.#learner.exchange(exchange, step);
  }

  /** Learns the secrets that the replies of another recording issued, such as a token from a shared login. */
  learnIssuedIn(other: Secrets): void {
    for (const { value, sighting } of other.#vault.all()) {
      if (sighting.isIssued) this.#vault.follow(this.#vault.add(value, sighting));
    }
  }

  /** Learns from plain data, such as params or a mocked result. */
  learnValue(value: unknown, label: string): void {
    this.#learner.value(value, label);
  }

  cleanText(text: string): string {
    return this.#cleaner.text(text);
  }

  cleanValue<T>(value: T): T {
    return this.#cleaner.value(value) as T;
  }

  /** For what people are shown. A file must keep its fragments, so that they stop it from being saved. */
  cleanToShow<T>(value: T): T {
    return this.withoutFragments(this.cleanValue(value));
  }

  withoutFragments<T>(value: T): T {
    return this.#fragments.hide(value);
  }

  /** Fields other than the request and the response are kept as they are. */
  cleanExchange<E extends Exchange>(exchange: E): E {
    if (this.#vault.isEmpty) return exchange;
    const { request, response } = exchange;
    return {
      ...exchange,
      request: this.#cleaner.request(request),
      ...(response && { response: this.#cleaner.response(response) }),
    };
  }

  /**
   * The form in which to compare requests whose text differs: one mask for every credential, whatever it is, and
   * ordinary data as it was. Put the recorded requests through it first, then each request of the replay.
   */
  maskRequest(request: HttpRequest): HttpRequest {
    return this.#masker.request(request);
  }

  /** The stand-ins of the environment variables that were read or sent, by name. */
  environmentStandIns(): Record<string, string> {
    const used = [...this.#environment].filter(
      ([name, { secrets, isDoubtful }]) =>
        (this.#read.has(name) && !isDoubtful) ||
        this.#configured.includes(name) ||
        secrets.some((secret) => secret.isUsed),
    );
    return standInsOf(used);
  }

  namedStandIns(): Record<string, string> {
    return standInsOf([...this.#named]);
  }

  /** Learns the throwaway key that a replay gave out for a private key's stand-in. */
  learnThrowawayKey(key: string, standIn: string): void {
    this.#vault.add(key, { origin: 'secret', label: standIn }).standIn = standIn;
  }

  /** The long pieces of secrets that are left in a cleaned text. */
  findFragments(text: string): Fragment[] {
    return this.#fragments.find(text);
  }
}

function standInsOf(variables: [string, Variable][]): Record<string, string> {
  const sorted = variables.sort(([one], [other]) => compareText(one, other));
  return Object.fromEntries(sorted.map(([name, variable]) => [name, variable.standIn()]));
}
