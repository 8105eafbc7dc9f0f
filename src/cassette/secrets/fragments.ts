import { mapStrings } from '../../support/values.js';
import { findEncoded, spellingsOf } from './encodings.js';
import { replaceSpans, type Span, withoutOverlaps } from './spans.js';
import { findMarks } from './stand-ins.js';
import { TextIndex, WINDOW } from './text-index.js';
import { publicPrefixOf } from './token-shapes.js';
import type { Secret, Vault } from './vault.js';

/** A piece of a secret that is still in a text. Nothing in it shows the secret. */
export interface Fragment {
  /** The variable, or the step and position, that the secret came from. */
  name: string;
  start: number;
  length: number;
}

interface Piece {
  secret: Secret;
  /** The part of the secret that is worth guarding, and where in it the indexed window lies. */
  core: string;
  offset: number;
  /** Whether `core` is another spelling of that part. */
  isRespelt: boolean;
}

const COUNTING = '0123456789abcdefghijklmnopqrstuvwxyz0123456789 01234567890abcdefghijklmnopqrstuvwxyz1234567890';
const SHORTEST_RANDOM = 12;
const SHORTEST_WORDY = 20;
/** Any stretch of the shortest length holds one whole indexed window. */
const STRIDE = SHORTEST_RANDOM - WINDOW + 1;
/** Tokens of one issuer can share their start; a few of them are enough to recognise it by. */
const MOST_SHARING = 8;

/** Finds the long pieces of the vault's secrets. Its index serves every search until those secrets change. */
export class Fragments {
  readonly #vault: Vault;
  #indexed: { revision: number; index: TextIndex<Piece[]> } | undefined;

  constructor(vault: Vault) {
    this.#vault = vault;
  }

  find(text: string): Fragment[] {
    const { revision } = this.#vault;
    if (this.#indexed?.revision !== revision) this.#indexed = { revision, index: indexPieces(this.#vault.all()) };
    return this.#indexed.index.isEmpty ? [] : findFragments(text, this.#indexed.index);
  }

  /** Plain data with each piece replaced by a note of what stood there. */
  hide<T>(value: T): T {
    return mapStrings(value, (text) => replaceSpans(text, this.find(text).map(noteOf)));
  }
}

function noteOf({ name, start, length }: Fragment): Span {
  return { start, end: start + length, text: `<${length} characters of the secret ${name}>` };
}

function findFragments(text: string, index: TextIndex<Piece[]>): Fragment[] {
  const names: string[] = [];
  const spans = findEncoded(text, (layer) => {
    const found: Span[] = [];
    const blanked = replaceSpans(
      layer,
      findMarks(layer).map((mark) => ({ ...mark, text: '\0'.repeat(mark.text.length) })),
    );
    index.scan(blanked, (pieces, at) => {
      if (at < (found.at(-1)?.end ?? 0)) return;
      for (const piece of pieces) {
        const span = fragmentAround(blanked, at, piece);
        if (!span) continue;
        // The number leads back to the name, however the span is encoded on its way out.
        found.push({ ...span, text: `fragment.${names.push(nameOf(piece.secret)) - 1}.` });
        return;
      }
    });
    return found;
  });
  return withoutOverlaps(spans).map(({ start, end, text: tag }) => ({
    name: names[numberIn(tag)] ?? 'a secret',
    start,
    length: end - start,
  }));
}

function numberIn(tag: string): number {
  return Number(/fragment\.(\d+)\./.exec(`${tag} ${Buffer.from(tag, 'base64').toString('latin1')}`)?.[1]);
}

function nameOf({ sighting }: Secret): string {
  return sighting.step === undefined ? sighting.label : `${sighting.label} (${sighting.step})`;
}

function indexPieces(secrets: Iterable<Secret>): TextIndex<Piece[]> {
  const index = new TextIndex<Piece[]>();
  for (const secret of secrets) {
    if (secret.sighting.isCompound || secret.reach === 'nowhere') continue;
    const original = coreOf(secret.value);
    for (const core of spellingsOf(original)) {
      for (let offset = 0; core.length >= SHORTEST_RANDOM && offset + WINDOW <= core.length; offset += STRIDE) {
        const window = core.slice(offset, offset + WINDOW);
        const pieces = index.get(window) ?? [];
        if (pieces.length < MOST_SHARING) pieces.push({ secret, core, offset, isRespelt: core !== original });
        index.add(window, pieces);
      }
    }
  }
  return index;
}

/** Leaves out what is public by nature: a prefix, a JWT's header and claims, a key's frame, an address. */
function coreOf(value: string): string {
  if (/^eyJ[\w-]+\.eyJ/.test(value)) return value.slice(value.lastIndexOf('.') + 1);
  if (value.includes('PRIVATE KEY-----')) return value.replace(/-----[A-Z ]+-----/g, '').slice(64);
  return /@[\w-]+\.[a-z]/.test(value) ? '' : value.slice(publicPrefixOf(value).length);
}

function fragmentAround(text: string, at: number, { secret, core, offset, isRespelt }: Piece): Span | undefined {
  let [from, to] = [offset, offset + WINDOW];
  const shift = at - offset;
  while (from > 0 && core[from - 1] === text[from - 1 + shift]) from -= 1;
  while (to < core.length && core[to] === text[to + shift]) to += 1;
  const written = core.slice(from, to);
  // In another spelling a plus may be a space, and a character in UTF-8 counts by its first byte.
  const fragment = isRespelt ? written.replaceAll('+', ' ').replace(/[\x80-\xbf]/g, '') : written;
  const isWordy = /^(?:[A-Za-z]?[a-z]*(?:[ _.-]|$)){1,9}$/.test(fragment) && /[ _.-]/.test(fragment);
  if (fragment.length < (isWordy ? SHORTEST_WORDY : SHORTEST_RANDOM) || new Set(written).size < 5) return undefined;
  // Made-up keys count, as made-up ids do.
  if (from > 0 && COUNTING.includes(fragment.toLowerCase())) return undefined;
  // An issued token often begins with the public id of what it is for, as Stripe's `pi_…_secret_…` does.
  const isId = from === 0 && core.length - to >= SHORTEST_RANDOM && /[^a-z\d]/i.test(core.slice(to - 1, to + 1));
  return isId && secret.sighting.origin === 'redacted' ? undefined : { start: from + shift, end: to + shift, text: '' };
}
