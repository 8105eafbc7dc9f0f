import { compareText } from '../messages.js';
import { spellingsOf } from './encodings.js';
import { shapeLike } from './shapes.js';
import type { Span } from './spans.js';
import { findMarks, Marks, type Origin } from './stand-ins.js';
import { TextIndex, WINDOW } from './text-index.js';
import { isDummy, type Reach, reachOf } from './values.js';

/** Where a secret was met, which is what its stand-in is named after. */
export interface Sighting {
  origin: Origin;
  label: string;
  step?: string | undefined;
  isIssued?: boolean;
  isCompound?: boolean | undefined;
  /** Orders sightings with one label without regard to timing. */
  context?: () => string;
}

export interface Secret {
  value: string;
  sighting: Sighting;
  reach: Reach;
  standIn?: string;
  /** Whether it has been met in what was recorded. */
  isUsed?: boolean;
  /** For a dummy key: whether a stored request has it outside a credential's place. */
  isShown?: boolean;
}

type Conversion = (text: string) => string;

interface Spelling {
  secret: Secret;
  convert?: Conversion;
}

/** Rarer forms, in which only secrets with a name are looked for: hex, UTF-16 of either byte order, and either case. */
const CONVERSIONS: Conversion[] = [
  (text) => Buffer.from(text).toString('hex'),
  (text) => Buffer.from(text).toString('hex').toUpperCase(),
  (text) => [...text].join('\0'),
  (text) => text.toLowerCase(),
  (text) => text.toUpperCase(),
];

/** In what is sent: all of a header, a path segment, a query value or a JSON string. */
const SENT_FIELD = /(?<=^|[/=]|: ?")[^/=&?"\\\s]{4,7}(?=$|[/&?"\\])/g;
/** A reply's own fields are ordinary data, but it may echo the URL. */
const ECHOED_FIELD = /(?<=[/=])[^/=&?"\\\s]{4,7}(?=$|[/&?"\\\s])/g;

/** The secrets known so far, and their stand-ins. */
export class Vault {
  readonly marks = new Marks();
  /** The dummy keys that variables hold. */
  readonly dummies = new Set<Secret>();
  readonly #secrets = new Map<string, Secret>();
  readonly #index = new TextIndex<Spelling>();
  readonly #shortIndex = new TextIndex<Spelling>(4);
  readonly #unindexed: [value: string, secret: Secret][] = [];
  readonly #short = new Map<string, Secret>();
  readonly #publicWords = new Set<string>();
  readonly #unreadTexts: (() => string)[] = [];
  #unnamed: Secret[] = [];
  /** Goes up whenever a secret is added, or is known by another sighting. */
  revision = 0;

  get(value: string): Secret | undefined {
    return this.#secrets.get(value);
  }

  all(): Iterable<Secret> {
    return this.#secrets.values();
  }

  get size(): number {
    return this.#secrets.size;
  }

  get isEmpty(): boolean {
    return this.#secrets.size === 0;
  }

  add(value: string, sighting: Sighting, reach = reachOf(value)): Secret {
    const known = this.#secrets.get(value);
    if (known) {
      if (known.standIn === undefined && precedes(sighting, known.sighting)) {
        known.sighting = sighting;
        this.revision += 1;
      }
      return known;
    }
    const secret: Secret = { value, sighting, reach };
    this.#secrets.set(value, secret);
    this.revision += 1;
    this.#unnamed.push(secret);
    this.addSpelling(value, secret);
    return secret;
  }

  addSpelling(value: string, secret: Secret): void {
    if (secret.reach !== 'nowhere') this.#unindexed.push([value, secret]);
  }

  /** Stand-ins for found secrets are given out late and together, so that the order of learning does not show. */
  standInOf(secret: Secret): string {
    if (secret.standIn !== undefined) return secret.standIn;
    if (secret.sighting.origin === 'secret') return this.#name(secret);
    const waiting = this.#unnamed.filter((other) => other.sighting.origin === 'redacted');
    this.#unnamed = [];
    for (const other of waiting.sort((one, two) => compare(one.sighting, two.sighting))) this.#name(other);
    return this.#name(secret);
  }

  use(secret: Secret): string {
    secret.isUsed = true;
    return this.standInOf(secret);
  }

  /**
   * For a secret that replay hands out, and that code may then put anywhere. If it is too short to search for, it still
   * goes where it is all of a field, unless it is a word that nobody listed as a secret.
   */
  follow(secret: Secret, isListed = false): void {
    const { reach, value } = secret;
    if (reach !== 'nowhere' || value.length < 4 || isDummy(value)) return;
    if (isListed || /[^a-z]/i.test(value)) this.#short.set(value, secret);
  }

  standInOfShort(field: string): string | undefined {
    const secret = this.#short.get(field);
    return secret && this.use(secret);
  }

  withoutShortSecrets(text: string, side: 'request' | 'reply' = 'request'): string {
    if (this.#short.size === 0) return text;
    return text.replace(side === 'request' ? SENT_FIELD : ECHOED_FIELD, (field) => this.standInOfShort(field) ?? field);
  }

  /** Notes a text of a request as it is stored. */
  noteStored(text: string): void {
    for (const dummy of this.dummies) {
      dummy.isShown ||= new RegExp(`(?<![\\w.-])${dummy.value}(?![\\w-])`).test(text);
    }
  }

  /** Notes a text that will be stored. It is only read if `isPublic` is ever asked. */
  notePublic(read: () => string): void {
    this.#unreadTexts.push(read);
  }

  /** Whether every word of a value will be stored anyway, as ordinary data. */
  isPublic(value: string): boolean {
    for (const read of this.#unreadTexts.splice(0)) {
      for (const word of wordsOf(read().replace(/%[\dA-F]{2}|\\[nrt]/g, ' '))) this.#publicWords.add(word);
    }
    return !this.get(value)?.isUsed && wordsOf(value).every((word) => this.#publicWords.has(word));
  }

  /** Every secret that stands in the text as it is. Stand-ins are found too, so that nothing is replaced inside one. */
  readonly find = (text: string): Span[] => {
    const spans: Span[] = [];
    const found = ({ secret, convert = String }: Spelling, start: number, end: number): void => {
      if (secret.reach === 'whole-word' && !standsAlone(text, start, end)) return;
      spans.push({ start, end, text: convert(this.use(secret)) });
    };
    if (this.#unindexed.length > 0) this.#indexNewSecrets();
    this.#index.scan(text, found);
    this.#shortIndex.scan(text, found);
    return spans.length === 0 ? spans : spans.concat(findMarks(text));
  };

  #indexNewSecrets(): void {
    for (const [value, secret] of this.#unindexed.splice(0)) {
      const index = value.length < WINDOW ? this.#shortIndex : this.#index;
      for (const spelling of spellingsOf(value)) index.add(spelling, { secret });
      if (secret.sighting.origin !== 'secret' || secret.reach !== 'anywhere') continue;
      for (const convert of CONVERSIONS) index.add(convert(value), { secret, convert });
    }
  }

  #name(secret: Secret): string {
    const { value, sighting } = secret;
    secret.standIn ??= shapeLike(
      value,
      this.marks.next(sighting.origin, `${sighting.step ?? ''} ${sighting.label}`, /^-?\d+(?:\.\d+)?$/.test(value)),
      (claim) => this.isPublic(claim),
    );
    return secret.standIn;
  }
}

function standsAlone(text: string, start: number, end: number): boolean {
  return (
    !/[a-z\d]/i.test(text.charAt(start - 1) + text.charAt(end)) && !/^\d\.\d$/.test(text.slice(start - 2, start + 1))
  );
}

/** A variable's name comes first; then, within the step that first met the secret, the reply that issued it. */
function precedes(sighting: Sighting, known: Sighting): boolean {
  if (known.origin === 'secret' || sighting.origin === 'secret') return known.origin !== 'secret';
  return sighting.step === known.step && compare(sighting, known) < 0;
}

function compare(one: Sighting, other: Sighting): number {
  return (
    Number(other.isIssued ?? false) - Number(one.isIssued ?? false) ||
    compareText(one.label, other.label) ||
    compareText(one.context?.() ?? '', other.context?.() ?? '')
  );
}

function wordsOf(text: string): string[] {
  return text.match(/[a-z\d]+/gi) ?? [];
}
