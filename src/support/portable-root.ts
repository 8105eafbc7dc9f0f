import { pathToFileURL } from 'node:url';
import { escapeRegExp } from './escape-regexp.js';
import { mapStrings } from './values.js';

/*
 * The root is stored as `<root>`. Text that holds `<root>` itself gets a tilde, `<root~>`, and loses it on the way back.
 * XML, known by its `</root>`, stays as it is: there the tilde goes to the placeholder instead.
 * The same is done with percent-encoded text, such as a query.
 */
interface Notation {
  open: string;
  close: string;
  endTag: string;
  /** Matches the placeholder's look-alikes. The group holds their tildes. */
  marks: RegExp;
}

const PLAIN: Notation = { open: '<root', close: '>', endTag: '</root>', marks: /<root(~*)>/g };
const ENCODED: Notation = { open: '%3Croot', close: '%3E', endTag: '%3C%2Froot%3E', marks: /%3Croot(~*)%3E/g };

const NAME = String.raw`\w~@\u00c0-\u1fff\-`;
/** Not the tail of a longer path, URL or tag. An escape such as `\n` in JSON text ends what came before it. */
const STARTS = String.raw`(?:(?<![${NAME}./<\]}*])|(?<=\\[nrt]))`;
/** Not the start of a longer name. A full stop may end a sentence. */
const ENDS = String.raw`(?!\.*[${NAME}+%\u3040-\ud7af])`;
const STARTS_ENCODED = String.raw`(?:(?<![\w~.\-])|(?<=%(?:0A|20|22|2C|3D)))`;
const ENDS_ENCODED = String.raw`(?!\.*(?:[\w~\-]|%[C-F]))`;
const WINDOWS_TAIL = String.raw`(?:(?:\\{1,2}|/)[^\s\\/"'<>|:*?]+)*`;

/** The ways in which one root can be written. */
interface Spellings {
  /** Every spelling holds this, which rules out most text without a regular expression. */
  hint: string;
  path: string;
  url: string;
  plain: RegExp;
  encoded: RegExp;
}

const spellingsByRoot = new Map<string, Spellings | undefined>();

/** Writes the project root as `<root>` in every string, so that a file replays on any checkout. */
export function hideRoot<T>(value: T, root: string): T {
  return mapStrings(value, (text) => hideRootInText(text, root));
}

export function restoreRoot<T>(value: T, root: string): T {
  return mapStrings(value, (text) => restoreRootInText(text, root));
}

export function hideRootInText(text: string, root: string): string {
  const escaped = escapeMarks(escapeMarks(text, PLAIN), ENCODED);
  const spellings = spellingsOf(root);
  if (!spellings || !escaped.includes(spellings.hint)) return escaped;
  const placeholder = mark(PLAIN, placeholderTildes(text, PLAIN));
  return escaped
    .replace(spellings.plain, (_match, url: string | undefined, tail: string | undefined) =>
      url ? `file://${placeholder}` : placeholder + (tail ?? '').replace(/\\+/g, '/'),
    )
    .replace(spellings.encoded, mark(ENCODED, placeholderTildes(text, ENCODED)));
}

/** On Windows the root comes back with forward slashes, which work there and need no escaping. */
export function restoreRootInText(text: string, root: string): string {
  if (!text.includes('root')) return text;
  const { path, url } = spellingsOf(root) ?? { path: '', url: 'file://' };
  const plain = restoreMarks(text, PLAIN, (at) => (text.endsWith('file://', at) ? url.slice('file://'.length) : path));
  return restoreMarks(plain, ENCODED, () => encodeURIComponent(path));
}

function escapeMarks(text: string, notation: Notation): string {
  if (!text.includes(notation.open)) return text;
  const reserved = placeholderTildes(text, notation);
  return text.replace(notation.marks, (found, { length }: string) =>
    length < reserved ? found : mark(notation, length + 1),
  );
}

function restoreMarks(text: string, notation: Notation, rootAt: (offset: number) => string): string {
  if (!text.includes(notation.open)) return text;
  const reserved = placeholderTildes(text, notation);
  return text.replace(notation.marks, (found, { length }: string, offset: number) => {
    if (length === reserved) return rootAt(offset);
    return length < reserved ? found : mark(notation, length - 1);
  });
}

function placeholderTildes(text: string, notation: Notation): number {
  return text.includes(notation.endTag) ? 1 : 0;
}

function mark({ open, close }: Notation, tildes: number): string {
  return open + '~'.repeat(tildes) + close;
}

function spellingsOf(root: string): Spellings | undefined {
  if (!spellingsByRoot.has(root)) spellingsByRoot.set(root, spell(root));
  return spellingsByRoot.get(root);
}

/** Nothing for the root of a whole disk, which every path starts with. */
function spell(root: string): Spellings | undefined {
  const windows = /^(?:[A-Za-z]:|\\\\)/.test(root);
  const path = (windows ? root.replaceAll('\\', '/') : root).replace(/\/$/, '');
  if (!path.includes('/')) return undefined;
  const native = windows ? path.replaceAll('/', '\\') : path;
  const url = pathToFileURL(native, { windows }).href;
  const paths = anyOf([path, native, JSON.stringify(native).slice(1, -1)]);
  const urls = anyOf([url, `file://${windows ? '/' : ''}${path}`]);
  const encoded = [path, native].flatMap((form) => [
    encodeURIComponent(form),
    String(new URLSearchParams({ '': form })).slice(1),
  ]);
  return {
    hint: path.match(/\w+/g)?.reduce((longest, word) => (word.length > longest.length ? word : longest)) ?? '',
    path,
    url,
    plain: new RegExp(`(${urls})${ENDS}|${STARTS}${paths}${ENDS}(${windows ? WINDOWS_TAIL : ''})`, 'g'),
    encoded: new RegExp(STARTS_ENCODED + anyOf(encoded) + ENDS_ENCODED, 'g'),
  };
}

function anyOf(texts: string[]): string {
  return `(?:${[...new Set(texts)].map(escapeRegExp).join('|')})`;
}
